"""Turns what the devices report into the state that each tick sees."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol

from glengine._core.files import PathLike
from glengine._ext.vec2 import Vec2
from glengine.app.input.bindings import BUTTONS, CONTROLS, WAYS, Bindings, usual_label
from glengine.app.input.command_queue import CommandQueue
from glengine.app.input.gestures import Gestures
from glengine.app.input.listening import Listening
from glengine.app.input.touch import TouchControl, TouchRouter
from glengine.events.dispatcher import Dispatcher
from glengine.graphics.camera import Camera

DOWN = 0.5  # a stick or trigger counts as down above this,
UP = 0.4  # until it is under this
STILL = Vec2()
COMMAND = "command"  # a Mac's key for shortcuts. Only widgets know of it
ORDER = "order"

# What happened, as data: ("set", control, value), ("stick", its name, Vec2), ("pointer", "", Vec2),
# ("wheel", "", Vec2), ("text", text, None), ("pad", its name or "", number), ("focus", "", bool),
# ("motion", "", Vec2) for a captured pointer, ("drop", "", the paths in UTF-8),
# (COMMAND, "", bool), and (ORDER, "", bytes) for one of the game's commands.
# A recording also has ("at", "", Vec2), for a pointer that was assigned.
RawInput = tuple[str, str, Any]


class Widgets(Protocol):
    """A scene's interface, which is offered input first. True means that it took it."""

    activations: int

    def press(self, control: str) -> bool: ...

    def release(self, control: str, *, live: bool) -> None: ...

    def type(self, text: str) -> bool: ...

    def scroll(self, turns: Vec2) -> bool: ...

    def tick(self) -> None: ...


