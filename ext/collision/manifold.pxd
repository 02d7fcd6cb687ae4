from glengine._ext.geometry.convex cimport Convex, DistanceResult, Transform


cdef struct Manifold:
    # Up to two points of contact, in order along the normal turned clockwise.
    int count
    double normal_x, normal_y  # from the first shape to the second
    double[2] x, y             # on the surface of the first
    double[2] separation       # negative where they overlap


# Each keeps the points that are less than `skin` apart, and returns whether there are any.
cdef bint manifold_of(
    const Convex* a, const Convex* b, const DistanceResult* gap, double skin, Manifold* out
) noexcept nogil
# The part of `b` that is in front of or behind one side of `a`.
cdef bint clip_to_side(
    const Convex* a, int side, const Convex* b, double skin, Manifold* out
) noexcept nogil
# `manifold_of` for two boxes, by their half sizes, but with no points between two corners.
cdef bint manifold_of_boxes(
    Transform a, double a_x, double a_y, Transform b, double b_x, double b_y, double skin,
    Manifold* out,
) noexcept nogil


cdef inline double min_separation(const Manifold* manifold) noexcept nogil:
    # Of its deepest point.
    return min(manifold.separation[0], manifold.separation[manifold.count - 1])


cdef inline void one_point(
    double normal_x, double normal_y, double x, double y, double separation, Manifold* out
) noexcept nogil:
    # Makes a manifold with a single point.
    out.count, out.normal_x, out.normal_y = 1, normal_x, normal_y
    out.x[0], out.y[0], out.separation[0] = x, y, separation


cdef inline void reverse_manifold(Manifold* m) noexcept nogil:
    # Exchanges the first shape and the second.
    cdef int last = m.count - 1
    m.x[0], m.x[last] = (
        m.x[last] + m.normal_x * m.separation[last], m.x[0] + m.normal_x * m.separation[0]
    )
    m.y[0], m.y[last] = (
        m.y[last] + m.normal_y * m.separation[last], m.y[0] + m.normal_y * m.separation[0]
    )
    m.separation[0], m.separation[last] = m.separation[last], m.separation[0]
    m.normal_x, m.normal_y = 0 - m.normal_x, 0 - m.normal_y
