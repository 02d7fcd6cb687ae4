"""Moving the focus with keys and gamepads."""

import re
from collections.abc import Sequence

from glengine._ext.rect import Rect

DIRECTIONS = {"left": (0, -1), "right": (0, 1), "up": (1, -1), "down": (1, 1)}  # axis and sign
ACTIVATE_KEYS = ("enter", "kp_enter", "space")
PAD_CONTROL = re.compile(
    r"pad\d_(?:left_stick_)?(left|right|up|down|a|b|x|left_bumper|right_bumper)"
)
PAD_BUTTON_KEYS = {"a": "enter", "b": "escape"}


def key_for(control: str) -> tuple[str, bool]:
    """The key that a control acts as, or "" for none, and whether it is a gamepad's."""
    if not control.startswith("pad"):
        return "" if control.startswith("mouse") else control, False
    found = PAD_CONTROL.fullmatch(control)
    if found is None:
        return "", True
    name = found[1]
    return name if name in DIRECTIONS else PAD_BUTTON_KEYS.get(name, f"pad_{name}"), True


def is_function_key(name: str) -> bool:
    return name[:1] == "f" and name[1:].isdigit()


def neighbour(start: Rect, direction: str, others: Sequence[Rect], *, wraps: bool) -> int | None:
    """The index of the nearest in a direction. With none there, it `wraps` to the far end."""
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
    onward = [rect for rect in choices if ahead(rect) > 0] or (in_line if wraps else [])
    return others.index(min(onward, key=distance)) if onward else None


def _gap(first: Rect, second: Rect, axis: int) -> float:
    between = abs(first.center[axis] - second.center[axis])
    return between - (first.size[axis] + second.size[axis]) / 2
