"""What a widget's `_handle_input` is given. It returns whether it used the event.

Points are in the same coordinates as the widget's own rectangle. Events that bubble go on to its
ancestors until one uses them.
"""

from typing import NamedTuple

from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2


class Press(NamedTuple):
    """The pointer went down on it. If it uses this it gets each Drag, and nothing else moves."""

    at: Vec2
    shift: bool


class Drag(NamedTuple):
    at: Vec2


class Click(NamedTuple):
    """The pointer came up where it went down. If this is not used, Activate is sent."""

    at: Vec2


class Activate(NamedTuple):
    by_pad: bool = False


class Key(NamedTuple):
    """A key, or the key that a gamepad's control acts as. It bubbles."""

    name: str
    shift: bool = False
    shortcut: bool = False  # Ctrl or Command is down
    by_pad: bool = False


class Text(NamedTuple):
    text: str


class Control(NamedTuple):
    """Any key or button, for the widget that is listening for one."""

    name: str


class Wheel(NamedTuple):
    """It bubbles."""

    turns: Vec2


class Pan(NamedTuple):
    """The pointer holds its content, and moved so far in this tick. It bubbles."""

    by: Vec2


class Reveal(NamedTuple):
    """A part of its content has to come into view."""

    rect: Rect


class Tick(NamedTuple):
    dt: float


Event = Press | Drag | Click | Activate | Key | Text | Control | Wheel | Pan | Reveal | Tick
