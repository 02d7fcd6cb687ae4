from libc.math cimport M_PI, fabs
from libc.stdint cimport uint32_t

from glengine._ext.collision.manifold cimport Manifold, min_separation
from glengine._ext.core.trig cimport sincos_degrees
from glengine._ext.ecs.columns cimport (
    ANGLE,
    BODY,
    COLLISION_BITS,
    COLLISION_MASK,
    DENSITY,
    INERTIA,
    MASS,
    NO_BODY,
    POSITION,
    SENSOR,
    SHAPE,
    Column,
    code,
    compound_in,
    copy_of,
    flag,
    integer,
    real,
    reals,
)
from glengine._ext.geometry.aabb_tree cimport Node
from glengine._ext.geometry.compound cimport Compound
from glengine._ext.geometry.convex cimport (
    AABB,
    Convex,
    Transform,
    aabb_in_frame,
    aabbs_overlap,
    make_box,
    make_circle,
    support,
    transform_convex,
    translated,
)


cdef struct Collider:
    # A placed shape: a compound inside a box, or a circle if it has a radius, or else that box.
    double x, y
    double half_width, half_height, radius
    double cosine, sine
    const Compound* compound


cdef struct Touch:
    # The normal points from the first shape to the second, which `depth` along it would free.
    double normal_x, normal_y
    double depth
    double x, y


cdef struct PartIterator:
    # Goes through the convex parts of a collider. A circle or a box has one.
    const Collider* collider
    AABB near  # in the compound's frame
    int node
    int part  # the index of the part that was given last


# Whether two shapes are less than `skin` apart, and if so how their deepest parts touch.
cdef bint collide(const Collider* a, const Collider* b, double skin, Touch* touch) noexcept nogil
# As `collide`, against one convex shape.
cdef bint collide_with_convex(
    const Collider* a, const Convex* b, double skin, Touch* touch
) noexcept nogil
# `local_aabb` of a compound.
cdef AABB compound_local_aabb(const Collider* c) noexcept nogil


cdef inline double solid_skin() noexcept nogil:
    # Solids that rest on each other can be this far apart.
    return 0.1


cdef inline bint load_collider(const Column* columns, Py_ssize_t row, Collider* out) noexcept nogil:
    # False for an entity with no shape, which is loaded as a point.
    cdef const double* position = reals(&columns[POSITION], row)
    cdef const double* outline = reals(&columns[SHAPE], row)
    cdef double angle = real(&columns[ANGLE], row)
    out.x, out.y = position[0], position[1]
    out.half_width, out.half_height, out.radius = outline[0], outline[1], outline[2]
    out.compound = compound_in(&columns[SHAPE], outline)
    out.cosine, out.sine = 1, 0
    if angle != 0 and outline[0] > 0:
        sincos_degrees(angle, &out.sine, &out.cosine)
    return outline[0] > 0 or outline[2] > 0


cdef inline bint is_solid(const Column* columns, Py_ssize_t row) noexcept nogil:
    # Whether it has a body and is no sensor.
    return code(&columns[BODY], row) != NO_BODY and not flag(&columns[SENSOR], row)


cdef inline bint may_collide(
    const Column* a, Py_ssize_t row_a, const Column* b, Py_ssize_t row_b
) noexcept nogil:
    # The collision filter: each one's bits must be in the other's mask. Copies never meet.
    cdef uint32_t copy_a = copy_of(a, row_a), copy_b = copy_of(b, row_b)
    return (copy_a == copy_b or not (copy_a and copy_b)) and (
        integer(&a[COLLISION_BITS], row_a)[0] & integer(&b[COLLISION_MASK], row_b)[0] != 0
        and integer(&b[COLLISION_BITS], row_b)[0] & integer(&a[COLLISION_MASK], row_a)[0] != 0
    )


cdef inline Transform transform_of(const Collider* c) noexcept nogil:
    # Its position and rotation.
    return Transform(c.x, c.y, c.cosine, c.sine)


cdef inline AABB box_local_aabb(const Collider* c) noexcept nogil:
    # `local_aabb` of a circle or a box.
    cdef double x = fabs(c.cosine) * c.half_width + fabs(c.sine) * c.half_height + c.radius
    cdef double y = fabs(c.sine) * c.half_width + fabs(c.cosine) * c.half_height + c.radius
    return AABB(-x, -y, x, y)


