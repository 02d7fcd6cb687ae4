"""Platforms: whatever is solid and moves carries what rests on it, and pushes what it meets.

The solver knows only of velocities. A platform that is put somewhere has none, so these passes
move its riders for it. They change positions and never a velocity, so nothing is launched.
Characters are outside the solver, and are moved here by every kind of platform.
"""

cimport cython
from libc.math cimport fabs, sqrt
from libc.stdint cimport int64_t

from glengine._ext.collision.collider cimport (
    Collider,
    Touch,
    load_collider,
    may_collide,
    world_aabb,
)
from glengine._ext.collision.proxies cimport id_at
from glengine._ext.collision.spatial_index cimport SpatialIndex
from glengine._ext.core.trig cimport to_degrees
from glengine._ext.ecs.columns cimport (
    ANGULAR_VELOCITY,
    BODY,
    CHARACTER,
    CRUSH,
    DEAD,
    FLOOR,
    ONE_WAY,
    PARENT,
    POSITION,
    SLOT,
    VELOCITY,
    Value,
    always_zero,
    code,
    flag,
    integer,
    reals,
)
from glengine._ext.ecs.store cimport check_thread, is_live
from glengine._ext.ecs.table cimport Table
from glengine._ext.geometry.convex cimport AABB, aabbs_overlap, inflated
from glengine._ext.physics.burial cimport dig_out
from glengine._ext.physics.carrying cimport Carrier
from glengine._ext.physics.character_fields cimport CRUSHED, FREE, SQUEEZED, CharacterFields
from glengine._ext.physics.character_move cimport max_depenetration
from glengine._ext.physics.narrow_phase cimport BuriedBody
from glengine._ext.physics.platform_tracker cimport Platform, PlatformTracker, translation
from glengine._ext.physics.pusher cimport (
    BLOCKED,
    BODIES,
    CARRIED,
    CHARACTERS,
    MOVABLE,
    SOLIDS,
    Movable,
    Pusher,
    row_of_id,
)
from glengine._ext.physics.shape_cast cimport CastHit, Neighbour, ShapeCaster
from glengine._ext.physics.solver cimport Solver
from glengine._ext.physics.yielding cimport Yielding
from glengine._ext.vec2 cimport Pair

cdef double CRUSH_DEPTH = 2  # pixels

cdef enum:
    PUSH_ATTEMPTS = 3


cdef int crush(Platforms self, const Movable* character) except -1:
    if integer(&character.columns[CRUSH], character.row)[0] != CRUSHED:
        self.pusher.set_crush(character, CRUSHED)
        self.crushed.append(character.id)
    return 0


cdef Pair push_from(Pusher pusher, const Movable* movable, const Platform* platform) except *:
    # Seen from the platform, it has come from where the platform's move would have put it. It is
    # slid along that way, and the push is how far short of its place that leaves it.
    cdef const double* at = reals(&movable.columns[POSITION], movable.row)
    cdef ShapeCaster caster = pusher.caster
    cdef Neighbour room
    if not pusher.load_on(movable, movable.start, platform, &room):
        return Pair(0, 0)
    cdef double x = at[0] - caster.shape.x, y = at[1] - caster.shape.y
    if fabs(x) + fabs(y) < 1e-6 or not caster.slide(x, y):
        return Pair(0, 0)
    return Pair(caster.shape.x - at[0], caster.shape.y - at[1])


cdef int shove(Platforms self, Movable* movable, const Platform* platform) except -1:
    cdef double length = 0
    cdef Pair push
    cdef int attempt
    for attempt in range(PUSH_ATTEMPTS + 1):
        push = push_from(self.pusher, movable, platform)
        length = sqrt(push.x * push.x + push.y * push.y)
        if length < 1e-6 or attempt == PUSH_ATTEMPTS:
            break
        if self.pusher.push(movable, push, platform, SOLIDS, 0) < length / 100:
            break
    if length < 0.01 or not movable.is_character:
        return 0
    self.pusher.squeeze(movable)
    cdef Collider shape
    load_collider(movable.columns, movable.row, &shape)
    cdef AABB box = world_aabb(&shape)
    # A platform may have passed right through it, and left no overlap to tell by.
    if length > fabs(push.x / length) * (box.right - box.left) + fabs(push.y / length) * (
        box.bottom - box.top
    ) and platform.id and not flag(&platform.columns[ONE_WAY], platform.row):
        crush(self, movable)
    return 0


cdef int shove_all(Platforms self, const Platform* platform, int kinds) except -1:
    cdef Pusher pusher = self.pusher
    cdef int i, first = pusher.find(
        inflated(pusher.swept_bounds(platform), pusher.drift), kinds, platform.columns, platform.row
    )
    cdef Movable* movable
    for i in range(first, pusher.found_count):
        movable = pusher.movable(pusher.found[i].columns, pusher.found[i].row)
        if not (
            (movable.ride == CARRIED and movable.support == platform.id and platform.id)
            or pusher.is_ancestor(movable, platform) or pusher.budget < 0
        ):
            shove(self, movable, platform)
    pusher.found_count = first
    return 0


