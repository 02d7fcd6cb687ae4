"""Events: their base, and those of input and of the life cycle."""

from typing import Any, ClassVar

import msgspec

from glengine._core.annotations import annotations_of
from glengine._ext.vec2 import Vec2


class Event(msgspec.Struct, kw_only=True):
    """Subclass it, and annotate the parameters as in a dataclass.

    `sender` is whatever the sender wants to be known as. With a `receiver`, an entity, a scene or
    another owner of subscriptions, only its handlers hear the event.
    """

    _for_top_scene: ClassVar[bool] = False

    sender: Any = None
    receiver: Any = None
    consumed: bool = False

    def consume(self) -> None:
        """Keep it from the handlers that would come after this one."""
        self.consumed = True


class InputEvent(Event):
    """Sent at the start of a tick. Scenes beneath the top one, and their entities, hear none."""

    _for_top_scene: ClassVar[bool] = True


class Command(InputEvent, kw_only=True):
    """An order from a player, for `input.send_command`. Subclass it, and annotate its fields.

    In a match, every machine hears it in the same tick. `player` is the prefix of whoever gave it.
    """

    player: str = ""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name in annotations_of(cls).keys() & Command.__struct_fields__:
            raise TypeError(
                f"every command has a `{name}`: give {cls.__name__}'s field another name"
            )


class Pressed(InputEvent):
    """A key or button went down. Consuming it hides that press from `Input` too.

    `actions` are those that it is bound to.
    """

    control: str
    actions: tuple[str, ...]


class Released(InputEvent):
    """A key or button came up."""

    control: str
    actions: tuple[str, ...]


class Typed(InputEvent):
    """Text, as the keyboard's layout or an input method made it."""

    text: str


class Scrolled(InputEvent):
    """The wheel turned by that many notches. A positive y is away from the player."""

    amount: Vec2


class PointerMoved(InputEvent):
    """The pointer is at a new `position` on the screen."""

    position: Vec2


class FilesDropped(InputEvent):
    """Files or folders were dragged to a `position` on the screen, and let go."""

    paths: tuple[str, ...]
    position: Vec2


class Gesture(InputEvent):
    """Something done with a finger or the left button, at a `position` on the screen."""

    position: Vec2


class Tap(Gesture):
    """A short touch that did not move."""


class DoubleTap(Gesture):
    """A second tap, soon after the first and near it. It comes after its own Tap."""


class LongPress(Gesture):
    """A touch that has stayed still for half a second. No Tap follows."""


class Drag(Gesture):
    """Sent in each tick in which a touch moves by `delta`, and once more when it is `finished`."""

    start: Vec2
    delta: Vec2
    finished: bool


class Swipe(Gesture):
    """A drag that was let go at speed. `direction` is "left", "right", "up" or "down"."""

    start: Vec2
    velocity: Vec2
    direction: str


class Arrived(Event):
    """Its `sender`, a steered entity, has come to rest at its `goal` or in the crowd around it."""

    goal: Vec2


class PadChanged(Event):
    """A gamepad was plugged in or pulled out."""

    pad: int
    connected: bool


class FocusChanged(Event):
    """The window gained or lost the keyboard."""

    focused: bool


class PlayerJoined(Event):
    """A player has joined an online match that was under way. All hear it in the same tick."""

    player: str


class PlayerLeft(Event):
    """A player of an online match has gone. All who remain hear it in the same tick."""

    player: str


class Crushed(Event):
    """A platform has squeezed its `receiver`, a character, against something that does not give."""


class Resized(Event):
    """`app.size` changed."""

    size: tuple[int, int]


class SceneStarted(Event):
    """Its `sender` has run `start`."""


class ScenePaused(Event):
    """Its `sender` has run `pause`."""


class SceneResumed(Event):
    """Its `sender` has run `resume`."""


class SceneExited(Event):
    """Its `sender` has run `exit`."""