cdef inline AABB local_aabb(const Collider* c) noexcept nogil:
    # Its bounding box, measured from its position.
    return box_local_aabb(c) if c.compound == NULL else compound_local_aabb(c)


cdef inline AABB world_aabb(const Collider* c) noexcept nogil:
    # A box that holds it, with room to spare if it is a rotated compound.
    if c.compound == NULL:
        return translated(box_local_aabb(c), c.x, c.y)
    return translated(
        aabb_in_frame(c.compound.aabb, Transform(0, 0, c.cosine, -c.sine)), c.x, c.y
    )


cdef inline PartIterator parts_near(const Collider* c, AABB near) noexcept nogil:
    # Iterates over at least those parts that overlap an AABB.
    return PartIterator(
        c, near if c.compound == NULL else aabb_in_frame(near, transform_of(c)), 0, 0
    )


cdef inline PartIterator all_parts(const Collider* c) noexcept nogil:
    # Iterates over every part.
    return PartIterator(c, AABB(-1e300, -1e300, 1e300, 1e300), 0, 0)


cdef inline bint next_part(PartIterator* it, Convex* out) noexcept nogil:
    # Writes the next part, in world space. False at the end.
    cdef const Collider* c = it.collider
    cdef const Node* node
    if c.compound == NULL:
        if it.node:
            return False
        it.node = 1
        if c.half_width > 0:
            make_box(transform_of(c), c.half_width, c.half_height, out)
        else:
            make_circle(c.x, c.y, c.radius, out)
        return True
    while it.node < 2 * c.compound.count - 1:
        node = &c.compound.tree[it.node]
        if not aabbs_overlap(&node.aabb, &it.near):
            it.node = node.skip
            continue
        it.node += 1
        if node.item >= 0:
            it.part = node.item
            transform_convex(&c.compound.parts[node.item], transform_of(c), out)
            return True
    return False


cdef inline double collider_support(const Collider* c, double x, double y) noexcept nogil:
    # The greatest dot product of a unit vector with any of its points.
    cdef PartIterator it = all_parts(c)
    cdef double most = -1e300
    cdef Convex convex
    while next_part(&it, &convex):
        most = max(support(&convex, x, y), most)
    return most


cdef inline Touch touch_of(const Manifold* m) noexcept nogil:
    # The middle of a manifold, half way between the surfaces.
    cdef int last = m.count - 1
    cdef double half = (m.separation[0] + m.separation[last]) / 4
    return Touch(
        m.normal_x + 0.0, m.normal_y + 0.0, 0 - min_separation(m),
        (m.x[0] + m.x[last]) / 2 + m.normal_x * half, (m.y[0] + m.y[last]) / 2 + m.normal_y * half,
    )


cdef inline double mass_of(const Column* columns, Py_ssize_t row) noexcept nogil:
    # The mass that was set, or else density times area. With no shape, the area counts as 1.
    cdef double mass = real(&columns[MASS], row)
    if mass > 0:
        return mass
    cdef const double* outline = reals(&columns[SHAPE], row)
    cdef const Compound* compound = compound_in(&columns[SHAPE], outline)
    cdef double area = 4 * outline[0] * outline[1] + M_PI * outline[2] * outline[2]
    area = compound.area if compound != NULL else area if area > 0 else 1
    return area * real(&columns[DENSITY], row)


cdef inline double inertia_of(const Column* columns, Py_ssize_t row) noexcept nogil:
    # The inertia that was set, or else that of the mass spread evenly over the shape.
    cdef double inertia = real(&columns[INERTIA], row)
    if inertia > 0:
        return inertia
    cdef const double* outline = reals(&columns[SHAPE], row)
    cdef const Compound* compound = compound_in(&columns[SHAPE], outline)
    cdef double spread = (
        (outline[0] * outline[0] + outline[1] * outline[1]) / 3 + outline[2] * outline[2] / 2
    )
    spread = compound.unit_inertia if compound != NULL else spread
    return mass_of(columns, row) * (spread if spread > 0 else 1)
