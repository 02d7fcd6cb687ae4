"""Turns GLFW's gamepads into input. GLFW has no events for their buttons, so each is compared."""

from collections.abc import Callable
from typing import Any, NamedTuple

from glengine._ext.vec2 import Vec2
from glengine.app.input.bindings import PAD_BUTTONS, PADS, STICKS, TRIGGERS

JOYSTICKS = 16  # that GLFW tells apart


class Pad(NamedTuple):
    number: int
    last: dict[str, float | Vec2]


class Gamepads:
    """A pad takes the lowest free number, so one that is plugged in again gets its own back."""

    def __init__(self, glfw: Any, add: Callable[[str, str, Any], None]) -> None:
        self._glfw, self._add = glfw, add
        self._pads: dict[int, Pad] = {}
        glfw.set_joystick_callback(self._on_change)
        for joystick in range(JOYSTICKS):
            self._on_change(joystick, glfw.CONNECTED)

    def poll(self) -> None:
        for joystick, pad in list(self._pads.items()):
            state = self._glfw.get_gamepad_state(joystick)
            if state is None:
                self._on_change(joystick, self._glfw.DISCONNECTED)
                continue
            axes = state.axes
            now: dict[str, float | Vec2] = {
                **dict(zip(PAD_BUTTONS, map(float, state.buttons), strict=True)),
                **{name: (axis + 1) / 2 for name, axis in zip(TRIGGERS, axes[4:], strict=True)},
                **{name: Vec2(*axes[2 * i : 2 * i + 2]) for i, name in enumerate(STICKS)},
            }
            for name, value in now.items():
                if value != pad.last.get(name, value * 0):
                    self._add(
                        "stick" if name in STICKS else "set", f"pad{pad.number}_{name}", value
                    )
            pad.last.update(now)

    def _on_change(self, joystick: int, event: int) -> None:
        if joystick in self._pads:
            self._add("pad", "", self._pads.pop(joystick).number)
        free = set(PADS) - {pad.number for pad in self._pads.values()}
        if event == self._glfw.CONNECTED and free and self._glfw.joystick_is_gamepad(joystick):
            self._pads[joystick] = Pad(min(free), {})
            self._add("pad", self._glfw.get_gamepad_name(joystick) or "Gamepad", min(free))
