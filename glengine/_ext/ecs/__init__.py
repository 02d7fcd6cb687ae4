"""Entities as columns, and the loops that need no other entity."""
