"""Where the characters of a paragraph are, for carets, selections, links and underlines.

Lengths are in ems from its top left corner. `align` is from 0 to 1, or START.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from glengine._ext.rect import Rect
from glengine._ext.text.paragraph import Paragraph

START = -1.0  # aligns each line to the side that it starts from


class Line(NamedTuple):
    start: int
    end: int
    left: float
    width: float
    top: float
    baseline: float
    bottom: float
    right_to_left: bool


def line_of(paragraph: Paragraph, index: int, align: float) -> tuple[int, Line]:
    """The line that has the character, and its number."""
    numbers = range(paragraph.line_count)
    number = max(bisect_right(numbers, index, key=lambda n: paragraph.line(n, 0)[0]) - 1, 0)
    return number, Line(*paragraph.line(number, align))


def caret_x(paragraph: Paragraph, line: Line, index: int) -> float:
    """Before that character, or at the end of the line."""
    if line.start == line.end:
        return line.left
    if index < line.end:
        return line.left + paragraph.extent(index)[0]
    return line.left + paragraph.extent(line.end - 1)[1]


def carets_in(paragraph: Paragraph, number: int, edges: Sequence[int]) -> Sequence[int]:
    """The graphemes' `edges` that are on a line. A wrapped line's end belongs to the next."""
    start, end, *_ = paragraph.line(number, 0)
    is_wrapped = number + 1 < paragraph.line_count and paragraph.line(number + 1, 0)[0] == end
    return edges[bisect_left(edges, start) : bisect_right(edges, end - is_wrapped)] or [start]


def caret_at(paragraph: Paragraph, x: float, y: float, align: float, edges: Sequence[int]) -> int:
    """The nearest of `edges` to a point."""
    numbers = range(paragraph.line_count)
    number = min(bisect_right(numbers, y, key=lambda n: paragraph.line(n, 0)[6]), numbers[-1])
    line = Line(*paragraph.line(number, align))
    choices = carets_in(paragraph, number, edges)
    return min(choices, key=lambda index: abs(caret_x(paragraph, line, index) - x))


def boxes(paragraph: Paragraph, start: int, end: int, align: float) -> Iterator[tuple[Rect, float]]:
    """What some characters cover, each part with its baseline. Mixed directions split a line's."""
    for number in range(line_of(paragraph, start, align)[0], paragraph.line_count):
        line = Line(*paragraph.line(number, align))
        if line.start >= end:
            return
        indices = range(max(start, line.start), min(end, line.end))
        parts: list[list[float]] = []
        for left, right in sorted(sorted(paragraph.extent(index)) for index in indices):
            if parts and left <= parts[-1][1] + 1e-6:
                parts[-1][1] = max(parts[-1][1], right)
            else:
                parts.append([left, right])
        for left, right in parts:
            box = Rect(line.left + left, line.top, right - left, line.bottom - line.top)
            yield box, line.baseline
