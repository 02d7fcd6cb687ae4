"""Characters that give way to dynamic bodies.

To the solver a character is a wall. So it is moved beforehand, by as much as it is going to be
pushed: if it is `pushed_by_bodies`, and if a kinematic body is driving other bodies into it.
"""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport uint64_t

from glengine._ext.collision.collider cimport is_solid, mass_of
from glengine._ext.collision.proxies cimport id_at
from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.trig cimport sincos_degrees
from glengine._ext.ecs.columns cimport (
    ANGULAR_VELOCITY,
    BODY,
    CHARACTER,
    DEAD,
    DYNAMIC,
    FLOOR,
    GRAVITY_SCALE,
    KINEMATIC,
    POSITION,
    PUSHED_BY_BODIES,
    RESTITUTION,
    SLOT,
    VELOCITY,
    Column,
    always_zero,
    code,
    flag,
    integer,
    may_be,
    real,
    reals,
)
from glengine._ext.ecs.table cimport Table
from glengine._ext.geometry.convex cimport translated
from glengine._ext.physics.platform_tracker cimport Motion, Platform, displacement_at, translation
from glengine._ext.physics.pusher cimport BODIES, SOLIDS, Movable, Pusher, row_of_id
from glengine._ext.physics.shape_cast cimport CastHit, Neighbour, ShapeCaster
from glengine._ext.vec2 cimport Pair

cdef double MAX_BODY_MOVE = 64  # pixels in a tick; a faster body may not push until the next


cdef inline bint is_kind(Table table, Py_ssize_t row, unsigned body) noexcept:
    return (
        code(&table.columns[BODY], row) == body and code(&table.columns[SLOT], row) != DEAD
        and is_solid(table.columns, row)
    )


cdef int yield_to(Yielding self, Movable* character, Movable* body) except -1:
    # The two go on together, as after an impact with no bounce. The character only moves, and
    # keeps the velocity that the game gave it.
    cdef Pusher pusher = self.pusher
    cdef ShapeCaster caster = pusher.caster
    cdef double dt = caster.env.dt, scale = real(&body.columns[GRAVITY_SCALE], body.row) * dt
    cdef const double* velocity = reals(&body.columns[VELOCITY], body.row)
    cdef double x = velocity[0] + caster.env.gravity[0] * scale
    cdef double y = velocity[1] + caster.env.gravity[1] * scale
    cdef Neighbour room = Neighbour(body.columns, body.row, False, False)
    cdef CastHit hit
    pusher.load(character)
    caster.neighbours, caster.neighbour_count = &room, 1
    caster.stop_layer = caster.bounded = 0
    if not caster.first_hit(-x * dt, -y * dt, &hit):
        return 0
    cdef Pair way = Pair(hit.touch.normal_x, hit.touch.normal_y)
    cdef double closing = x * way.x + y * way.y, mass = mass_of(body.columns, body.row)
    cdef double share = mass / (mass + mass_of(character.columns, character.row))
    cdef double wanted = closing * share * (1 - hit.time) * dt
    cdef int first = pusher.load_near(character, Pair(0, 0), wanted, SOLIDS)
    cdef Pair start = Pair(caster.shape.x, caster.shape.y)
    caster.slide(way.x * wanted, way.y * wanted)
    pusher.found_count = first
    pusher.place(character, caster.shape.x, caster.shape.y)
    cdef double given = (caster.shape.x - start.x) * way.x + (caster.shape.y - start.y) * way.y
    if given < 1e-3 or real(&body.columns[RESTITUTION], body.row) > 0 or (
        real(&character.columns[RESTITUTION], character.row) > 0
    ):
        return 0  # the solver stops it or bounces it
    self.followers = <Follower*>self.memory.reserve((self.count + 1) * sizeof(Follower))
    self.followers[self.count] = Follower(body.id, way, closing * share * given / wanted)
    self.count += 1
    return 0


cdef int yield_if_pushable(Yielding self, Table table) except -1:
    cdef Pusher pusher = self.pusher
    cdef Movable* character
    cdef Neighbour other
    cdef Py_ssize_t row
    cdef uint64_t floor
    cdef int i, first
    pusher.begin()
    for row in range(table.count):
        if not (flag(&table.columns[PUSHED_BY_BODIES], row) and is_kind(table, row, CHARACTER)):
            continue
        character = pusher.movable(table.columns, row)
        floor = integer(&table.columns[FLOOR], row)[0]
        first = pusher.load_near(character, Pair(0, 0), MAX_BODY_MOVE, BODIES)
        for i in range(first, pusher.found_count):
            other = pusher.found[i]
            if id_at(pusher.store, other.columns, other.row) != floor:
                yield_to(self, character, pusher.movable(other.columns, other.row))
        pusher.found_count = first
        if pusher.budget < 0:
            break
    return 0


