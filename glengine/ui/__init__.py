"""Widgets for menus and HUDs. Add them to a scene's `ui`."""

from glengine.ui.controls import Button, Slider, Toggle
from glengine.ui.custom import CustomWidget
from glengine.ui.dialog import Dialog
from glengine.ui.dialogue_box import DialogueBox
from glengine.ui.displays import Label, Picture, ProgressBar
from glengine.ui.dropdown import Dropdown
from glengine.ui.interface import Interface
from glengine.ui.key_binder import KeyBinder
from glengine.ui.layout import Column, Grid, Panel, Row
from glengine.ui.list_view import ListView
from glengine.ui.scroll_view import ScrollView
from glengine.ui.skin import Skin
from glengine.ui.tabs import Tabs
from glengine.ui.text_field import TextField
from glengine.ui.theme import Theme
from glengine.ui.widget import Widget

__all__ = [
    "Button", "Column", "CustomWidget", "Dialog", "DialogueBox", "Dropdown", "Grid", "Interface",
    "KeyBinder", "Label", "ListView", "Panel", "Picture", "ProgressBar", "Row", "ScrollView",
    "Skin", "Slider", "Tabs", "TextField", "Theme", "Toggle", "Widget",
]  # fmt: skip
