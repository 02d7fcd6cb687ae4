"""A physics playground."""
