"""Convex and compound shapes."""
