"""What happens when two solid bodies meet. Contacts change velocity, but not yet spin."""

from libc.math cimport fabs, sqrt

from glengine._ext.arena cimport Setting
from glengine._ext.collider cimport Touch


cdef inline double rewind_circles(
    const Body* a, const Body* b, double vx, double vy, double dt, Touch* touch
) noexcept nogil:
    # How long ago two circles met, and the normal at that moment. 0 if it was before this tick.
    cdef double dx = b.shape.x - a.shape.x, dy = b.shape.y - a.shape.y
    cdef double reach = a.shape.radius + b.shape.radius
    cdef double speed = vx * vx + vy * vy, along = dx * vx + dy * vy
    cdef double inside = reach * reach - (dx * dx + dy * dy)
    if not (inside > 0 and speed > 1e-20):
        return 0
    cdef double ago = (along + sqrt(along * along + speed * inside)) / speed
    if not 0 < ago <= dt * 1.000001:
        return 0
    dx, dy = dx - vx * ago, dy - vy * ago
    cdef double length = sqrt(dx * dx + dy * dy)
    touch.normal_x, touch.normal_y = dx / length, dy / length
    touch.depth = 0
    return ago


cdef inline void push(Body* body, double x, double y, double ago) noexcept nogil:
    # An impulse that acted `ago` seconds back.
    if body.inverse_mass > 0:
        x, y = x * body.inverse_mass, y * body.inverse_mass
        body.velocity[0] += x
        body.velocity[1] += y
        body.shape.x += x * ago
        body.shape.y += y * ago


cdef void resolve(
    Body* a, Body* b, Touch touch, bint rewind, const Setting* setting
) noexcept nogil:
    cdef double vx = b.velocity[0] - a.velocity[0], vy = b.velocity[1] - a.velocity[1]
    cdef double ago = 0, dt = setting.dt, mass = 1 / (a.inverse_mass + b.inverse_mass)
    cdef bint round = a.shape.radius > 0 and b.shape.radius > 0
    if rewind and round:
        ago = rewind_circles(a, b, vx, vy, dt, &touch)
    cdef double nx = touch.normal_x, ny = touch.normal_y
    cdef double closing = -(vx * nx + vy * ny), bounce, change, slide, grip, pull
    if closing > 0:
        if rewind and not round and 0 < touch.depth <= closing * dt * 1.000001:
            ago = touch.depth / closing
        bounce = max(a.restitution, b.restitution)
        if closing < 2 * dt * (fabs(setting.gravity[0]) + fabs(setting.gravity[1])):
            bounce = 0  # it is resting: that speed is only this tick's gravity
        change = (1 + bounce) * closing
        if bounce > 0 and ago > 0:
            # A tick's velocity is the true one at its middle. Use the one at the moment of
            # impact, or a ball would gain or lose height with each bounce.
            pull = (a.inverse_mass > 0) - (b.inverse_mass > 0)
            pull *= setting.gravity[0] * nx + setting.gravity[1] * ny
            change += (1 + bounce) * pull * (dt / 2 - ago)
        grip = sqrt(a.friction * b.friction) * change
        slide = min(max(vx * ny - vy * nx, -grip), grip)
        vx, vy = (nx * change - ny * slide) * mass, (ny * change + nx * slide) * mass
        push(a, -vx, -vy, ago)
        push(b, vx, vy, ago)
        touch.depth -= change * ago
    separate(a, b, &touch)


cdef inline void shove(Body* body, double x, double y) noexcept nogil:
    body.shape.x += x
    body.shape.y += y
    body.shoved_x += x
    body.shoved_y += y


cdef void separate(Body* a, Body* b, const Touch* touch) noexcept nogil:
    cdef double share = touch.depth / (a.inverse_mass + b.inverse_mass)
    if touch.depth > 0:
        shove(a, -touch.normal_x * share * a.inverse_mass, -touch.normal_y * share * a.inverse_mass)
        shove(b, touch.normal_x * share * b.inverse_mass, touch.normal_y * share * b.inverse_mass)
