"""Widgets for menus and HUDs. Add them to a scene's `ui`."""

from glengine.ui.controls import Button, Slider, Toggle
from glengine.ui.displays import Label, Picture, ProgressBar
from glengine.ui.interface import Interface
from glengine.ui.layout import Column, Panel, Row
from glengine.ui.text_field import TextField
from glengine.ui.theme import Theme
from glengine.ui.widget import Widget

__all__ = [
    "Button", "Column", "Interface", "Label", "Panel", "Picture", "ProgressBar", "Row", "Slider",
    "TextField", "Theme", "Toggle", "Widget",
]  # fmt: skip