cdef bint is_any_near_a_body(Pusher pusher) except -1:
    cdef Py_ssize_t row
    cdef Table table
    cdef int first, count
    for table in pusher.fields.tables:
        for row in range(table.count):
            if is_kind(table, row, CHARACTER):
                first = pusher.load_near(
                    pusher.movable(table.columns, row), Pair(0, 0), MAX_BODY_MOVE, BODIES
                )
                count, pusher.found_count = pusher.found_count - first, first
                if count:
                    return True
    return False


cdef int rehearse(Pusher pusher, const Platform* platform, int first) except -1:
    # Pushes the bodies in `found` as the platform is about to. It has yet to move.
    cdef Platform still = platform[0]
    cdef ShapeCaster caster = pusher.caster
    cdef Neighbour room
    cdef Movable* body
    cdef Pair at, move
    cdef int i
    still.motion = translation(0, 0)
    for i in range(first, pusher.found_count):
        body = pusher.movable(pusher.found[i].columns, pusher.found[i].row)
        at = Pair(body.start.x + body.pushed.x, body.start.y + body.pushed.y)
        move = displacement_at(&platform.motion, body.start.x, body.start.y)
        if pusher.budget >= 0 and pusher.load_on(body, body.start, &still, &room) and caster.slide(
            body.pushed.x - move.x, body.pushed.y - move.y
        ):
            move = Pair(caster.shape.x + move.x - at.x, caster.shape.y + move.y - at.y)
            pusher.push(body, move, platform, SOLIDS, 0)
    return 0


cdef bint coming_move(Pusher pusher, Table table, Py_ssize_t row, Platform* out) noexcept:
    cdef const Column* columns = table.columns
    cdef const double* velocity = reals(&columns[VELOCITY], row)
    cdef const double* at = reals(&columns[POSITION], row)
    cdef double dt = pusher.environment.env.dt, turn = real(&columns[ANGULAR_VELOCITY], row) * dt
    if not ((velocity[0] or velocity[1] or turn) and is_kind(table, row, KINEMATIC)):
        return False
    out[0] = Platform(
        table.columns, row, table.number, id_at(pusher.store, columns, row),
        Motion(Pair(at[0], at[1]), Pair(velocity[0] * dt, velocity[1] * dt), turn, 1, 0),
    )
    if turn:
        sincos_degrees(turn, &out.motion.sine, &out.motion.cosine)
    return fabs(turn) < 180


cdef int yield_to_driven(Pusher pusher) except -1:
    cdef bint has_begun = False, is_needed = False
    cdef Platform platform
    cdef Movable* movable
    cdef Py_ssize_t row
    cdef Table table
    cdef int i, first
    for table in pusher.store.tables:
        for row in range(table.count if may_be(&table.columns[BODY], KINEMATIC) else 0):
            if not coming_move(pusher, table, row, &platform):
                continue
            if not has_begun:
                pusher.begin()
                has_begun = pusher.rehearsing = True
            first = pusher.find(
                translated(
                    pusher.swept_bounds(&platform), platform.motion.shift.x, platform.motion.shift.y
                ),
                BODIES, table.columns, row,
            )
            if pusher.found_count > first and not is_needed:
                is_needed = is_any_near_a_body(pusher)
                if not is_needed:
                    return 0
            rehearse(pusher, &platform, first)
            pusher.found_count = first
    for i in range(pusher.count if has_begun else 0):
        movable = &pusher.movables[i]
        if not movable.is_character:
            pusher.place(movable, movable.start.x, movable.start.y)
    return 0


@cython.final
cdef class Yielding:
    def __cinit__(self, Pusher pusher not None):
        self.pusher, self.memory = pusher, Scratch()

    cdef int give_way(self) except -1:
        cdef bint has_bodies = False
        cdef Table table
        self.count = 0
        for table in self.pusher.store.tables:
            has_bodies |= table.count and may_be(&table.columns[BODY], DYNAMIC)
        if not has_bodies:
            return 0
        yield_to_driven(self.pusher)
        for table in self.pusher.fields.tables:
            if not always_zero(&table.columns[PUSHED_BY_BODIES]):
                yield_if_pushable(self, table)
        return 0

    cdef int restore_speeds(self) except -1:
        cdef int i, count = self.count
        cdef const double* velocity
        cdef Follower follower
        cdef Neighbour row
        cdef double lost
        self.count = 0
        self.pusher.begin()
        for i in range(count):
            follower = self.followers[i]
            row = row_of_id(self.pusher.store, follower.id)
            velocity = reals(&row.columns[VELOCITY], row.row)
            lost = follower.speed - (velocity[0] * follower.way.x + velocity[1] * follower.way.y)
            self.pusher.set_pair(
                self.pusher.movable(row.columns, row.row), VELOCITY,
                velocity[0] + follower.way.x * lost, velocity[1] + follower.way.y * lost,
            )
        return 0
