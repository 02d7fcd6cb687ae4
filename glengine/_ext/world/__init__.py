"""The native half of a World: the calls that games make most, and the tick."""
