"""What a key or a gamepad's button means to widgets, and which one lies in a direction."""

import re
from collections.abc import Sequence

from glengine._ext.rect import Rect
from glengine.ui.widget import Widget

WAYS = {"left": (0, -1), "right": (0, 1), "up": (1, -1), "down": (1, 1)}  # an axis and a sign
PAD = re.compile(r"pad\d_(?:left_stick_)?(left|right|up|down|a|b)")
PAD_MEANS = {"a": "enter", "b": "escape"}


def meaning_of(control: str) -> tuple[str, bool]:
    """A key's name, or "" if it has no meaning, and whether it is a gamepad's."""
    if not control.startswith("pad"):
        return "" if control.startswith("mouse") else control, False
    found = PAD.fullmatch(control)
    return PAD_MEANS.get(found[1], found[1]) if found else "", True


def neighbour(start: Widget, way: str, controls: Sequence[Widget]) -> Widget:
    """The nearest that way. With none, the furthest the other way, so that a menu wraps round."""
    axis, sign = WAYS[way]
    here, others = start._rect, [each for each in controls if each is not start]

    def ahead(each: Widget) -> float:
        return (each._rect.center[axis] - here.center[axis]) * sign

    def aside(each: Widget) -> float:
        slack = abs(each._rect.size[1 - axis] - here.size[1 - axis]) / 2
        return max(abs(each._rect.center[1 - axis] - here.center[1 - axis]) - slack, 0)

    beyond = [each for each in others if _gap(here, each._rect, axis) >= 0]
    in_line = [each for each in beyond if _gap(here, each._rect, 1 - axis) < 0]
    # Up and down reach every row. Left and right keep to their own, if it has others.
    choices = beyond if axis or not in_line else in_line
    onward = [each for each in choices if ahead(each) > 0] or in_line

    def distance(each: Widget) -> float:
        return ahead(each) + 2 * max(_gap(here, each._rect, 1 - axis), 0) + aside(each) / 1000

    return min(onward, key=distance, default=start)


def _gap(first: Rect, second: Rect, axis: int) -> float:
    between = abs(first.center[axis] - second.center[axis])
    return between - (first.size[axis] + second.size[axis]) / 2
