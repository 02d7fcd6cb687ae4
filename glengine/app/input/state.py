"""The keyboard, the pointer and gamepads, as each tick sees them."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from glengine._core.files import PathLike
from glengine._core.validation import Checked, whole_number
from glengine._ext.vec2 import Vec2, finite_number, finite_vector
from glengine.app.input.bindings import BUTTONS, CONTROLS, PADS, STICKS, WAYS, Bindings, usual_label
from glengine.app.input.gestures import Gestures
from glengine.app.input.touch import Finger, TouchControl
from glengine.events.bus import Bus
from glengine.geometry.types import VecLike

if TYPE_CHECKING:
    from glengine.graphics.camera import Camera
    from glengine.ui import Interface

DOWN, UP = (
    0.5,
    0.4,
)  # a stick or trigger counts as down above the first, until it is under the second
STILL = Vec2()

# What happened, as data: ("set", control, value), ("stick", its name, Vec2), ("pointer", "", Vec2),
# ("wheel", "", Vec2), ("text", text, None), ("pad", its name or "", number), ("focus", "", bool),
# ("motion", "", Vec2) for a captured pointer, and ("drop", "", the paths in UTF-8).
# A recording also has ("at", "", Vec2), for a pointer that was assigned.
Happening = tuple[str, str, Any]


def _dead_zone(value: float, name: str) -> float:
    if not 0 <= finite_number(value, name) < 1:
        raise ValueError(f"{name} must be at least 0 and under 1, not {value!r}")
    return float(value)


class Input:
    """The state of the controls and of named actions. It changes only between ticks.

    A tap shorter than a tick still counts as pressed and held for one. `pointer` is on the screen,
    in the game's own pixels; a test may assign it. `text`, `wheel` and `pointer_delta` are what was
    typed, scrolled and moved just before this tick. A stick or trigger within `dead_zone` of its
    rest counts as 0.
    """

    pointer: Checked[VecLike, Vec2] = Checked(finite_vector)
    dead_zone: Checked[float, float] = Checked(_dead_zone)

    def __init__(self, events: Bus, dt: float) -> None:
        self._events, self._bindings = events, Bindings()
        self._queue: deque[Happening] = deque()
        self._values: dict[str, float] = {}  # of all that is not at rest
        self._down: set[str] = set()
        self._pressed: dict[str, None] = {}  # in order
        self._released: set[str] = set()
        self._pads: dict[int, str] = {}
        self._news: list[tuple[Any, ...]] = []  # this tick's events, by name and parameters
        self._finger, self._gestures = Finger(self._set), Gestures(dt, self._news.append)
        self._camera: Camera | None = None
        self._ui: Interface | None = None
        self._captured: dict[str, Interface] = {}  # controls that went down on a widget
        self._has_captured = False  # in this tick
        self.pointer, self.dead_zone = (0, 0), 0.2
        self.text, self.wheel, self.pointer_delta = "", STILL, STILL
        self._label_of: Callable[[str], str] = usual_label
        self._taken: list[Happening] = []  # for the recording
        self._left_at = self.pointer
        self._shared: Callable[[str, str, Any], Any] | None = None  # an online match's answers

    def held(self, name: str) -> bool:
        """Whether a key, a button or an action is down in this tick."""
        return (
            self._is_held(name)
            if self._shared is None
            else bool(self._shared(name, "held", self._is_held))
        )

    def pressed(self, name: str) -> bool:
        """Whether it went down just before this tick. Auto-repeat does not count."""
        return (
            self._is_pressed(name)
            if self._shared is None
            else bool(self._shared(name, "pressed", self._is_pressed))
        )

    def released(self, name: str) -> bool:
        """Whether it came up just before this tick."""
        return (
            self._is_released(name)
            if self._shared is None
            else bool(self._shared(name, "released", self._is_released))
        )

    def value(self, name: str) -> float:
        """How far down it is, from 0 to 1. Only sticks and triggers are ever in between."""
        return (
            self._value_of(name)
            if self._shared is None
            else float(self._shared(name, "value", self._value_of))
        )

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
        return self.pointer if self._camera is None else self._camera.to_world(self.pointer)

    @property
    def last_pressed(self) -> str | None:
        """The key or button that went down just before this tick, to bind an action to."""
        return next((name for name in reversed(self._pressed) if name in CONTROLS), None)

    @property
    def pads(self) -> dict[int, str]:
        """The names of the gamepads that are plugged in, by their numbers from 1 to 8."""
        return dict(sorted(self._pads.items()))

    @property
    def bindings(self) -> dict[str, list[str]]:
        """A copy of each action's controls, fit to be saved and given to `bind_all`."""
        return {action: list(controls) for action, controls in self._bindings.actions.items()}

    def label(self, name: str) -> str:
        """What to call a key or button on the screen: "w" is "Z" on a French keyboard.

        For an action it is the label of its first control, or "" if it has none.
        """
        self._bindings.meaning_of(name)
        controls = self._bindings.actions.get(name, (name,))
        return self._label_of(controls[0]) if controls else ""

    def bind(self, action: str, *controls: str) -> None:
        """Make an action, or replace its controls."""
        self.bind_all({action: controls})

    def bind_all(self, bindings: Mapping[str, Iterable[str]]) -> None:
        """`bind` for each. If any is wrong, none changes."""
        self._bindings.update(bindings)

    def press(self, name: str) -> None:
        """Push a key, a button or an action down from the next tick on. For tests and demos."""
        self._add("set", self._bindings.one_for(name), 1.0)

    def release(self, name: str) -> None:
        """Let it up again."""
        self._add("set", self._bindings.one_for(name), 0.0)

    def tilt(self, stick: str, to: VecLike, *, pad: int = 1) -> None:
        """Move "left_stick" or "right_stick" from the next tick on, as the player would."""
        if stick not in STICKS:
            raise ValueError(f"stick must be one of {STICKS}, not {stick!r}")
        pad = whole_number(pad, "pad", PADS[0], PADS[-1])
        self._add("stick", f"pad{pad}_{stick}", finite_vector(to, "to"))

    def type(self, text: str) -> None:
        """Type text before the next tick, as the player would."""
        self._add("text", str(text), None)

    def scroll(self, amount: VecLike) -> None:
        """Turn the wheel before the next tick, as the player would."""
        self._add("wheel", "", finite_vector(amount, "amount"))

    def drop(self, *paths: PathLike) -> None:
        """Drop files on the window before the next tick, as the player would."""
        if paths:
            names = [os.fsdecode(path).encode(errors="surrogatepass") for path in paths]
            self._add("drop", "", names)

    def _is_held(self, name: str) -> bool:
        meaning = self._bindings.meaning_of(name)
        return not (meaning.isdisjoint(self._down) and meaning.isdisjoint(self._pressed))

    def _is_pressed(self, name: str) -> bool:
        meaning = self._bindings.meaning_of(name)
        return (
            not meaning.isdisjoint(self._pressed) and meaning & self._down <= self._pressed.keys()
        )

    def _is_released(self, name: str) -> bool:
        meaning = self._bindings.meaning_of(name)
        return (
            not meaning.isdisjoint(self._released) and meaning & self._down <= self._pressed.keys()
        )

    def _value_of(self, name: str) -> float:
        meaning = self._bindings.meaning_of(name)
        if not (meaning & self._pressed.keys() <= self._values.keys()):
            return 1.0  # a tap
        return max((self._values[each] for each in meaning & self._values.keys()), default=0.0)

    def _add(self, kind: str, name: str, value: Any) -> None:
        if kind in ("pointer", "stick") and self._queue and self._queue[-1][:2] == (kind, name):
            self._queue.pop()
        elif kind == "motion" and self._queue and self._queue[-1][0] == kind:
            value += self._queue.pop()[2]
        self._queue.append((kind, name, value))

    def _take(
        self, camera: "Camera", touch_controls: Iterable[TouchControl], ui: "Interface | None"
    ) -> None:
        """Take what has happened since the last tick."""
        if self.pointer != self._left_at:
            self._taken.append(("at", "", self.pointer))
        self._pressed.clear()
        self._released.clear()
        self._camera, self.text, self.wheel, self.pointer_delta = camera, "", STILL, STILL
        self._finger.offer(touch_controls)
        self._ui, self._has_captured, clicked = ui, False, False
        while self._queue:
            kind, name, value = self._queue[0]
            # A second tap gets a tick of its own, and a click is seen where it was made.
            is_second = self._has_captured or (name in self._pressed and name not in self._down)
            if (kind == "set" and value > DOWN and is_second) or (
                clicked and (kind == "pointer" or (name in BUTTONS and value))
            ):
                break
            self._taken.append(self._queue.popleft())
            clicked |= kind == "set" and name in BUTTONS
            self._apply(kind, name, value)
        self._finger.follow(self.pointer)
        if ui is not None:
            ui._tick()
        self._gestures.follow(
            self.pointer, "mouse_left" in self._pressed, "mouse_left" in self._down
        )
        if self.pointer is not self._left_at:
            self.pointer_delta += self.pointer - self._left_at
            self._left_at = self.pointer

    def _save(self) -> tuple[Any, ...]:
        """What a tick can change, for `_load` to put back."""
        parts = self._values, self._down, self._pressed, self._released, self._queue, self._news
        return tuple(part.copy() for part in parts)

    def _load(self, saved: tuple[Any, ...]) -> None:
        self._values, self._down, self._pressed, self._released, self._queue, self._news[:] = saved

    def _apply(self, kind: str, name: str, value: Any) -> None:
        if kind == "set":
            if not (name == "mouse_left" and self._finger.takes(bool(value), self.pointer)):
                self._set(name, self._beyond_dead_zone(value))
        elif kind == "stick":
            tilt = value.normalize() * self._beyond_dead_zone(value.length)
            for way, unit in WAYS.items():
                self._set(f"{name}_{way}", max(tilt.dot(unit), 0))
        elif kind == "pointer":
            self.pointer = value
            self._news.append(("PointerMoved", value))
        elif kind == "at":
            self.pointer = value
        elif kind == "motion":
            self.pointer_delta += value
        elif kind == "drop":
            paths = tuple(path.decode(errors="surrogatepass") for path in value)
            self._news.append(("FilesDropped", paths, self.pointer))
        elif kind == "wheel":
            self.wheel += value
            self._news.append(("Scrolled", value))
        elif kind == "text":
            if self._ui is None or not self._ui._type(name):
                self.text += name
                self._news.append(("Typed", name))
        elif kind == "pad":
            self._change_pad(value, name)
        else:
            self._change_focus(value)

    def _beyond_dead_zone(self, value: float) -> float:
        return min(max((value - self.dead_zone) / (1 - self.dead_zone), 0.0), 1.0)

    def _goes_to_ui(self, control: str, value: float) -> bool:
        if control in self._captured:
            if value < UP:
                holder = self._captured.pop(control)
                holder._release(control, live=holder is self._ui)
            return True
        is_new = value > DOWN and control not in self._down
        if is_new and self._ui is not None and self._ui._press(control):
            self._captured[control], self._has_captured = self._ui, True
            self._values.pop(control, None)
        return control in self._captured

    def _set(self, control: str, value: float) -> None:
        if self._goes_to_ui(control, value):
            return
        if value:
            self._values[control] = value
        else:
            self._values.pop(control, None)
        if value > DOWN and control not in self._down:
            self._down.add(control)
            self._pressed[control] = None
            self._news.append(("Pressed", control, self._bindings.actions_of(control)))
        elif value < UP and control in self._down:
            self._down.remove(control)
            self._released.add(control)
            self._news.append(("Released", control, self._bindings.actions_of(control)))

    def _change_pad(self, number: int, name: str) -> None:
        if name:
            self._pads[number] = name
        else:
            self._pads.pop(number, None)
            self._let_go(lambda control: control.startswith(f"pad{number}_"))
        self._news.append(("PadChanged", number, bool(name)))

    def _change_focus(self, focused: bool) -> None:
        if not focused:  # what is let go in another window is never told to this one
            self._finger.offer(())
            self._let_go(lambda control: not control.startswith("pad"))
        self._news.append(("FocusChanged", focused))

    def _let_go(self, is_lost: Callable[[str], bool]) -> None:
        for control in list(filter(is_lost, self._captured)):
            self._captured.pop(control)._release(control, live=False)
        for control in list(filter(is_lost, self._values)):
            self._set(control, 0)

    def _forget(self) -> None:
        """Drop what is waiting and let go of all, as if the window had lost the keyboard."""
        self._queue = deque(each for each in self._queue if each[0] == "pad")
        self._let_go(lambda _: True)

    def _tell(self) -> None:
        """Send the events of what was taken."""
        news = self._news.copy()
        self._news.clear()
        for name, *parameters in news:
            if self._events._dispatcher.announce(name, *parameters) and name == "Pressed":
                self._values.pop(parameters[0], None)
                self._pressed.pop(parameters[0], None)
                self._down.discard(parameters[0])
                self._released.discard(parameters[0])
