"""Checks an outline, and cuts it into convex parts.

Ears are clipped, the shortest cut first, and cuts that are not needed are then taken back
(Hertel and Mehlhorn 1983).
"""

from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_GetBuffer
from libc.math cimport INFINITY, fabs
from libc.string cimport memcpy, strcmp

from glengine._ext.core.memory cimport Block
from glengine._ext.geometry.compound cimport CompoundShape, shape_of
from glengine._ext.geometry.convex cimport MAX_CORNERS, Convex
from glengine._ext.vec2 cimport Pair, new_vec2, read_finite, world_limit

from itertools import islice


cdef struct Corner:
    double x, y
    int before, after
    double cut  # the square of the length of the cut that clips it; infinite if it is no ear
    int clipped  # the triangle whose cut is the side from here to the next, or -1


cdef struct Ring:
    # A convex part, by the indices of its corners. It starts as the triangle of one ear.
    int count  # or 0 once it is joined to another
    int[MAX_CORNERS] corners
    int start, end  # of that ear's cut
    int across      # the triangle on the other side of the cut
    int joined      # the ring that it has become part of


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


cdef void link(Corner* corners, int count) noexcept nogil:
    cdef int i
    for i in range(count):
        corners[i].before, corners[i].after = (i or count) - 1, i + 1 if i + 1 < count else 0
        corners[i].cut, corners[i].clipped = 0, -1


cdef str name(const Corner* corner):
    return f"({corner.x:g}, {corner.y:g})"


