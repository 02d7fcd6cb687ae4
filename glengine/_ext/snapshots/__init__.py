"""Encodes the Python values in a world's state."""
