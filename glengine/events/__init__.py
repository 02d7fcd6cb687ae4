"""The event bus, and the events that the engine sends on it."""

from importlib import import_module
from typing import TYPE_CHECKING

from glengine.events.bus import Bus
from glengine.events.dispatcher import Subscription, on

if TYPE_CHECKING:
    from glengine.events.event_types import (
        Arrived,
        Crushed,
        DoubleTap,
        Drag,
        Event,
        FilesDropped,
        FocusChanged,
        Gesture,
        InputEvent,
        LongPress,
        PadChanged,
        PlayerJoined,
        PlayerLeft,
        PointerMoved,
        Pressed,
        Released,
        Resized,
        SceneExited,
        ScenePaused,
        SceneResumed,
        SceneStarted,
        Scrolled,
        Swipe,
        Tap,
        Typed,
    )

__all__ = [
    "Arrived", "Bus", "Crushed", "DoubleTap", "Drag", "Event", "FilesDropped", "FocusChanged",
    "Gesture", "InputEvent", "LongPress", "PadChanged", "PlayerJoined", "PlayerLeft",
    "PointerMoved", "Pressed", "Released", "Resized", "SceneExited", "ScenePaused", "SceneResumed",
    "SceneStarted", "Scrolled", "Subscription", "Swipe", "Tap", "Typed", "on",
]  # fmt: skip

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # A game that listens to nothing does not wait for msgspec to load.
        if name in __all__:
            return getattr(import_module("glengine.events.event_types"), name)
        raise AttributeError(f"module 'glengine.events' has no attribute {name!r}")
