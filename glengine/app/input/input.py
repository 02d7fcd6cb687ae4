"""The keyboard, the pointer and gamepads, as a game sees them."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from glengine._core.files import PathLike
from glengine._core.validation import whole_number
from glengine._ext.vec2 import Vec2, finite_number, finite_vector
from glengine.app.input.bindings import PADS, STICKS, WAYS
from glengine.app.input.state import InputState
from glengine.geometry.types import VecLike

if TYPE_CHECKING:
    from glengine.events.event_types import Command


class Input:
    """The state of the controls and of named actions. It changes only between ticks.

    A tap shorter than a tick still counts as pressed and held for one.
    """

    def __init__(self, state: InputState) -> None:
        self._state = state

    @property
    def pointer(self) -> Vec2:
        """Where it is on the screen, in the game's own pixels. A test may assign it."""
        return self._state.pointer

    @pointer.setter
    def pointer(self, value: VecLike) -> None:
        self._state.pointer = finite_vector(value, "pointer")

    @property
    def pointer_delta(self) -> Vec2:
        """How far the pointer moved just before this tick."""
        return self._state.pointer_delta

    @pointer_delta.setter
    def pointer_delta(self, value: Vec2) -> None:
        self._state.pointer_delta = value

    @property
    def wheel(self) -> Vec2:
        """How far the wheel was scrolled just before this tick."""
        return self._state.wheel

    @wheel.setter
    def wheel(self, value: Vec2) -> None:
        self._state.wheel = value

    @property
    def text(self) -> str:
        """What was typed just before this tick."""
        return self._state.text

    @text.setter
    def text(self, value: str) -> None:
        self._state.text = value

    @property
    def dead_zone(self) -> float:
        """A stick or trigger within this much of its rest counts as 0. It can be assigned."""
        return self._state.dead_zone

    @dead_zone.setter
    def dead_zone(self, value: float) -> None:
        if not 0 <= finite_number(value, "dead_zone") < 1:
            raise ValueError(f"dead_zone must be at least 0 and under 1, not {value!r}")
        self._state.dead_zone = float(value)

    def held(self, name: str) -> bool:
        """Whether a key, a button or an action is down in this tick."""
        state = self._state
        if state.shared is None:
            return state.is_held(name)
        return bool(state.shared(name, "held", state.is_held))

    def pressed(self, name: str) -> bool:
        """Whether it went down just before this tick. Auto-repeat does not count."""
        state = self._state
        if state.shared is None:
            return state.is_pressed(name)
        return bool(state.shared(name, "pressed", state.is_pressed))

    def released(self, name: str) -> bool:
        """Whether it came up just before this tick."""
        state = self._state
        if state.shared is None:
            return state.is_released(name)
        return bool(state.shared(name, "released", state.is_released))

    def value(self, name: str) -> float:
        """How far down it is, from 0 to 1. Only sticks and triggers are ever in between."""
        state = self._state
        if state.shared is None:
            return state.value_of(name)
        return float(state.shared(name, "value", state.value_of))

    def direction(self, prefix: str = "move") -> Vec2:
        """Where `prefix` + "_left", "_right", "_up" and "_down" point, with a length of at most 1.

        The actions "move_left" and so on start out as the arrows, WASD, the D-pad and the left
        stick. `direction("pad2_right_stick")` reads a stick.
        """
        left, right, up, down = (self.value(f"{prefix}_{way}") for way in WAYS)
        way = Vec2(right - left, down - up)
        return way.normalize() if way.length > 1 else way

    @property
    def world_pointer(self) -> Vec2:
        """The point of the top scene's world that is under the pointer."""
        return self._state.world_pointer

    @property
    def local_player(self) -> str | None:
        """The prefix of this machine's player: "p1" offline, and None for a spectator.

        It differs between the machines of a match, so use it only for what is seen and heard.
        """
        return vars(self).get("local_player", self._state.commands.local_player())

    @local_player.setter
    def local_player(self, value: str | None) -> None:  # a released game may have one of its own
        vars(self)["local_player"] = value

    def pointer_of(self, player: str) -> Vec2:
        """The point of the world under a player's pointer, which is the same on every machine.

        A match needs `pointer=True` for it. Offline it is `world_pointer`.
        """
        if not isinstance(player, str):
            raise TypeError(f'player must be a prefix such as "p2", not {player!r:.40}')
        state = self._state
        return state.world_pointer if state.pointer_of is None else state.pointer_of(player)

    def send_command(self, command: "Command") -> None:
        """Give an order as this machine's player. `@ge.on` handlers hear it at the start of a tick.

        Offline that is the next one. Replays hold it, and a match takes it to every machine.
        """
        self._state.add_command(command)

    @property
    def last_pressed(self) -> str | None:
        """The key or button that went down just before this tick, to bind an action to.

        It also hears the keys that widgets take, but not the press that starts the wait for one.
        """
        return self._state.last_pressed()

    @property
    def pads(self) -> dict[int, str]:
        """The names of the gamepads that are plugged in, by their numbers from 1 to 8."""
        return dict(sorted(self._state.pads.items()))

    @property
    def bindings(self) -> dict[str, list[str]]:
        """A copy of each action's controls, fit to be saved and given to `bind_all`."""
        return {action: list(controls) for action, controls in self._state.bindings.actions.items()}

    def label(self, name: str) -> str:
        """What to call a key or button on the screen: "w" is "Z" on a French keyboard.

        For an action it is the label of its first control, or "" if it has none.
        """
        self._state.bindings.meaning_of(name)
        controls = self._state.bindings.actions.get(name, (name,))
        return self._state.label_of(controls[0]) if controls else ""

    def bind(self, action: str, *controls: str) -> None:
        """Make an action, or replace its controls."""
        self.bind_all({action: controls})

    def bind_all(self, bindings: Mapping[str, Iterable[str]]) -> None:
        """`bind` for each. If any is wrong, none changes."""
        self._state.bindings.update(bindings)

    def press(self, name: str) -> None:
        """Push a key, a button or an action down from the next tick on. For tests and demos."""
        self._state.add("set", self._state.bindings.one_for(name), 1.0)

    def release(self, name: str) -> None:
        """Let it up again."""
        self._state.add("set", self._state.bindings.one_for(name), 0.0)

    def tilt(self, stick: str, to: VecLike, *, pad: int = 1) -> None:
        """Move "left_stick" or "right_stick" from the next tick on, as the player would."""
        if stick not in STICKS:
            raise ValueError(f"stick must be one of {STICKS}, not {stick!r}")
        pad = whole_number(pad, "pad", PADS[0], PADS[-1])
        self._state.add("stick", f"pad{pad}_{stick}", finite_vector(to, "to"))

    def type(self, text: str) -> None:
        """Type text before the next tick, as the player would."""
        self._state.add("text", str(text), None)

    def scroll(self, amount: VecLike) -> None:
        """Turn the wheel before the next tick, as the player would."""
        self._state.add("wheel", "", finite_vector(amount, "amount"))

    def drop(self, *paths: PathLike) -> None:
        """Drop files on the window before the next tick, as the player would."""
        self._state.drop(paths)
