from libc.math cimport M_PI, fabs

from glengine._ext.collision.manifold cimport Manifold, least_separation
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
    figure_in,
    flag,
    integer,
    real,
    reals,
)
from glengine._ext.geometry.aabb_tree cimport Node
from glengine._ext.geometry.compound cimport Figure
from glengine._ext.geometry.convex cimport (
    Extent,
    Piece,
    Pose,
    extents_meet,
    furthest_along,
    make_box,
    make_circle,
    moved,
    place,
    seen_from,
)


cdef struct Collider:
    # A placed shape: a figure inside a box, or a circle if it has a radius, or else that box.
    double x, y
    double half_width, half_height, radius
    double cosine, sine
    const Figure* figure


cdef struct Touch:
    # The normal points from the first shape to the second, which `depth` along it would free.
    double normal_x, normal_y
    double depth
    double x, y


cdef struct PieceWalk:
    const Collider* collider
    Extent near  # in the figure's frame
    int node
    int part     # the number of the piece that was given last


# Whether two shapes are less than `skin` apart, and if so how their deepest pieces touch.
cdef bint collide(const Collider* a, const Collider* b, double skin, Touch* touch) noexcept nogil
cdef bint collide_with_piece(
    const Collider* a, const Piece* b, double skin, Touch* touch
) noexcept nogil
# `exact_reach` of a figure.
cdef Extent extent_of_figure(const Collider* c) noexcept nogil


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
    out.figure = figure_in(&columns[SHAPE], outline)
    out.cosine, out.sine = 1, 0
    if angle != 0 and outline[0] > 0:
        sincos_degrees(angle, &out.sine, &out.cosine)
    return outline[0] > 0 or outline[2] > 0


cdef inline bint is_solid(const Column* columns, Py_ssize_t row) noexcept nogil:
    return code(&columns[BODY], row) != NO_BODY and not flag(&columns[SENSOR], row)


cdef inline bint may_collide(
    const Column* a, Py_ssize_t row_a, const Column* b, Py_ssize_t row_b
) noexcept nogil:
    return (
        integer(&a[COLLISION_BITS], row_a)[0] & integer(&b[COLLISION_MASK], row_b)[0] != 0
        and integer(&b[COLLISION_BITS], row_b)[0] & integer(&a[COLLISION_MASK], row_a)[0] != 0
    )


cdef inline Pose pose_of(const Collider* c) noexcept nogil:
    return Pose(c.x, c.y, c.cosine, c.sine)


cdef inline Extent box_reach(const Collider* c) noexcept nogil:
    cdef double x = fabs(c.cosine) * c.half_width + fabs(c.sine) * c.half_height + c.radius
    cdef double y = fabs(c.sine) * c.half_width + fabs(c.cosine) * c.half_height + c.radius
    return Extent(-x, -y, x, y)


cdef inline Extent exact_reach(const Collider* c) noexcept nogil:
    # Its bounding box, measured from its position.
    return box_reach(c) if c.figure == NULL else extent_of_figure(c)


cdef inline Extent extent_around(const Collider* c) noexcept nogil:
    # A box that holds it, with room to spare if it is a turned figure.
    if c.figure == NULL:
        return moved(box_reach(c), c.x, c.y)
    return moved(seen_from(c.figure.tree[0].extent, Pose(0, 0, c.cosine, -c.sine)), c.x, c.y)


cdef inline PieceWalk pieces_near(const Collider* c, Extent near) noexcept nogil:
    # A walk over at least those pieces that meet an extent.
    return PieceWalk(c, near if c.figure == NULL else seen_from(near, pose_of(c)), 0, 0)


cdef inline PieceWalk all_pieces(const Collider* c) noexcept nogil:
    return PieceWalk(c, Extent(-1e300, -1e300, 1e300, 1e300), 0, 0)


cdef inline bint next_piece(PieceWalk* walk, Piece* out) noexcept nogil:
    cdef const Collider* c = walk.collider
    cdef const Node* node
    if c.figure == NULL:
        if walk.node:
            return False
        walk.node = 1
        if c.half_width > 0:
            make_box(pose_of(c), c.half_width, c.half_height, out)
        else:
            make_circle(c.x, c.y, c.radius, out)
        return True
    while walk.node < 2 * c.figure.count - 1:
        node = &c.figure.tree[walk.node]
        if not extents_meet(&node.extent, &walk.near):
            walk.node = node.skip
            continue
        walk.node += 1
        if node.item >= 0:
            walk.part = node.item
            place(&c.figure.pieces[node.item], pose_of(c), out)
            return True
    return False


cdef inline double reach_along(const Collider* c, double x, double y) noexcept nogil:
    # The greatest dot product of a unit vector with any of its points.
    cdef PieceWalk walk = all_pieces(c)
    cdef double most = -1e300
    cdef Piece piece
    while next_piece(&walk, &piece):
        most = max(furthest_along(&piece, x, y), most)
    return most


cdef inline Touch touch_of(const Manifold* m) noexcept nogil:
    # The middle of a manifold, half way between the surfaces.
    cdef int last = m.count - 1
    cdef double half = (m.separation[0] + m.separation[last]) / 4
    return Touch(
        m.normal_x + 0.0, m.normal_y + 0.0, 0 - least_separation(m),
        (m.x[0] + m.x[last]) / 2 + m.normal_x * half, (m.y[0] + m.y[last]) / 2 + m.normal_y * half,
    )


cdef inline double mass_of(const Column* columns, Py_ssize_t row) noexcept nogil:
    # The mass that was set, or else density times area. With no shape, the area counts as 1.
    cdef double mass = real(&columns[MASS], row)
    if mass > 0:
        return mass
    cdef const double* outline = reals(&columns[SHAPE], row)
    cdef const Figure* figure = figure_in(&columns[SHAPE], outline)
    cdef double area = 4 * outline[0] * outline[1] + M_PI * outline[2] * outline[2]
    area = figure.area if figure != NULL else area if area > 0 else 1
    return area * real(&columns[DENSITY], row)


cdef inline double inertia_of(const Column* columns, Py_ssize_t row) noexcept nogil:
    # The inertia that was set, or else that of the mass spread evenly over the shape.
    cdef double inertia = real(&columns[INERTIA], row)
    if inertia > 0:
        return inertia
    cdef const double* outline = reals(&columns[SHAPE], row)
    cdef const Figure* figure = figure_in(&columns[SHAPE], outline)
    cdef double spread = (
        (outline[0] * outline[0] + outline[1] * outline[1]) / 3 + outline[2] * outline[2] / 2
    )
    spread = figure.gyration if figure != NULL else spread
    return mass_of(columns, row) * (spread if spread > 0 else 1)
