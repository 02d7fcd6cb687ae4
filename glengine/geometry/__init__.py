"""Vectors, rectangles, shapes and seeded random numbers."""

from glengine._ext.core.easing import ease
from glengine._ext.core.rng import Random
from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2
from glengine.geometry.shapes import Box, Capsule, Circle, Compound, Polygon, Segment, Shape
from glengine.geometry.tracing import trace_shape

__all__ = [
    "Box",
    "Capsule",
    "Circle",
    "Compound",
    "Polygon",
    "Random",
    "Rect",
    "Segment",
    "Shape",
    "Vec2",
    "ease",
    "trace_shape",
]
