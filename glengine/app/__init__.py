"""The window, the loop, scenes and input."""

from glengine.app.app import App
from glengine.app.assets import Assets, Loading
from glengine.app.input.input import Input
from glengine.app.input.touch import TouchButton, TouchStick
from glengine.app.launch import run
from glengine.app.scene import Scene

__all__ = ["App", "Assets", "Input", "Loading", "Scene", "TouchButton", "TouchStick", "run"]