cdef Platform support_of(Platforms self, const Movable* rider) noexcept:
    # With no motion.
    cdef Neighbour other
    if rider.support and is_live(self.store, rider.support):
        other = row_of_id(self.store, rider.support)
        return Platform(other.columns, other.row, 0, rider.support, translation(0, 0))
    return rider.platform[0] if rider.platform != NULL else Platform(
        rider.columns, rider.row, 0, rider.id, translation(0, 0)
    )


cdef int stop_stacks(Platforms self) except -1:
    # A rider that a ceiling has stopped is in the way of the one under it. If that is a character,
    # it goes back, and so on down to the platform.
    cdef Movable* support
    cdef Movable* rider
    cdef Platform below
    cdef const double* at
    cdef Pair push
    cdef int i
    for i in range(self.carrier.carried - 1, -1, -1):
        rider = self.carrier.riders[i].movable
        support = self.pusher.known(rider.support) if rider.ride == BLOCKED else NULL
        if support == NULL or not support.ride or self.pusher.budget < 0:
            continue
        below = Platform(support.columns, support.row, support.table, support.id, support.motion)
        shove(self, rider, &below)
        push = push_from(self.pusher, rider, &below)
        if not (support.is_character and rider.is_character) or fabs(push.x) + fabs(push.y) < 1e-6:
            continue
        below = support_of(self, support)
        self.pusher.push(support, Pair(-push.x, -push.y), &below, SOLIDS, 0)
        at, support.ride = reals(&support.columns[POSITION], support.row), BLOCKED
        support.motion = translation(at[0] - support.start.x, at[1] - support.start.y)
        support.pushed = Pair(0, 0)
        self.carrier.set_foot(rider)
    return 0


cdef inline int kinds_moved_by(const Platform* platform, bint after_motion) noexcept:
    # The solver has dealt with bodies for what moves by its own velocity.
    if after_motion and not integer(&platform.columns[PARENT], platform.row)[0]:
        return CHARACTERS
    return MOVABLE


cdef int move_riders(Platforms self, bint after_motion) except -1:
    cdef Pusher pusher = self.pusher
    cdef const Platform* platform
    cdef int i, kinds
    for i in range(self.tracker.count):
        platform = &self.tracker.platforms[i]
        kinds = kinds_moved_by(platform, after_motion)
        if kinds & BODIES and kinds & pusher.kinds:
            self.carrier.add_riders_of(platform, kinds)
    if after_motion:
        self.carrier.add_left_behind()
    self.carrier.carry()
    stop_stacks(self)
    for i in range(self.tracker.count):
        kinds = kinds_moved_by(&self.tracker.platforms[i], after_motion) & pusher.kinds
        if kinds:
            shove_all(self, &self.tracker.platforms[i], kinds)
    self.carrier.add_riders_of_pushed()
    return self.carrier.carry()


cdef int part_teleported(Platforms self) except -1:
    # A character leaves its floor if either of them has jumped.
    cdef Py_ssize_t row
    cdef Table table
    cdef Value none
    none.words[0] = 0
    self.fields.update()
    for table in self.fields.tables:
        for row in range(0 if always_zero(&table.columns[FLOOR]) else table.count):
            if code(&table.columns[SLOT], row) != DEAD and (
                self.tracker.has_jumped(integer(&table.columns[FLOOR], row)[0])
                or self.tracker.has_jumped(id_at(self.store, table.columns, row))
            ):
                table.write(FLOOR, row, &none)
    return 0


cdef int shove_buried(Platforms self, Movable* body) except -1:
    # The solver has held it still, so a platform that has a velocity has left it behind.
    cdef const Platform* platform
    cdef AABB box, near
    cdef int i
    self.pusher.load(body)
    box = world_aabb(&self.pusher.caster.shape)
    self.pusher.budget -= self.tracker.count // 4
    for i in range(self.tracker.count if self.pusher.budget >= 0 else 0):
        platform = &self.tracker.platforms[i]
        near = self.pusher.swept_bounds(platform)
        if kinds_moved_by(platform, True) == CHARACTERS and aabbs_overlap(&box, &near) and (
            may_collide(body.columns, body.row, platform.columns, platform.row)
        ):
            shove(self, body, platform)
    return 0


