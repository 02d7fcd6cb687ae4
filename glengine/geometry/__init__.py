"""Vectors, rectangles, shapes and seeded random numbers."""

from glengine._ext.rect import Rect
from glengine._ext.rng import Random
from glengine._ext.vec2 import Vec2
from glengine.geometry.shapes import Box, Circle

__all__ = ["Box", "Circle", "Random", "Rect", "Vec2"]
