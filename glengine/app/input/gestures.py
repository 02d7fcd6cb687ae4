"""Taps, drags and swipes, from one pointer. Time is counted in ticks, so a replay sees the same."""

from collections import deque
from collections.abc import Callable
from typing import Any

from glengine._ext.vec2 import Vec2

SLOP = 10  # pixels that a finger can wander and still be still
LONG_PRESS = 0.5  # seconds
DOUBLE_TAP = 0.35  # seconds from one tap to the next
DOUBLE_TAP_SLOP = 40
SWIPE_LENGTH, SWIPE_SPEED = 40, 400  # at least, in pixels and over the last moment in px/s
LAST_MOMENT = 0.1


class Gestures:
    def __init__(self, dt: float, tell: Callable[[tuple[Any, ...]], object]) -> None:
        self._dt, self._tell = dt, tell
        self._now = self._began = 0.0
        self._start: Vec2 | None = None
        self._state = "still"  # or "long", or "dragging"
        self._trail: deque[Vec2] = deque(maxlen=max(round(LAST_MOMENT / dt), 1) + 1)
        self._last_tap: tuple[float, Vec2] | None = None

    def follow(self, pointer: Vec2, pressed: bool, down: bool) -> None:
        self._now += self._dt
        if pressed:
            self._start, self._began, self._state = pointer, self._now, "still"
            self._trail.clear()
        if self._start is None:
            return
        start = self._start
        last = self._trail[-1] if self._state == "dragging" else start
        self._trail.append(pointer)
        if (pointer - start).length > SLOP:
            self._state = "dragging"
        if self._state == "dragging" and (pointer != last or not down):
            self._tell(("Drag", pointer, start, pointer - last, not down))
        elif self._state == "still" and down and self._now - self._began >= LONG_PRESS - 1e-9:
            self._state = "long"
            self._tell(("LongPress", pointer))
        if not down:
            self._start = None
            if self._state == "still":
                self._tap(pointer)
            elif self._state == "dragging":
                self._swipe(pointer, start)

    def _tap(self, pointer: Vec2) -> None:
        self._tell(("Tap", pointer))
        last, self._last_tap = self._last_tap, (self._now, pointer)
        if (
            last
            and self._now - last[0] <= DOUBLE_TAP
            and (pointer - last[1]).length <= DOUBLE_TAP_SLOP
        ):
            self._last_tap = None
            self._tell(("DoubleTap", pointer))

    def _swipe(self, pointer: Vec2, start: Vec2) -> None:
        velocity = (pointer - self._trail[0]) / (max(len(self._trail) - 1, 1) * self._dt)
        if (pointer - start).length >= SWIPE_LENGTH and velocity.length >= SWIPE_SPEED:
            across, down = ("left", "right")[velocity.x > 0], ("up", "down")[velocity.y > 0]
            way = across if abs(velocity.x) >= abs(velocity.y) else down
            self._tell(("Swipe", pointer, start, velocity, way))
