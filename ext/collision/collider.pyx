"""The narrow phase: exact tests between two placed shapes. Circles and boxes have their own."""

from libc.math cimport fabs, sqrt

from glengine._ext.collision.manifold cimport Manifold, manifold_of
from glengine._ext.geometry.convex cimport (
    AABB,
    Convex,
    DistanceResult,
    Transform,
    aabb_union,
    convex_aabb,
    convex_distance,
    inflated,
    transform_convex,
)


cdef bint collide(const Collider* a, const Collider* b, double skin, Touch* touch) noexcept nogil:
    if a.compound != NULL or b.compound != NULL:
        return collide_compounds(a, b, skin, touch)
    if b.radius > 0:
        if a.radius > 0:
            return collide_circles(a, b, skin, touch)
        return collide_box_and_circle(a, b, skin, touch)
    if a.radius == 0:
        if a.cosine == 1 and a.sine == 0 and b.cosine == 1 and b.sine == 0:
            return collide_upright_boxes(a, b, skin, touch)
        return collide_boxes(a, b, skin, touch)
    if not collide_box_and_circle(b, a, skin, touch):
        return False
    touch.normal_x, touch.normal_y = 0 - touch.normal_x, 0 - touch.normal_y
    return True


cdef bint collide_compounds(
    const Collider* a, const Collider* b, double skin, Touch* touch
) noexcept nogil:
    cdef PartIterator it = parts_near(b, inflated(world_aabb(a), skin))
    cdef bint found = False
    cdef Convex convex
    while next_part(&it, &convex):
        if collide_with_convex(a, &convex, -touch.depth if found else skin, touch):
            found = True
    return found


cdef bint collide_with_convex(
    const Collider* a, const Convex* b, double skin, Touch* touch
) noexcept nogil:
    cdef PartIterator it = parts_near(a, inflated(convex_aabb(b), max(skin, 0)))
    cdef bint found = False
    cdef Manifold manifold
    cdef Convex convex
    cdef DistanceResult gap
    while next_part(&it, &convex):
        convex_distance(&convex, b, &gap)
        if gap.distance < skin:
            found, skin = True, gap.distance
            manifold_of(&convex, b, &gap, gap.distance + 1e-3, &manifold)
            touch[0] = touch_of(&manifold)
            touch.depth = 0 - gap.distance
    return found


cdef AABB compound_local_aabb(const Collider* c) noexcept nogil:
    if c.cosine == 1 and c.sine == 0:
        return c.compound.aabb
    cdef AABB box_half_width_along = AABB(1e300, 1e300, -1e300, -1e300)
    cdef Convex convex
    cdef int i
    for i in range(c.compound.count):
        transform_convex(&c.compound.parts[i], Transform(0, 0, c.cosine, c.sine), &convex)
        box_half_width_along = aabb_union(box_half_width_along, convex_aabb(&convex))
    return box_half_width_along


cdef inline void place_on_circle(const Collider* circle, Touch* touch) noexcept nogil:
    # The contact point: half way through the overlap with `circle`, the second shape.
    cdef double back = circle.radius - min(touch.depth / 2, circle.radius)
    touch.x = circle.x - touch.normal_x * back
    touch.y = circle.y - touch.normal_y * back


cdef inline bint collide_circles(
    const Collider* a, const Collider* b, double skin, Touch* touch
) noexcept nogil:
    cdef double dx = b.x - a.x, dy = b.y - a.y, reach = a.radius + b.radius
    cdef double square = dx * dx + dy * dy
    if not square < (reach + skin) * (reach + skin):
        return False
    cdef double distance = sqrt(square)
    if square > 1e-200:
        touch.normal_x, touch.normal_y = dx / distance, dy / distance
    else:
        touch.normal_x, touch.normal_y = 1, 0
    touch.depth = reach - distance
    place_on_circle(b, touch)
    return True


cdef bint collide_box_and_circle(
    const Collider* box, const Collider* circle, double skin, Touch* touch
) noexcept nogil:
    cdef double dx = circle.x - box.x, dy = circle.y - box.y
    cdef double x = dx * box.cosine + dy * box.sine, y = dy * box.cosine - dx * box.sine
    cdef double out_x = fabs(x) - box.half_width, out_y = fabs(y) - box.half_height
    cdef double distance, nx, ny
    if out_x > 1e-100 and out_y > 1e-100:  # nearest to a corner
        distance = sqrt(out_x * out_x + out_y * out_y)
        nx, ny = out_x / distance, out_y / distance
    elif out_x > out_y:
        distance, nx, ny = out_x, 1, 0
    else:
        distance, nx, ny = out_y, 0, 1
    if not distance < circle.radius + skin:
        return False
    if x < 0:
        nx = 0 - nx
    if y < 0:
        ny = 0 - ny
    touch.normal_x = nx * box.cosine - ny * box.sine
    touch.normal_y = nx * box.sine + ny * box.cosine
    touch.depth = circle.radius - distance
    place_on_circle(circle, touch)
    return True


