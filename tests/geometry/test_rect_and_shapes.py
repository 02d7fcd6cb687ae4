import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glengine import Box, Circle, Rect

rects = st.builds(Rect, *[st.integers(-5, 5)] * 2, *[st.integers(0, 8)] * 2)


def cells(rect):
    if rect is None:
        return set()
    x, y, width, height = map(int, rect)
    return {(i, j) for i in range(x, x + width) for j in range(y, y + height)}


@given(rects, rects, st.tuples(st.integers(-6, 14), st.integers(-6, 14)))
def test_rectangles_agree_with_sets_of_cells(a, b, point):
    assert cells(a.intersection(b)) == cells(a) & cells(b)
    assert a.overlaps(b) == bool(cells(a) & cells(b))
    assert a.contains(point) == (point in cells(a))


def test_measures():
    rect = Rect(10, 20, 30, 40)
    assert (rect.right, rect.bottom, rect.center, rect.size) == (40, 60, (25, 40), (30, 40))
    assert Rect.from_center((25, 40), (30, 40)) == rect
    assert rect.move((1, 2)) == (11, 22, 30, 40)
    assert rect.inflate(5) == (5, 15, 40, 50) and rect.inflate(-99).size == (0, 0)
    assert rect.clamp((0, 99)) == (10, 60)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Circle(-1), "radius must be greater than 0"),
        (lambda: Circle(0), "radius must be greater than 0"),
        (lambda: Circle(math.nan), "radius must be finite"),
        (lambda: Box(1, math.inf), "height must be finite"),
        (lambda: Rect(0, 0, -1, 1), "must not be negative"),
        (lambda: Rect(math.nan, 0, 1, 1), "x must be finite"),
    ],
)
def test_bad_sizes_are_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()
