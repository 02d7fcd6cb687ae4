"""Collision detection, contact events and queries."""