cdef inline bint collide_upright_boxes(
    const Collider* a, const Collider* b, double skin, Touch* touch
) noexcept nogil:
    # Arithmetic in place of branches, since which side touches cannot be predicted.
    cdef double dx = b.x - a.x, dy = b.y - a.y
    cdef double across = a.half_width + b.half_width - fabs(dx)
    cdef double down = a.half_height + b.half_height - fabs(dy)
    cdef int sideways = across <= down
    touch.normal_x = sideways * (1 - 2 * (dx < 0))
    touch.normal_y = (1 - sideways) * (1 - 2 * (dy < 0))
    touch.depth = min(across, down)
    touch.x = middle(a.x, a.half_width, b.x, b.half_width)
    touch.y = middle(a.y, a.half_height, b.y, b.half_height)
    return (across > -skin) & (down > -skin)


cdef inline double middle(double a, double a_half, double b, double b_half) noexcept nogil:
    # The middle of what two intervals share.
    return (max(a - a_half, b - b_half) + min(a + a_half, b + b_half)) / 2


cdef inline double box_half_width_along(const Collider* box, double x, double y) noexcept nogil:
    # How far a box reaches from its centre along the unit vector (x, y).
    return (
        box.half_width * fabs(x * box.cosine + y * box.sine)
        + box.half_height * fabs(y * box.cosine - x * box.sine)
    )


cdef bint collide_boxes(
    const Collider* a, const Collider* b, double skin, Touch* touch
) noexcept nogil:
    # Separating axes: two boxes are apart exactly when one of their four face normals shows a gap.
    cdef double dx = b.x - a.x, dy = b.y - a.y
    cdef double cosine = fabs(a.cosine * b.cosine + a.sine * b.sine)
    cdef double sine = fabs(a.cosine * b.sine - a.sine * b.cosine)
    cdef double[4] axis_x = [a.cosine, 0 - a.sine, b.cosine, 0 - b.sine]
    cdef double[4] axis_y = [a.sine, a.cosine, b.sine, b.cosine]
    cdef double[4] reach = [
        a.half_width + b.half_width * cosine + b.half_height * sine,
        a.half_height + b.half_width * sine + b.half_height * cosine,
        b.half_width + a.half_width * cosine + a.half_height * sine,
        b.half_height + a.half_width * sine + a.half_height * cosine,
    ]
    cdef double depth, least = 1e300
    cdef int axis, best = 0
    for axis in range(4):
        depth = reach[axis] - fabs(dx * axis_x[axis] + dy * axis_y[axis])
        if not depth > -skin:
            return False
        best = axis if depth < least else best
        least = depth if depth < least else least
    cdef double side = -1 if dx * axis_x[best] + dy * axis_y[best] < 0 else 1
    cdef double nx = side * axis_x[best] + 0.0, ny = side * axis_y[best] + 0.0
    touch.normal_x, touch.normal_y, touch.depth = nx, ny, least
    if best < 2:
        place_on_face(a, b, nx, ny, touch)
    else:
        place_on_face(b, a, -nx, -ny, touch)
    return True


cdef inline void place_on_face(
    const Collider* face, const Collider* other, double nx, double ny, Touch* touch
) noexcept nogil:
    # The contact point, where `other` enters the side of `face` whose normal is (nx, ny).
    cdef double u = nx * other.cosine + ny * other.sine, v = ny * other.cosine - nx * other.sine
    cdef double centre = (other.y - face.y) * nx - (other.x - face.x) * ny  # along that side
    cdef double half = box_half_width_along(face, -ny, nx), along
    if fabs(u * v) < 1e-3:  # side against side
        along = middle(centre, box_half_width_along(other, -ny, nx), 0, half)
    else:  # the deepest corner
        along = (
            centre
            + (v if u > 0 else -v) * other.half_width
            - (u if v > 0 else -u) * other.half_height
        )
        along = min(max(along, -half), half)
    cdef double out = box_half_width_along(face, nx, ny) - touch.depth / 2
    touch.x = face.x + nx * out - ny * along
    touch.y = face.y + ny * out + nx * along