cdef int clean_outline(const Pair* points, int count, Corner* kept) except -1:
    # Without repeats, or corners on a straight line. Clockwise on the screen. Returns how many
    # there are. `kept` has room for twice the points.
    cdef Corner* corners = kept + count
    cdef const Corner* a
    cdef const Corner* b
    cdef const Corner* c
    cdef double area = 0
    cdef int i, distinct = 0, turns = 0
    cdef Pair after
    for i in range(count):
        after = points[i + 1 if i + 1 < count else 0]
        corners[distinct].x, corners[distinct].y = points[i].x, points[i].y
        distinct += points[i].x != after.x or points[i].y != after.y
    link(corners, distinct)
    count = 0
    for i in range(distinct):
        a, b, c = &corners[corners[i].before], &corners[i], &corners[corners[i].after]
        area += (b.x - corners.x) * (c.y - corners.y) - (b.y - corners.y) * (c.x - corners.x)
        turns += orientation(a, b, c) != 0
        if orientation(a, b, c) != 0 or (b.x - a.x) * (c.x - b.x) + (b.y - a.y) * (c.y - b.y) < 0:
            kept[count], count = b[0], count + 1
    if turns < 3:
        raise ValueError("a Polygon needs three points that are not on one line")
    link(kept, count)
    check_simple(kept, count)
    if not fabs(area) > 1e-12:
        raise ValueError(f"a Polygon needs an area, and this one's is {fabs(area) / 2:g}")
    for i in range(0 if area > 0 else count // 2):
        kept[i], kept[count - 1 - i] = kept[count - 1 - i], kept[i]
    link(kept, count)
    return count


cdef int check_simple(const Corner* corners, int count) except -1:
    cdef int i, j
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


cdef int clip_ears(Corner* corners, int count, Ring* rings) except -1:
    cdef int i, number, tip, a, c
    for i in range(count):
        score_ear(corners, i)
    for number in range(count - 2):
        tip = 0
        for i in range(count):
            tip = i if corners[i].cut < corners[tip].cut else tip
        if corners[tip].cut == INFINITY:
            raise ValueError("a Polygon's sides are too close together to tell its inside")
        a, c = corners[tip].before, corners[tip].after
        rings[number].count, rings[number].start, rings[number].end = 3, a, c
        rings[number].corners[0], rings[number].corners[1], rings[number].corners[2] = a, tip, c
        for i in range(3 if number == count - 3 else 2):
            if corners[rings[number].corners[i]].clipped >= 0:
                rings[corners[rings[number].corners[i]].clipped].across = number
        corners[a].after, corners[c].before, corners[tip].cut = c, a, INFINITY
        corners[a].clipped = number
        score_ear(corners, a)
        score_ear(corners, c)
    return 0


cdef bint is_convex(const Corner* corners, const Ring* ring) noexcept nogil:
    cdef const Corner* a = &corners[ring.corners[ring.count - 2]]
    cdef const Corner* b = &corners[ring.corners[ring.count - 1]]
    cdef const Corner* c
    cdef int i
    for i in range(ring.count):
        c = &corners[ring.corners[i]]
        if not orientation(a, b, c) > 0 or is_nearly_straight(a, b, c):
            return False
        a, b = b, c
    return True


cdef inline int ring_of(const Ring* rings, int triangle) noexcept nogil:
    while not rings[triangle].count:
        triangle = rings[triangle].joined
    return triangle


cdef inline void extend(Ring* both, const Ring* ring, int first) noexcept nogil:
    # With its corners from that one on, but for the last.
    cdef int i, start = 0
    while ring.corners[start] != first and start < ring.count - 1:
        start += 1
    for i in range(ring.count - 1):
        both.corners[both.count] = ring.corners[(start + i) % ring.count]
        both.count += 1


cdef void take_back_cuts(const Corner* corners, Ring* rings, int cuts) noexcept nogil:
    cdef int i, one, other
    cdef Ring both
    for i in range(cuts):
        one, other = ring_of(rings, i), ring_of(rings, rings[i].across)
        if one != other and rings[one].count + rings[other].count - 2 <= MAX_CORNERS:
            both = rings[other]
            both.count = 0
            extend(&both, &rings[one], rings[i].start)
            extend(&both, &rings[other], rings[i].end)
            if is_convex(corners, &both):
                rings[other] = both
                rings[one].count, rings[one].joined = 0, other


cdef void make_part(const Ring* ring, const Corner* corners, int count, Convex* out) noexcept nogil:
    cdef int i, corner
    out.count, out.seams, out.radius = ring.count, 0, 0
    for i in range(ring.count):
        corner = ring.corners[i]
        out.x[i], out.y[i] = corners[corner].x, corners[corner].y
        out.seams |= ((corner + 1) % count != ring.corners[(i + 1) % ring.count]) << i


cdef CompoundShape split(const Pair* points, int count):
    cdef Block memory = Block(count * (sizeof(Convex) + 2 * sizeof(Corner) + sizeof(Ring)))
    cdef Convex* parts = <Convex*>memory.data
    cdef Corner* corners = <Corner*>(parts + count)
    cdef Ring* rings = <Ring*>(corners + 2 * count)
    cdef int i, part_count = 0
    count = clean_outline(points, count, corners)
    clip_ears(corners, count, rings)
    take_back_cuts(corners, rings, count - 3)
    for i in range(count - 2):
        if rings[i].count:
            make_part(&rings[i], corners, count, &parts[part_count])
            part_count += 1
    return shape_of(parts, part_count)


cdef Block read_array(points, Py_ssize_t most):
    # None unless it is a plain array of doubles with nothing wrong.
    cdef Block memory = None
    cdef double* numbers
    cdef Py_buffer view
    cdef Py_ssize_t i, offset
    try:
        PyObject_GetBuffer(points, &view, PyBUF_RECORDS_RO)
    except (TypeError, ValueError, BufferError):
        return None
    try:
        if view.ndim != 2 or view.shape[0] > most or view.shape[1] != 2 or strcmp(view.format, "d"):
            return None
        memory = Block(view.len)
        numbers = <double*>memory.data
        for i in range(2 * view.shape[0]):
            offset = i // 2 * view.strides[0] + i % 2 * view.strides[1]
            memcpy(&numbers[i], <char*>view.buf + offset, 8)
            if not fabs(numbers[i]) <= world_limit():
                return None
        return memory
    finally:
        PyBuffer_Release(&view)


cdef Block read_points(points, Py_ssize_t most):
    cdef Block memory
    cdef Py_ssize_t i
    if hasattr(points, "ndim") and hasattr(points, "tolist"):  # an array's rows are slow to make
        memory = None if hasattr(points, "mask") else read_array(points, most)
        if memory is not None:
            return memory
        points = points[:most + 1].tolist()
    cdef list listed = list(islice(points, most + 1))
    if len(listed) > most:
        raise ValueError(f"a Polygon has at most {most:,} points")
    memory = Block(len(listed) * sizeof(Pair))
    for i in range(len(listed)):
        (<Pair*>memory.data)[i] = read_finite(listed[i], "a Polygon's point")
    return memory


def read_outline(points, Py_ssize_t most):
    """Their doubles and their convex parts, from an (n, 2) array or any iterable of points."""
    cdef Block memory = read_points(points, most)
    cdef double* numbers = <double*>memory.data
    cdef Py_ssize_t i
    for i in range(memory.size // 8):
        numbers[i] += 0.0  # so that equal outlines have the same bytes
    return memory.data[:memory.size], split(<Pair*>numbers, memory.size // sizeof(Pair))


def points_of(bytes outline not None):
    """A tuple of Vec2, from those doubles."""
    cdef const Pair* points = <const Pair*><const char*>outline
    cdef size_t i
    return tuple([new_vec2(points[i].x, points[i].y) for i in range(len(outline) // sizeof(Pair))])
