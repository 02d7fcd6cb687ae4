"""A rigid body's mass and make-up, from its columns, and pushes on it."""

from libc.math cimport sqrt

from glengine._ext.collision.collider cimport inertia_of, is_solid, mass_of
from glengine._ext.core.trig cimport exp, sincos_degrees, to_degrees
from glengine._ext.ecs.columns cimport (
    ANGLE,
    ANGULAR_DAMPING,
    ANGULAR_VELOCITY,
    AT_BOUNDS,
    BODY,
    BODY_DEF,
    BUILT_IN_COUNT,
    CHARACTER,
    COLLISION_BITS,
    COLLISION_MASK,
    DAMPING,
    DEFAULT_EDGE,
    DYNAMIC,
    FIXED_ROTATION,
    FORCE,
    FRICTION,
    GRAVITY_SCALE,
    ONE_WAY,
    POSITION,
    RESTITUTION,
    SHAPE,
    SLOT,
    TORQUE,
    VELOCITY,
    Column,
    code,
    figure_in,
    flag,
    integer,
    mark_cell_changed,
    real,
    reals,
)
from glengine._ext.ecs.store cimport Handle, row_of
from glengine._ext.geometry.compound cimport Figure
from glengine._ext.vec2 cimport Pair, read_finite


cdef inline void damp(double rate, double dt, double* drag, double* pull) noexcept nogil:
    # From the exact solution of dv/dt = a - rate * v.
    drag[0], pull[0] = rate * dt, 1
    if rate * dt > 1e-6:
        drag[0] = 1 - exp(-rate * dt)
        pull[0] = drag[0] / (rate * dt)


cdef void load_build(
    const Column* columns, Py_ssize_t row, bint free, double dt, Build* out
) noexcept nogil:
    cdef const double* outline = reals(&columns[SHAPE], row)
    cdef const Figure* figure = figure_in(&columns[SHAPE], outline)
    out.half_width, out.half_height, out.radius = outline[0], outline[1], outline[2]
    out.figure = figure
    if figure == NULL:
        out.centre_x = out.centre_y = 0
        out.swing = sqrt(outline[0] * outline[0] + outline[1] * outline[1])
        out.core = (min(outline[0], outline[1]) + outline[2]) / 2
    else:
        out.centre_x, out.centre_y = figure.centre_x, figure.centre_y
        out.swing, out.core = figure.reach, figure.inner_radius / 2
    out.reach = out.swing + outline[2]
    out.inverse_mass = out.inverse_inertia = 0
    if free:
        out.inverse_mass = 1 / mass_of(columns, row)
        if not flag(&columns[FIXED_ROTATION], row):
            # Any more would overflow the solver's floats.
            out.inverse_inertia = min(1 / inertia_of(columns, row), out.inverse_mass * 1e12)
    else:  # it turns about its position
        out.swing += sqrt(out.centre_x * out.centre_x + out.centre_y * out.centre_y)
        out.centre_x = out.centre_y = 0
    out.friction, out.restitution = real(&columns[FRICTION], row), real(&columns[RESTITUTION], row)
    out.gravity_scale = real(&columns[GRAVITY_SCALE], row)
    damp(real(&columns[DAMPING], row), dt, &out.drag, &out.pull)
    damp(real(&columns[ANGULAR_DAMPING], row), dt, &out.angular_drag, &out.angular_pull)
    out.bits = integer(&columns[COLLISION_BITS], row)[0]
    out.mask = integer(&columns[COLLISION_MASK], row)[0]
    out.kind = code(&columns[BODY], row)
    out.solid = is_solid(columns, row) and out.reach > 0
    out.one_way = out.kind != DYNAMIC and flag(&columns[ONE_WAY], row)
    out.walled = out.solid and code(&columns[AT_BOUNDS], row) == DEFAULT_EDGE


cdef bint is_uniform(const Column* columns) noexcept nogil:
    cdef int index
    for index in range(BUILT_IN_COUNT):
        if columns[index].step and columns[index].flags & BODY_DEF:
            return False
    return True


cdef inline void add_to(
    Column* columns, int index, Py_ssize_t row, int axis, double amount
) noexcept nogil:
    cdef Column* column = &columns[index]
    cdef double* number = reals(column, row) + axis
    number[0] = min(max(number[0] + amount, column.low), column.high)
    mark_cell_changed(column, code(&columns[SLOT], row))


cdef void push_row(
    Column* columns, Py_ssize_t row, bint at_once, double x, double y, const double* point
) noexcept nogil:
    cdef const double* position = reals(&columns[POSITION], row)
    cdef double sine, cosine, turn = 0
    cdef Build build
    load_build(columns, row, True, 0, &build)
    if point != NULL:
        sincos_degrees(real(&columns[ANGLE], row), &sine, &cosine)
        turn = (
            (point[0] - position[0] - (build.centre_x * cosine - build.centre_y * sine)) * y
            - (point[1] - position[1] - (build.centre_x * sine + build.centre_y * cosine)) * x
        )
    if at_once:
        x, y = x * build.inverse_mass, y * build.inverse_mass
        turn = to_degrees(turn * build.inverse_inertia)
    add_to(columns, VELOCITY if at_once else FORCE, row, 0, x)
    add_to(columns, VELOCITY if at_once else FORCE, row, 1, y)
    if point != NULL and build.kind == DYNAMIC:
        add_to(columns, ANGULAR_VELOCITY if at_once else TORQUE, row, 0, turn)


def push(Handle entity not None, amount, point, bint at_once):
    """Apply an impulse, or else a force, at a point of the world or None for the centre of mass."""
    cdef Pair push = read_finite(amount, "impulse" if at_once else "force"), at
    if point is not None:
        at = read_finite(point, "at")
    cdef Py_ssize_t row = row_of(entity)
    cdef Column* columns = entity.table.columns
    cdef int kind = code(&columns[BODY], row)
    if kind != DYNAMIC and not (at_once and kind == CHARACTER):
        name = type(entity).__name__
        raise ValueError(f'only a dynamic body can be pushed: give this {name} body = "dynamic"')
    entity.table.spread(VELOCITY if at_once else FORCE)
    if point is not None:
        entity.table.spread(ANGULAR_VELOCITY if at_once else TORQUE)
    push_row(columns, row, at_once, push.x, push.y, NULL if point is None else &at.x)
