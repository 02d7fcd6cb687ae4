"""Shapes from the opaque parts of pictures."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from glengine._core.files import PathLike
from glengine._core.validation import whole_number
from glengine._ext.vec2 import non_negative_number
from glengine._lazy import np
from glengine.assets.image import Image, as_image
from glengine.geometry.shapes import MAX_POINTS, Compound, Polygon

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Points = NDArray[np.float64]

MAX_EDGES = 200_000  # pixel sides between the opaque and the clear
STEPS = ((1, 0), (0, 1), (-1, 0), (0, -1))  # each is a right turn from the one before
CORNER_CUT = 0.01  # pixels cut off where two opaque pixels meet only at a corner


def trace_shape(
    image: PathLike | Image, *, threshold: int = 128, tolerance: float = 1.0
) -> Polygon | Compound:
    """The outline of the pixels whose alpha is at least `threshold`, about the image's centre.

    It keeps within `tolerance` pixels of them, with few points. Holes are filled, and specks no
    wider than the tolerance are left out. Separate parts give a Compound. A file is found as by
    `Image.load`. Raises ValueError if nothing is opaque, or the edge passes 200,000 px.
    """
    image = as_image(image)
    opaque = image.pixels[..., 3] >= whole_number(threshold, "threshold", 1, 255)
    tolerance = non_negative_number(tolerance, "tolerance")
    outlines = list(_outlines(opaque, repr(image)))
    if not outlines:
        raise ValueError(f"{image!r} has no pixel with an alpha of {threshold} or more to trace")
    wide = [outline for outline in outlines if np.ptp(outline, axis=0).max() > tolerance]
    parts = [
        _simplify(outline - np.array(image.size) / 2, tolerance) for outline in wide or outlines
    ]
    return parts[0] if len(parts) == 1 else Compound(*parts)


def _outlines(opaque: NDArray[np.bool_], name: str) -> Iterator[Points]:
    """The outer edges, each clockwise on the screen, from the top down."""
    padded = np.pad(opaque, 1)
    around = (padded[:-2, 1:-1], padded[1:-1, 2:], padded[2:, 1:-1], padded[1:-1, :-2])
    sides = [opaque & ~neighbour for neighbour in around]
    if sum(map(np.count_nonzero, sides)) > MAX_EDGES:
        raise ValueError(f"{name} has more than {MAX_EDGES:,} px of edges to trace: scale it down")
    starts = ((0, 0), (1, 0), (1, 1), (0, 1))  # the corner of a pixel that each side runs from
    left = {
        (x + dx, y + dy, heading)
        for heading, (dx, dy) in enumerate(starts)
        for y, x in np.argwhere(sides[heading]).tolist()
    }
    edges = frozenset(left)
    crossings: dict[int, list[int]] = {}  # by row: where the outlines so far pass through it
    for y, x in np.argwhere(sides[0]).tolist():
        if (x, y, 0) in left:
            # The first side of a hole that has not been walked is its floor, and it is inside too.
            inside = sum(at <= x for at in crossings.get(y, ())) % 2
            corners, vertical_edges = _follow(x, y, edges, left)
            if not inside:
                for at, row in vertical_edges:
                    crossings.setdefault(row, []).append(at)
                yield corners


def _follow(
    x: int, y: int, edges: frozenset[tuple[int, int, int]], left: set[tuple[int, int, int]]
) -> tuple[Points, list[tuple[int, int]]]:
    """Walks one edge round, with the opaque side on the right. Also gives its vertical sides."""
    corners: list[tuple[float, float]] = []
    vertical_edges = []
    heading = 0
    while (x, y, heading) in left:
        left.remove((x, y, heading))
        dx, dy = STEPS[heading]
        if dy:
            vertical_edges.append((x, min(y, y + dy)))
        x, y = x + dx, y + dy
        ways = [
            turn % 4 for turn in (heading + 1, heading, heading + 3) if (x, y, turn % 4) in edges
        ]
        if ways[0] != heading:
            cut = CORNER_CUT * (len(ways) - 1)  # or the outline would touch itself
            corners.append((x + (STEPS[ways[0]][0] - dx) * cut, y + (STEPS[ways[0]][1] - dy) * cut))
        heading = ways[0]
    return np.array(corners), vertical_edges


def _simplify(outline: Points, tolerance: float) -> Polygon:
    """Leaving points out can make an outline cross itself, so then fewer are left out."""
    while True:
        points = outline[_douglas_peucker(outline, tolerance)]
        try:
            return Polygon(points.tolist())
        except ValueError:
            if tolerance == 0 or len(points) > MAX_POINTS:
                raise
        tolerance = tolerance / 2 if tolerance > 0.2 else 0


def _douglas_peucker(outline: Points, tolerance: float) -> NDArray[np.bool_]:
    """Which points to keep. Ramer 1972; Douglas and Peucker 1973."""
    first = int(outline.sum(axis=1).argmin())  # a true corner of the whole
    ring = np.roll(outline, -first, axis=0)
    ring = np.vstack([ring, ring[:1]])
    kept = np.zeros(len(ring), bool)
    kept[0] = True
    spans = [(0, len(outline))]
    while spans:
        start, end = spans.pop()
        chord, offsets = ring[end] - ring[start], ring[start + 1 : end] - ring[start]
        along = (offsets * chord).sum(axis=1) / max((chord * chord).sum(), 1e-9)
        squares = ((offsets - along.clip(0, 1)[:, None] * chord) ** 2).sum(axis=1)
        if len(squares) and squares.max() > tolerance * tolerance:
            middle = start + 1 + int(squares.argmax())
            kept[middle] = True
            spans += [(start, middle), (middle, end)]
    return np.roll(kept[:-1], first)
