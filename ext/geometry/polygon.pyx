"""Checks an outline, and cuts it into convex parts.

Ears are clipped, the shortest cut first, and cuts that are not needed are then taken back
(Hertel and Mehlhorn 1983).
"""

from libc.math cimport INFINITY, fabs

from glengine._ext.core.memory cimport Block
from glengine._ext.geometry.convex cimport MAX_CORNERS


cdef struct Corner:
    double x, y
    int before, after
    double cut  # the square of the length of the cut that clips it; infinite if it is no ear


cdef inline double orientation(const Corner* a, const Corner* b, const Corner* c) noexcept nogil:
    # Positive if the way from a through b to c turns clockwise on the screen. Rounding gives 0.
    cdef double one = (b.x - a.x) * (c.y - b.y), other = (b.y - a.y) * (c.x - b.x)
    return one - other if fabs(one - other) > 1e-12 * (fabs(one) + fabs(other)) else 0


cdef inline bint is_nearly_straight(
    const Corner* a, const Corner* b, const Corner* c
) noexcept nogil:
    # Within 3 degrees of straight. A contact is with one side of a part, so what lies across such
    # a corner is held more steadily by two parts.
    return (
        fabs(orientation(a, b, c)) < 0.05 * ((b.x - a.x) * (c.x - b.x) + (b.y - a.y) * (c.y - b.y))
    )


cdef inline bint sides_intersect(
    const Corner* a, const Corner* b, const Corner* c, const Corner* d
) noexcept nogil:
    return (
        min(a.x, b.x) <= max(c.x, d.x) and min(c.x, d.x) <= max(a.x, b.x)
        and min(a.y, b.y) <= max(c.y, d.y) and min(c.y, d.y) <= max(a.y, b.y)
        and orientation(a, b, c) * orientation(a, b, d) <= 0
        and orientation(c, d, a) * orientation(c, d, b) <= 0
    )


cdef Block read_corners(list points):
    cdef int i, count = len(points)
    cdef Block memory = Block(count * sizeof(Corner))
    for i in range(count):
        x, y = points[i]
        (<Corner*>memory.data)[i] = Corner(x, y, (i + count - 1) % count, (i + 1) % count, 0)
    return memory


cdef str name(const Corner* corner):
    return f"({corner.x:g}, {corner.y:g})"


cdef list clean_outline(points):
    # Without repeats, or corners on a straight line. Clockwise on the screen.
    cdef list distinct = [p for p, following in sides_of(points) if p != following]
    cdef Block memory = read_corners(distinct)
    cdef const Corner* corners = <Corner*>memory.data
    cdef const Corner* a
    cdef const Corner* b
    cdef const Corner* c
    cdef double area = 0
    cdef list kept = []
    cdef int i, turns = 0
    for i in range(len(distinct)):
        a, b, c = &corners[corners[i].before], &corners[i], &corners[corners[i].after]
        area += (b.x - corners.x) * (c.y - corners.y) - (b.y - corners.y) * (c.x - corners.x)
        turns += orientation(a, b, c) != 0
        if orientation(a, b, c) != 0 or (b.x - a.x) * (c.x - b.x) + (b.y - a.y) * (c.y - b.y) < 0:
            kept.append(distinct[i])
    if turns < 3:
        raise ValueError("a Polygon needs three points that are not on one line")
    check_simple(kept)
    if not fabs(area) > 1e-12:
        raise ValueError(f"a Polygon needs an area, and this one's is {fabs(area) / 2:g}")
    return kept if area > 0 else kept[::-1]


cdef int check_simple(list points) except -1:
    cdef Block memory = read_corners(points)
    cdef const Corner* corners = <Corner*>memory.data
    cdef int i, j, count = len(points)
    for i in range(count):
        for j in range(i + 2, count - (i == 0)):
            if sides_intersect(
                &corners[i], &corners[i + 1], &corners[j], &corners[corners[j].after]
            ):
                raise ValueError(
                    f"a Polygon must not cross or touch itself, but its side from "
                    f"{name(&corners[i])} to {name(&corners[i + 1])} meets the one from "
                    f"{name(&corners[j])} to {name(&corners[corners[j].after])}"
                )
    return 0


cdef void score_ear(Corner* corners, int tip) noexcept nogil:
    cdef Corner* b = &corners[tip]
    cdef const Corner* a = &corners[b.before]
    cdef const Corner* c = &corners[b.after]
    cdef const Corner* other = &corners[c.after]
    b.cut = INFINITY
    if not orientation(a, b, c) > 0:
        return
    while other != a:
        if (
            orientation(c, a, other) >= 0 and orientation(a, b, other) >= 0
            and orientation(b, c, other) >= 0
        ):
            return
        other = &corners[other.after]
    b.cut = (c.x - a.x) * (c.x - a.x) + (c.y - a.y) * (c.y - a.y)
    b.cut *= 1e9 if is_nearly_straight(a, b, c) else 1


cdef list triangles(Corner* corners, int count):
    cdef list found = []
    cdef int i, tip, a, c
    for i in range(count):
        score_ear(corners, i)
    for _ in range(count - 2):
        tip = 0
        for i in range(count):
            tip = i if corners[i].cut < corners[tip].cut else tip
        if corners[tip].cut == INFINITY:
            raise ValueError("a Polygon's sides are too close together to tell its inside")
        a, c = corners[tip].before, corners[tip].after
        found.append([a, tip, c])
        corners[a].after, corners[c].before, corners[tip].cut = c, a, INFINITY
        score_ear(corners, a)
        score_ear(corners, c)
    return found


cdef bint is_convex(const Corner* corners, list ring) except -1:
    cdef int i, a, b, c, count = len(ring)
    for i in range(count):
        a, b, c = ring[i], ring[(i + 1) % count], ring[(i + 2) % count]
        if (
            not orientation(&corners[a], &corners[b], &corners[c]) > 0
            or is_nearly_straight(&corners[a], &corners[b], &corners[c])
        ):
            return False
    return True


cdef list sides_of(list ring):
    return list(zip(ring, ring[1:] + ring[:1]))


def split(points):
    """The convex parts of an outline, a list of (x, y) floats, as `CompoundShape` takes them."""
    cdef list outline = clean_outline(points)
    cdef int count = len(outline)
    cdef Block memory = read_corners(outline)
    cdef list rings = triangles(<Corner*>memory.data, count)
    cdef dict owners = {side: i for i, ring in enumerate(rings) for side in sides_of(ring)}
    for a, c in [(ring[0], ring[2]) for ring in rings[:count - 3]]:
        one, other = rings[owners[c, a]], rings[owners[a, c]]
        start, end = one.index(a), other.index(c)
        both = (one[start:] + one[:start])[:len(one) - 1] + (other[end:] + other[:end])
        both.pop()
        if len(both) <= MAX_CORNERS and is_convex(<Corner*>memory.data, both):
            rings[owners[c, a]], rings[owners[a, c]] = None, both
            owners.update(dict.fromkeys(sides_of(both), owners[a, c]))
    return tuple([
        (
            tuple([outline[i] for i in ring]),
            0.0,
            sum([1 << i for i, (a, c) in enumerate(sides_of(ring)) if (a + 1) % count != c]),
        )
        for ring in filter(None, rings)
    ])
