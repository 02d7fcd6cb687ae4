"""Drawing. OpenGL is loaded only when something is first drawn."""

from glengine.graphics.camera import Camera
from glengine.graphics.canvas import Canvas
from glengine.graphics.fog import FogLayer
from glengine.graphics.gradient import Gradient
from glengine.graphics.lights import LightLayer
from glengine.graphics.particles import ParticleLayer

__all__ = ["Camera", "Canvas", "FogLayer", "Gradient", "LightLayer", "ParticleLayer"]
