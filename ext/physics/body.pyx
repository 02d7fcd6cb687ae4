"""A rigid body's mass and material, from its columns, and the forces and impulses on it."""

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
    DEFAULT_AT_BOUNDS,
    DYNAMIC,
    FIXED_ROTATION,
    FORCE,
    FRICTION,
    GRAVITY_SCALE,
    ONE_WAY,
    POSITION,
    RESTITUTION,
    ROLLING_RESISTANCE,
    SHAPE,
    SLOT,
    SURFACE_VELOCITY,
    TORQUE,
    VELOCITY,
    Column,
    code,
    compound_in,
    flag,
    integer,
    mark_cell_changed,
    real,
    reals,
)
from glengine._ext.ecs.store cimport Handle, row_of
from glengine._ext.geometry.compound cimport Compound
from glengine._ext.vec2 cimport Pair, read_finite


cdef inline void damp(
    double rate, double dt, double* damping_loss, double* accel_scale
) noexcept nogil:
    # From the exact solution of dv/dt = a - rate * v.
    damping_loss[0], accel_scale[0] = rate * dt, 1
    if rate * dt > 1e-6:
        damping_loss[0] = 1 - exp(-rate * dt)
        accel_scale[0] = damping_loss[0] / (rate * dt)


cdef void load_props(
    const Column* columns, Py_ssize_t row, bint free, double dt, BodyProps* out
) noexcept nogil:
    cdef const double* outline = reals(&columns[SHAPE], row)
    cdef const Compound* compound = compound_in(&columns[SHAPE], outline)
    cdef const double* surface = reals(&columns[SURFACE_VELOCITY], row)
    out.half_width, out.half_height, out.radius = outline[0], outline[1], outline[2]
    out.compound = compound
    if compound == NULL:
        out.centre_x = out.centre_y = 0
        out.turn_radius = sqrt(outline[0] * outline[0] + outline[1] * outline[1])
        out.core_radius = (min(outline[0], outline[1]) + outline[2]) / 2
    else:
        out.centre_x, out.centre_y = compound.centre_x, compound.centre_y
        out.turn_radius, out.core_radius = compound.max_extent, compound.inner_radius / 2
    out.max_extent = out.turn_radius + outline[2]
    out.inverse_mass = out.inverse_inertia = 0
    if free:
        out.inverse_mass = 1 / mass_of(columns, row)
        if not flag(&columns[FIXED_ROTATION], row):
            # Any more would overflow the solver's floats.
            out.inverse_inertia = min(1 / inertia_of(columns, row), out.inverse_mass * 1e12)
    else:  # it turns about its position
        out.turn_radius += sqrt(out.centre_x * out.centre_x + out.centre_y * out.centre_y)
        out.centre_x = out.centre_y = 0
    out.friction, out.restitution = real(&columns[FRICTION], row), real(&columns[RESTITUTION], row)
    out.rolling_resistance = real(&columns[ROLLING_RESISTANCE], row)
    out.is_belt = surface[0] != 0 or surface[1] != 0
    out.gravity_scale = real(&columns[GRAVITY_SCALE], row)
    damp(real(&columns[DAMPING], row), dt, &out.damping_loss, &out.accel_scale)
    damp(
        real(&columns[ANGULAR_DAMPING], row), dt, &out.angular_damping_loss,
        &out.angular_accel_scale,
    )
    out.bits = integer(&columns[COLLISION_BITS], row)[0]
    out.mask = integer(&columns[COLLISION_MASK], row)[0]
    out.kind = code(&columns[BODY], row)
    out.solid = is_solid(columns, row) and out.max_extent > 0
    out.one_way = out.kind != DYNAMIC and flag(&columns[ONE_WAY], row)
    out.bounded = out.solid and code(&columns[AT_BOUNDS], row) == DEFAULT_AT_BOUNDS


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
    Column* columns, Py_ssize_t row, bint is_impulse, double x, double y, const double* point
) noexcept nogil:
    cdef const double* position = reals(&columns[POSITION], row)
    cdef double sine, cosine, turn = 0
    cdef BodyProps props
    load_props(columns, row, True, 0, &props)
    if point != NULL:
        sincos_degrees(real(&columns[ANGLE], row), &sine, &cosine)
        turn = (
            (point[0] - position[0] - (props.centre_x * cosine - props.centre_y * sine)) * y
            - (point[1] - position[1] - (props.centre_x * sine + props.centre_y * cosine)) * x
        )
    if is_impulse:
        x, y = x * props.inverse_mass, y * props.inverse_mass
        turn = to_degrees(turn * props.inverse_inertia)
    add_to(columns, VELOCITY if is_impulse else FORCE, row, 0, x)
    add_to(columns, VELOCITY if is_impulse else FORCE, row, 1, y)
    if point != NULL and props.kind == DYNAMIC:
        add_to(columns, ANGULAR_VELOCITY if is_impulse else TORQUE, row, 0, turn)


def push(Handle entity not None, amount, point, bint is_impulse):
    """Apply an impulse, or else a force, at a point of the world or None for the centre of mass."""
    cdef Pair push = read_finite(amount, "impulse" if is_impulse else "force"), at
    if point is not None:
        at = read_finite(point, "at")
    cdef Py_ssize_t row = row_of(entity)
    cdef Column* columns = entity.table.columns
    cdef int kind = code(&columns[BODY], row)
    if kind != DYNAMIC and not (is_impulse and kind == CHARACTER):
        name = type(entity).__name__
        raise ValueError(f'only a dynamic body can be pushed: give this {name} body = "dynamic"')
    entity.table.spread(VELOCITY if is_impulse else FORCE)
    if point is not None:
        entity.table.spread(ANGULAR_VELOCITY if is_impulse else TORQUE)
    push_row(columns, row, is_impulse, push.x, push.y, NULL if point is None else &at.x)
