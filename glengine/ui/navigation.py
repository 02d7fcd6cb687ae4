"""Moving the focus with keys and gamepads."""

import re
from collections.abc import Sequence

from glengine._ext.rect import Rect

DIRECTIONS = {"left": (0, -1), "right": (0, 1), "up": (1, -1), "down": (1, 1)}  # axis and sign
ACTIVATE_KEYS = ("enter", "kp_enter", "space")
PAD_CONTROL = re.compile(r"pad\d_(?:left_stick_)?(left|right|up|down|a|b)")
PAD_BUTTON_KEYS = {"a": "enter", "b": "escape"}


def key_for(control: str) -> tuple[str, bool]:
    """The key that a control acts as, or "" for none, and whether it is a gamepad's."""
    if not control.startswith("pad"):
        return "" if control.startswith("mouse") else control, False
    found = PAD_CONTROL.fullmatch(control)
    return PAD_BUTTON_KEYS.get(found[1], found[1]) if found else "", True


def neighbour(start: Rect, direction: str, others: Sequence[Rect]) -> int | None:
    """The index of the nearest in a direction. If there is none, it wraps round to the far end."""
    axis, sign = DIRECTIONS[direction]

    def ahead(rect: Rect) -> float:
        return (rect.center[axis] - start.center[axis]) * sign

    def aside(rect: Rect) -> float:
        slack = abs(rect.size[1 - axis] - start.size[1 - axis]) / 2
        return max(abs(rect.center[1 - axis] - start.center[1 - axis]) - slack, 0)

    def distance(rect: Rect) -> float:
        return ahead(rect) + 2 * max(_gap(start, rect, 1 - axis), 0) + aside(rect) / 1000

    beyond = [rect for rect in others if _gap(start, rect, axis) >= 0]
    in_line = [rect for rect in beyond if _gap(start, rect, 1 - axis) < 0]
    # Up and down reach every row. Left and right stay in their row, if it has other controls.
    choices = beyond if axis or not in_line else in_line
    onward = [rect for rect in choices if ahead(rect) > 0] or in_line
    return others.index(min(onward, key=distance)) if onward else None


def _gap(first: Rect, second: Rect, axis: int) -> float:
    between = abs(first.center[axis] - second.center[axis])
    return between - (first.size[axis] + second.size[axis]) / 2