cdef int dig_out_bodies(Platforms self) except -1:
    # If there are too many for one tick, they take turns.
    cdef int i, count = self.solver.narrow.buried_count
    cdef const BuriedBody* buried
    cdef Movable* body
    cdef Pair direction
    cdef Neighbour row
    self.solver.narrow.buried_count = 0
    for i in range(count):
        buried = &self.solver.narrow.buried[(i + 97ULL * self.solver.body_set.salt) % count]
        row = row_of_id(self.store, buried.id)
        body = self.pusher.movable(row.columns, row.row)
        shove_buried(self, body)
        if (
            dig_out(self.pusher, self.tracker, body, buried.is_jointed, &direction)
            or self.pusher.budget < 0
        ):
            self.pusher.set_pair(body, VELOCITY, buried.vx, buried.vy)
            self.pusher.set_pair(body, ANGULAR_VELOCITY, to_degrees(buried.spin), 0)
            self.pusher.keep_awake(body)
    return 0


cdef int part_characters(Pusher pusher, Movable* one, Movable* other, Touch touch) except -1:
    # In a crowd neither can step out, so they push.
    cdef double left = min(touch.depth, max_depenetration() / 2)
    left -= pusher.push(one, Pair(touch.normal_x * left, touch.normal_y * left), NULL, SOLIDS, 0)
    pusher.push(other, Pair(-touch.normal_x * left, -touch.normal_y * left), NULL, SOLIDS, 0)
    return 0


cdef int free_character(Platforms self, const Overlapped* stuck) except -1:
    cdef Pusher pusher = self.pusher
    cdef Movable* character = pusher.movable(stuck.columns, stuck.row)
    cdef int first = pusher.load_near(character, Pair(0, 0), 0, SOLIDS)
    cdef CastHit hit
    cdef bint overlaps = pusher.caster.deepest_overlap(&hit) and not hit.one_way
    cdef double fixed_depth = pusher.caster.fixed_depth, depth = hit.touch.depth if overlaps else 0
    cdef Pair way
    cdef Neighbour other
    pusher.found_count = first
    if overlaps and stuck.blocked and hit.user_index >= 0:
        other = pusher.found[first + hit.user_index]
        if code(&other.columns[BODY], other.row) == CHARACTER:
            part_characters(pusher, character, pusher.movable(other.columns, other.row), hit.touch)
    cdef int64_t state = integer(&stuck.columns[CRUSH], stuck.row)[0]
    if state == SQUEEZED and max(depth, fixed_depth) > CRUSH_DEPTH:
        crush(self, character)
    if not (stuck.buried or fixed_depth > CRUSH_DEPTH):
        if state == FREE and stuck.blocked and overlaps and fixed_depth == depth:
            way = Pair(hit.touch.normal_x * depth, hit.touch.normal_y * depth)
            pusher.push(character, way, NULL, SOLIDS, 0)  # with whatever stands on it
        return 0
    if not dig_out(pusher, self.tracker, character, False, &way):
        return 0
    cdef const double* velocity = reals(&stuck.columns[VELOCITY], stuck.row)
    cdef double back = min(velocity[0] * way.x + velocity[1] * way.y, 0)
    return pusher.set_pair(
        character, VELOCITY, velocity[0] - way.x * back, velocity[1] - way.y * back
    )


@cython.final
cdef class Platforms:
    """The caller holds the store. `character` is the class that characters derive from."""

    def __cinit__(self, Solver solver not None, SpatialIndex index not None, character):
        self.store, self.solver, self.crushed = solver.store, solver, []
        self.fields = CharacterFields(self.store, character)
        self.tracker = PlatformTracker(self.store, solver.environment)
        self.pusher = Pusher(index, solver.environment, solver.body_set, self.fields)
        self.carrier = Carrier(self.pusher, self.tracker, solver.joints)
        self.yielding = Yielding(self.pusher)

    def before_solver(self):
        """Move things for the platforms that were put somewhere since the last tick."""
        check_thread(self.store)
        self.carrier.count = self.carrier.searched = 0
        self.tracker.look(True)
        self.pusher.caster.moved_layers = self.tracker.moved_layers
        if self.tracker.jumps:
            part_teleported(self)
        if self.tracker.count:
            self.pusher.begin()
            move_riders(self, False)
        self.fields.update()
        if self.fields.tables:
            self.yielding.give_way()

    def after_motion(self):
        """Move things for the platforms that a velocity or a parent has moved since then."""
        check_thread(self.store)
        if self.yielding.count:
            self.yielding.restore_speeds()
        self.tracker.look(False)
        if self.tracker.count or self.carrier.has_left_behind():
            self.pusher.begin()
            move_riders(self, True)
        if self.solver.narrow.buried_count:
            self.pusher.begin()
            dig_out_bodies(self)

    cdef int after_characters(
        self, const Platform* walkers, int walker_count, const Overlapped* stuck, int stuck_count
    ) except -1:
        cdef int i
        if not (walker_count or stuck_count):
            return 0
        self.pusher.begin()
        for i in range(walker_count):
            self.carrier.add_riders_of(&walkers[i], BODIES)
        self.carrier.carry()
        for i in range(stuck_count):
            if self.pusher.budget >= 0:
                free_character(self, &stuck[(i + 97ULL * self.solver.body_set.salt) % stuck_count])
        return 0