class InputState:
    """Devices `add` to its queue at any time, and each tick begins with a `take`."""

    def __init__(self, dispatcher: Dispatcher, dt: float) -> None:
        self.bindings, self.dt = Bindings(), dt
        self.queue: deque[RawInput] = deque()
        self.taken: list[RawInput] = []  # for the recording
        self.down: set[str] = set()
        self.pressed: dict[str, None] = {}  # in order
        self.pads: dict[int, str] = {}
        self.pointer, self.dead_zone = Vec2(), 0.2
        self.text, self.wheel, self.pointer_delta = "", STILL, STILL
        self.camera: Camera | None = None
        self.label_of: Callable[[str], str] = usual_label
        self.paste: Callable[[], str] = str
        self.copy: Callable[[str], None] = lambda _: None
        self.listening, self.is_simulating = Listening(), False
        self._is_command_down = False
        self.shared: Callable[[str, str, Any], Any] | None = None  # an online match's answers
        self.pointer_of: Callable[[str], Vec2] | None = None  # in a match, as of its latest tick
        self.commands = CommandQueue(dispatcher)
        self.is_replaying = self.is_repeating = False  # either way, commands were given before
        self._dispatcher = dispatcher
        self._values: dict[str, float] = {}  # of all that is not at rest
        self._released: set[str] = set()
        self._pending: list[tuple[Any, ...]] = []  # this tick's events, by name and parameters
        self._touch, self._gestures = TouchRouter(self._set), Gestures(dt, self._pending.append)
        self._ui: Widgets | None = None
        self._captured: dict[str, Widgets] = {}  # controls that went down on a widget
        self._has_captured = False  # in this tick
        self._left_at = self.pointer

    @property
    def world_pointer(self) -> Vec2:
        return self.pointer if self.camera is None else self.camera.to_world(self.pointer)

    def is_held(self, name: str) -> bool:
        meaning = self.bindings.meaning_of(name)
        return not (meaning.isdisjoint(self.down) and meaning.isdisjoint(self.pressed))

    def is_pressed(self, name: str) -> bool:
        meaning = self.bindings.meaning_of(name)
        return not meaning.isdisjoint(self.pressed) and meaning & self.down <= self.pressed.keys()

    def is_released(self, name: str) -> bool:
        meaning = self.bindings.meaning_of(name)
        return not meaning.isdisjoint(self._released) and meaning & self.down <= self.pressed.keys()

    def value_of(self, name: str) -> float:
        meaning = self.bindings.meaning_of(name)
        if not (meaning & self.pressed.keys() <= self._values.keys()):
            return 1.0  # a tap
        return max((self._values[each] for each in meaning & self._values.keys()), default=0.0)

    def last_pressed(self) -> str | None:
        if self.is_simulating:  # and not drawing, which a replay may leave out
            self.listening.note_asked()
        names = (*reversed(self.pressed), self.listening.heard)
        return next((name for name in names if name in CONTROLS), None)

    def is_modifier_down(self, name: str) -> bool:
        if name == COMMAND:
            return self._is_command_down
        return any(
            key in self.down or key in self._captured for key in (f"left_{name}", f"right_{name}")
        )

    def add(self, kind: str, name: str, value: Any) -> None:
        if kind in ("pointer", "stick") and self.queue and self.queue[-1][:2] == (kind, name):
            self.queue.pop()
        elif kind == "motion" and self.queue and self.queue[-1][0] == kind:
            value += self.queue.pop()[2]
        self.queue.append((kind, name, value))

    def add_command(self, command: Any) -> None:
        data = self.commands.encode(command, len(self.queue))
        if not (self.is_replaying or self.is_repeating):
            self.queue.append((ORDER, "", data))

    def drop(self, paths: Sequence[PathLike]) -> None:
        if paths:
            names = [os.fsdecode(path).encode(errors="surrogatepass") for path in paths]
            self.add("drop", "", names)

    def take(
        self, camera: Camera, touch_controls: Iterable[TouchControl], ui: Widgets | None
    ) -> None:
        """Take what has happened since the last tick."""
        if self.pointer is not self._left_at and self.pointer != self._left_at:
            self.taken.append(("at", "", self.pointer))
        self.pressed.clear()
        self._released.clear()
        self.listening.begin_tick()
        self.camera, self.text, self.wheel, self.pointer_delta = camera, "", STILL, STILL
        if touch_controls or self._touch.is_active:
            self._touch.offer(touch_controls)
        self._ui, self._has_captured, clicked = ui, False, False
        while self.queue:
            kind, name, value = self.queue[0]
            # A second tap gets a tick of its own, and a click is seen where it was made.
            is_second = self._has_captured or (name in self.pressed and name not in self.down)
            if (kind == "set" and value > DOWN and is_second) or (
                clicked and (kind == "pointer" or (name in BUTTONS and value))
            ):
                break
            self.taken.append(self.queue.popleft())
            clicked |= kind == "set" and name in BUTTONS
            self._apply(kind, name, value)
        if self._touch.is_active:
            self._touch.follow(self.pointer)
        if ui is not None:
            ui.tick()
        self._gestures.follow(self.pointer, "mouse_left" in self.pressed, "mouse_left" in self.down)
        if self.pointer is not self._left_at:
            self.pointer_delta += self.pointer - self._left_at
            self._left_at = self.pointer

    def save(self) -> tuple[Any, ...]:
        """What a tick can change, for `restore` to put back."""
        parts = self._values, self.down, self.pressed, self._released, self.queue, self._pending
        return tuple(part.copy() for part in (self.commands.waiting, *parts))

    def restore(self, saved: tuple[Any, ...]) -> None:
        self.commands.waiting, *rest = saved
        self._values, self.down, self.pressed, self._released, self.queue, self._pending[:] = rest

    def _apply(self, kind: str, name: str, value: Any) -> None:
        if kind == "set":
            if not (name == "mouse_left" and self._touch.takes(bool(value), self.pointer)):
                self._set(name, self._beyond_dead_zone(value))
        elif kind == "stick":
            tilt = value.normalize() * self._beyond_dead_zone(value.length)
            for way, unit in WAYS.items():
                self._set(f"{name}_{way}", max(tilt.dot(unit), 0))
        elif kind == "pointer":
            self.pointer = value
            self._pending.append(("PointerMoved", value))
        elif kind == "at":
            self.pointer = value
        elif kind == "motion":
            self.pointer_delta += value
        elif kind == "drop":
            paths = tuple(path.decode(errors="surrogatepass") for path in value)
            self._pending.append(("FilesDropped", paths, self.pointer))
        elif kind == "wheel":
            if self._ui is None or not self._ui.scroll(value):
                self.wheel += value
                self._pending.append(("Scrolled", value))
        elif kind == ORDER:
            self.commands.waiting.append(value)
        elif kind == COMMAND:
            self._is_command_down = value
        elif kind == "text":
            if self._ui is None or not self._ui.type(name):
                self.text += name
                self._pending.append(("Typed", name))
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
                before = holder.activations
                holder.release(control, live=holder is self._ui)
                if holder.activations != before:
                    self.listening.note_taken(control, activates=True)
            return True
        if value > DOWN and control not in self.down and (ui := self._ui) is not None:
            before = ui.activations
            if ui.press(control):
                self._captured[control], self._has_captured = ui, True
                self._values.pop(control, None)
                self.listening.note_taken(control, activates=ui.activations != before)
        return control in self._captured

    def _set(self, control: str, value: float) -> None:
        if self._goes_to_ui(control, value):
            return
        if value:
            self._values[control] = value
        else:
            self._values.pop(control, None)
        if value > DOWN and control not in self.down:
            self.down.add(control)
            self.pressed[control] = None
            self._pending.append(("Pressed", control, self.bindings.actions_of(control)))
        elif value < UP and control in self.down:
            self.down.remove(control)
            self._released.add(control)
            self._pending.append(("Released", control, self.bindings.actions_of(control)))

    def _change_pad(self, number: int, name: str) -> None:
        if name:
            self.pads[number] = name
        else:
            self.pads.pop(number, None)
            self._release_all(lambda control: control.startswith(f"pad{number}_"))
        self._pending.append(("PadChanged", number, bool(name)))

    def _change_focus(self, focused: bool) -> None:
        if not focused:  # what is let go in another window is never told to this one
            self._touch.offer(())
            self._is_command_down = False
            self._release_all(lambda control: not control.startswith("pad"))
        self._pending.append(("FocusChanged", focused))

    def _release_all(self, is_lost: Callable[[str], bool]) -> None:
        for control in list(filter(is_lost, self._captured)):
            self._captured.pop(control).release(control, live=False)
        for control in list(filter(is_lost, self._values)):
            self._set(control, 0)

    def forget(self) -> None:
        """Drop what is waiting and let go of all, as if the window had lost the keyboard."""
        self.queue = deque(each for each in self.queue if each[0] in ("pad", ORDER))
        self._release_all(lambda _: True)

    def send_events(self) -> None:
        """Send the events of what was taken."""
        if not self._pending:
            return
        pending = self._pending.copy()
        self._pending.clear()
        for name, *parameters in pending:
            if self._dispatcher.announce(name, *parameters) and name == "Pressed":
                self._values.pop(parameters[0], None)
                self.pressed.pop(parameters[0], None)
                self.down.discard(parameters[0])
                self._released.discard(parameters[0])
