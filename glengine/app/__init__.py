"""The window, the loop, scenes and input."""

from glengine.app.app import App
from glengine.app.input import Input
from glengine.app.launch import run
from glengine.app.scene import Scene

__all__ = ["App", "Input", "Scene", "run"]
