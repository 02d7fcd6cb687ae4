"""Slow and plain geometry on complex numbers, to check the engine's against.

A shape here is a list of (points, radius): an outline, a segment or a point, grown by a radius.
It knows nothing of convex pieces or separating axes.
"""

import numpy as np

import glengine as ge


def parts_of(shape, at=0j, angle=0.0):
    turn = np.exp(1j * np.radians(angle))
    if isinstance(shape, ge.Compound):
        origin = at + complex(*shape.offset) * turn
        return [p for part in shape.parts for p in parts_of(part, origin, angle + shape.angle)]
    radius = 0
    if isinstance(shape, ge.Circle):
        points, radius = [0], shape.radius
    elif isinstance(shape, ge.Segment):
        points = [complex(*shape.start), complex(*shape.end)]
    elif isinstance(shape, ge.Polygon):
        points = [complex(*point) for point in shape.points]
    elif isinstance(shape, ge.Capsule):
        radius = min(shape.width, shape.height) / 2
        half = complex(shape.width / 2 - radius, shape.height / 2 - radius)
        points = [-half, half]
    else:
        half = complex(shape.width, shape.height) / 2
        points = [half, -half.conjugate(), -half, half.conjugate()]
    return [(at + np.array(points, complex) * turn, radius)]


def parts_of_entity(entity):
    return parts_of(entity.shape, complex(*entity.position), entity.angle)


def to_outline(points, outline):
    """The distance from each point to an outline; 0 inside it."""
    points = np.atleast_1d(points)[:, None]
    start, edge = outline[None], (np.roll(outline, -1) - outline)[None]
    along = ((points - start) * edge.conj()).real / np.maximum(abs(edge) ** 2, 1e-300)
    distance = abs(points - start - along.clip(0, 1) * edge).min(axis=1)
    if len(outline) > 2:
        winding = np.angle((start + edge - points) * (start - points).conj()).sum(axis=1)
        distance[abs(winding) > 1] = 0
    return distance


def to_shape(points, parts):
    """The distance from each point to a shape; 0 or less inside it."""
    return np.min([to_outline(points, outline) - radius for outline, radius in parts], axis=0)


def edges_cross(a, b):
    p, q = a[:, None], b[None]
    r, s = np.roll(p, -1, 0) - p, np.roll(q, -1, 1) - q
    one = ((q - p) * r.conj()).imag * ((q + s - p) * r.conj()).imag < 0
    return (one & (((p - q) * s.conj()).imag * ((p + r - q) * s.conj()).imag < 0)).any()


def gap(first, second):
    """The distance between two shapes; 0 or less if they overlap."""
    return min(
        (0 if edges_cross(a, b) else min(to_outline(a, b).min(), to_outline(b, a).min())) - r - s
        for a, r in first
        for b, s in second
    )


def star(random, size, count):
    """A polygon that is usually concave."""
    angles = (np.arange(count) + random.uniform(0, 0.8, count)) * (2 * np.pi / count)
    points = random.uniform(0.3, 1, count) * size * np.exp(1j * angles)
    return ge.Polygon(np.column_stack([points.real, points.imag]))


def random_shape(random, size, kinds=6):
    kind, (a, b) = random.integers(kinds), random.uniform(0.3, 1, 2) * size
    if kind < 3:
        return (ge.Circle(a), ge.Box(2 * a, 2 * b), ge.Capsule(2 * a, 2 * b))[kind]
    if kind == 3:
        return star(random, size, random.integers(4, 12))
    if kind == 4:
        return ge.Segment((-a, -b), (b, a))
    parts = [random_shape(random, size * 0.6, 5) for _ in range(2)]
    return ge.Compound(*(part.at(random.uniform(-a, a, 2), angle=b * 9) for part in parts))
