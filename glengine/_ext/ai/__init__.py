"""Pathfinding, steering, the genetic algorithm and fuzzy logic."""
