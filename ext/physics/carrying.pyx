"""Riders: what rests on something that has moved is moved with it, up through a stack.

A character remembers where on its floor it stood. A dynamic body is found by a short cast
downwards. Riders that move alike do not stop each other, so a heap keeps its shape.
"""

cimport cython
from libc.math cimport fabs, sqrt
from libc.stdint cimport uint32_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memset

from glengine._ext.collision.collider cimport Collider, load_collider
from glengine._ext.collision.proxies cimport id_at
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.columns cimport (
    ANGLE,
    BODY,
    CHARACTER,
    DEAD,
    DYNAMIC,
    FIXED_ROTATION,
    FLOOR,
    FRICTION,
    GRAVITY_SCALE,
    POSITION,
    SLOT,
    SURFACE_VELOCITY,
    VELOCITY,
    Column,
    Value,
    always_zero,
    code,
    flag,
    integer,
    real,
    reals,
)
from glengine._ext.ecs.store cimport Store, is_live
from glengine._ext.ecs.table cimport Table
from glengine._ext.geometry.convex cimport inflated
from glengine._ext.physics.character_fields cimport (
    FLOOR_NORMAL,
    FOOT,
    FOOT_ON_FLOOR,
    ON_FLOOR,
    field_column,
    field_index,
)
from glengine._ext.physics.joint_set cimport JointHandle, Joints, is_joint_alive
from glengine._ext.physics.platform_tracker cimport (
    Motion,
    Platform,
    PlatformTracker,
    displacement_at,
    looks_since_move,
    translation,
)
from glengine._ext.physics.pusher cimport (
    BLOCKED,
    CARRIED,
    FIXED,
    MOVABLE,
    NO_RIDER,
    SOLIDS,
    WAITING,
    Movable,
    Pusher,
    is_movable,
    row_of_id,
)
from glengine._ext.physics.shape_cast cimport CastHit, Neighbour, ShapeCaster
from glengine._ext.vec2 cimport Pair, clamp_to_world

cdef double REST_GAP = 0.5  # pixels above a thing at which a body still rests on it
cdef double MIN_SUPPORT = 0.1  # how much a surface must face up to hold anything

cdef enum:
    MAX_FLOORS = 64  # characters under a character that are counted


cdef inline uint64_t floor_of(Store store, const Column* columns, Py_ssize_t row) noexcept:
    # The entity that a character stands on, or 0.
    cdef uint64_t floor = integer(&columns[FLOOR], row)[0]
    return floor if floor and is_live(store, floor) else 0


cdef Pair foothold(Carrier self, Table table, Py_ssize_t row, Collider* floor) noexcept:
    # Where the spot that a character stood on is now.
    cdef Store store = self.pusher.store
    cdef const double* local = reals(field_column(self.pusher.fields, table, FOOT_ON_FLOOR), row)
    cdef Neighbour other = row_of_id(store, floor_of(store, table.columns, row))
    load_collider(other.columns, other.row, floor)
    return Pair(
        floor.x + (local[0] * floor.cosine - local[1] * floor.sine),
        floor.y + (local[0] * floor.sine + local[1] * floor.cosine),
    )


cdef Pair way_to_foothold(Carrier self, Table table, Py_ssize_t row) noexcept:
    cdef const double* foot = reals(field_column(self.pusher.fields, table, FOOT), row)
    cdef Collider floor
    cdef Pair spot = foothold(self, table, row, &floor)
    cdef Pair way = Pair(clamp_to_world(spot.x - foot[0]), clamp_to_world(spot.y - foot[1]))
    return way if fabs(way.x) + fabs(way.y) >= 1e-9 else Pair(0, 0)


cdef Pair belt_move(Carrier self, Table table, Py_ssize_t row) noexcept:
    # How far the surface under a character runs in a tick.
    cdef Store store = self.pusher.store
    cdef Neighbour other = row_of_id(store, floor_of(store, table.columns, row))
    cdef const double* speed = reals(&other.columns[SURFACE_VELOCITY], other.row)
    if speed[0] == 0 and speed[1] == 0:
        return Pair(0, 0)
    cdef const double* normal = reals(field_column(self.pusher.fields, table, FLOOR_NORMAL), row)
    cdef Collider floor
    load_collider(other.columns, other.row, &floor)
    cdef double along = self.pusher.environment.env.dt * (
        (speed[0] * floor.sine + speed[1] * floor.cosine) * normal[0]
        - (speed[0] * floor.cosine - speed[1] * floor.sine) * normal[1]
    )
    return Pair(clamp_to_world(-normal[1] * along), clamp_to_world(normal[0] * along))


cdef int find_left_behind(Carrier self, int floors) except -1:
    # Lists those on floors of those kinds. With no kinds, it returns whether there are any.
    cdef Store store = self.pusher.store
    cdef Movable* movable
    cdef Neighbour other
    cdef Py_ssize_t row
    cdef Pair way, belt
    cdef Table table
    cdef int level
    for table in self.pusher.fields.tables:
        for row in range(0 if always_zero(&table.columns[FLOOR]) else table.count):
            if not (
                floor_of(store, table.columns, row) and code(&table.columns[SLOT], row) != DEAD
                and code(&table.columns[BODY], row) == CHARACTER
            ):
                continue
            way, belt = way_to_foothold(self, table, row), belt_move(self, table, row)
            if way.x == 0 and way.y == 0 and belt.x == 0 and belt.y == 0:
                continue
            if not floors:
                return True
            movable = self.pusher.movable(table.columns, row)
            movable.belt = belt
            other = row_of_id(store, floor_of(store, table.columns, row))
            if movable.ride != NO_RIDER or (floors == FIXED and is_movable(other)):
                continue
            level = 0
            while level < MAX_FLOORS and floor_of(store, other.columns, other.row):
                other = row_of_id(store, floor_of(store, other.columns, other.row))
                level += 1
            add(
                self, movable, floor_of(store, table.columns, row), NULL, level,
                translation(way.x + belt.x, way.y + belt.y),
            )
    return False


cdef int add(
    Carrier self, Movable* movable, uint64_t support, const Platform* platform, int level,
    Motion motion,
) except -1:
    movable.ride, movable.support, movable.platform = WAITING, support, platform
    movable.level, movable.motion = level, motion
    self.riders = <Rider*>self.rider_memory.reserve((self.count + 1) * sizeof(Rider))
    cdef Pair at = movable.start, way = displacement_at(&motion, at.x, at.y)
    self.riders[self.count] = Rider(
        level, (at.x * way.x + at.y * way.y) / (fabs(way.x) + fabs(way.y) + 1e-300), movable
    )
    self.count += 1
    return 0


cdef int compare_links(const void* first, const void* second) noexcept nogil:
    cdef const Link* a = <const Link*>first
    cdef const Link* b = <const Link*>second
    if a.id != b.id:
        return 1 if a.id > b.id else -1
    return (a.other > b.other) - (a.other < b.other)


cdef int list_links(Carrier self) except -1:
    cdef JointHandle handle
    self.links = <Link*>self.link_memory.reserve(2 * len(self.joints.handles) * sizeof(Link))
    self.link_count, self.linked_at = 0, self.pusher.version
    for handle in self.joints.handles:
        if is_joint_alive(handle):
            self.links[self.link_count] = Link(handle.joint.first, handle.joint.second)
            self.links[self.link_count + 1] = Link(handle.joint.second, handle.joint.first)
            self.link_count += 2
    qsort(self.links, self.link_count, sizeof(Link), compare_links)
    return 0


cdef Py_ssize_t first_link(Carrier self, uint64_t identity) noexcept:
    cdef Py_ssize_t middle, low = 0, high = self.link_count
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if self.links[middle].id < identity else (low, middle)
    return low


cdef int add_jointed(Carrier self) except -1:
    # All that is joined to the last rider. If any of that is anchored, none of it rides.
    cdef int first = self.count - 1, i = first
    cdef const Movable* rider = self.riders[first].movable
    cdef bint anchored = False
    cdef uint64_t identity, linked
    cdef Neighbour other
    cdef Movable* movable
    cdef Py_ssize_t link
    if self.linked_at != self.pusher.version:
        list_links(self)
    while i < self.count:
        identity = self.riders[i].movable.id
        for link in range(first_link(self, identity), self.link_count):
            if self.links[link].id != identity:
                break
            linked, self.pusher.budget = self.links[link].other, self.pusher.budget - 1
            if linked:
                other = row_of_id(self.pusher.store, linked)
            if linked and code(&other.columns[BODY], other.row) == DYNAMIC:
                movable = self.pusher.movable(other.columns, other.row)
                if movable.ride == NO_RIDER:
                    add(self, movable, rider.support, rider.platform, rider.level, rider.motion)
            elif not linked or looks_since_move(self.tracker, <uint32_t>linked):
                anchored = True
        i += 1
    while anchored and self.count > first:
        self.count -= 1
        self.riders[self.count].movable.ride = BLOCKED
        self.riders[self.count].movable.motion = translation(0, 0)
    return 0


cdef inline bint cast_down(ShapeCaster caster, CastHit* hit) except -1:
    return caster.first_hit(-caster.up_x * REST_GAP, -caster.up_y * REST_GAP, hit) and (
        hit.touch.normal_x * caster.up_x + hit.touch.normal_y * caster.up_y > MIN_SUPPORT
    )


cdef inline double lever_of(ShapeCaster caster, const CastHit* hit) noexcept:
    # How far to one side of the shape a support is.
    return fabs(
        (hit.touch.x - caster.shape.x) * caster.up_y - (hit.touch.y - caster.shape.y) * caster.up_x
    )


cdef bint is_held_back(
    Carrier self, const Movable* body, const Platform* by, double lever
) except -1:
    # Whether it rests more squarely on something that stays.
    cdef Pusher pusher = self.pusher
    cdef int i, first = pusher.load_near(body, Pair(0, 0), REST_GAP, SOLIDS)
    cdef const Movable* other
    cdef uint64_t identity
    cdef CastHit hit
    if by.columns == NULL:
        pusher.caster.skipped_layer = by.row
    for i in range(first, pusher.found_count):
        identity = id_at(pusher.store, pusher.found[i].columns, pusher.found[i].row)
        other = pusher.known(identity)
        pusher.found[i].ignored = (
            identity == by.id or looks_since_move(self.tracker, <uint32_t>identity) == 0
            or (other != NULL and (other.ride == WAITING or other.pushes))
        )
    cdef bint held = cast_down(pusher.caster, &hit) and lever_of(pusher.caster, &hit) < lever - 0.01
    pusher.found_count = first
    return held


cdef bint rests_on(
    Carrier self, const Movable* movable, const Platform* by, CastHit* hit
) except -1:
    cdef Pusher pusher = self.pusher
    cdef const Column* columns = movable.columns
    cdef Table table = pusher.store.tables[movable.table]
    cdef bint on_tiles = False
    if movable.is_character:  # one that has just been put there is found as a body is
        if integer(&columns[FLOOR], movable.row)[0]:
            return <uint64_t>integer(&columns[FLOOR], movable.row)[0] == by.id
        on_tiles = flag(field_column(pusher.fields, table, ON_FLOOR), movable.row)
        if on_tiles and by.id:
            return False
    cdef const double* gravity = pusher.caster.env.gravity
    cdef const double* at = reals(&columns[POSITION], movable.row)
    cdef double fall = (
        (fabs(gravity[0]) + fabs(gravity[1])) * fabs(real(&columns[GRAVITY_SCALE], movable.row))
    )
    cdef Neighbour room
    if not (
        fall and pusher.load_on(movable, Pair(at[0], at[1]), by, &room)
        and cast_down(pusher.caster, hit)
    ):
        return False
    cdef const double* velocity = reals(&columns[VELOCITY], movable.row)
    cdef double speed = velocity[0] * hit.touch.normal_x + velocity[1] * hit.touch.normal_y
    if by.id and code(&by.columns[BODY], by.row) != CHARACTER:
        velocity = reals(&by.columns[VELOCITY], by.row)
        speed -= velocity[0] * hit.touch.normal_x + velocity[1] * hit.touch.normal_y
    if not on_tiles and fabs(speed) > 10 + 2 * fall * pusher.caster.env.dt:
        return False  # it is only bouncing off
    return not is_held_back(self, movable, by, lever_of(pusher.caster, hit))


cdef int add_riders(
    Carrier self, const Platform* by, int kinds, const Platform* platform, int level, Motion motion
) except -1:
    # Those of `by`, whose own motion is what it has made so far. `motion` is all that it will make.
    cdef Pusher pusher = self.pusher
    cdef int i, first = pusher.find(
        inflated(pusher.swept_bounds(by), REST_GAP), kinds, by.columns, by.row
    )
    cdef Movable* movable
    cdef double along
    cdef CastHit hit
    cdef Pair move
    for i in range(first, pusher.found_count):
        movable = pusher.movable(pusher.found[i].columns, pusher.found[i].row)
        if (
            movable.ride != NO_RIDER or (movable.pushes and not movable.is_character)
            or pusher.is_ancestor(movable, by) or pusher.budget < 0
            or not rests_on(self, movable, by, &hit)
        ):
            continue
        add(self, movable, by.id, platform, level, motion)
        if movable.is_character:
            continue
        if real(&movable.columns[FRICTION], movable.row) == 0 or (
            by.id and real(&by.columns[FRICTION], by.row) == 0
        ):
            move = displacement_at(&motion, hit.touch.x, hit.touch.y)
            along = move.x * hit.touch.normal_x + move.y * hit.touch.normal_y
            movable.motion = translation(hit.touch.normal_x * along, hit.touch.normal_y * along)
        if self.joints.handles:
            add_jointed(self)
    pusher.found_count = first
    return 0


cdef inline Platform as_platform(const Movable* movable) noexcept:
    return Platform(
        movable.columns, movable.row, movable.table, movable.id,
        translation(movable.pushed.x, movable.pushed.y),
    )


cdef int add_upper_riders(Carrier self) except -1:
    cdef Movable* rider
    cdef Platform by
    while self.searched < self.count and self.pusher.budget >= 0:
        rider = self.riders[self.searched].movable
        by, self.searched = as_platform(rider), self.searched + 1
        add_riders(self, &by, MOVABLE, rider.platform, rider.level + 1, rider.motion)
    return 0


cdef int compare_riders(const void* first, const void* second) noexcept nogil:
    # The lowest first, and then the foremost, which is the first to meet anything.
    cdef const Rider* a = <const Rider*>first
    cdef const Rider* b = <const Rider*>second
    if a.level != b.level:
        return a.level - b.level
    if a.lead != b.lead:
        return -1 if a.lead > b.lead else 1
    return -1 if a.movable < b.movable else a.movable > b.movable


cdef Pair move_for(Carrier self, Movable* rider) except *:
    cdef Pusher pusher = self.pusher
    cdef Table table = pusher.store.tables[rider.table]
    cdef const double* at = reals(&rider.columns[POSITION], rider.row)
    cdef const Movable* support = pusher.known(rider.support) if rider.support else NULL
    cdef Pair move
    if rider.is_character and floor_of(pusher.store, rider.columns, rider.row):
        move = way_to_foothold(self, table, rider.row)
        self.set_foot(rider)
        move, rider.belt = Pair(move.x + rider.belt.x, move.y + rider.belt.y), Pair(0, 0)
        rider.motion = translation(move.x, move.y)
    else:
        if support != NULL and support.ride == BLOCKED:
            rider.motion = support.motion
        move = displacement_at(&rider.motion, at[0], at[1])
    # What a push has done already need not be done again.
    cdef double square = rider.pushed.x * rider.pushed.x + rider.pushed.y * rider.pushed.y
    if square == 0:
        return move
    cdef double part = min(max((move.x * rider.pushed.x + move.y * rider.pushed.y) / square, 0), 1)
    return Pair(move.x - rider.pushed.x * part, move.y - rider.pushed.y * part)


cdef bint moves_alike(Carrier self, const Movable* rider, Neighbour other) noexcept:
    cdef uint64_t identity = id_at(self.pusher.store, other.columns, other.row)
    if identity == rider.support or (rider.platform != NULL and identity == rider.platform.id):
        return True
    cdef const Movable* movable = self.pusher.known(identity)
    if movable == NULL or movable.ride == NO_RIDER or movable.ride == BLOCKED:
        return False
    cdef Pair own = displacement_at(&rider.motion, rider.start.x, rider.start.y)
    cdef Pair its = displacement_at(&movable.motion, rider.start.x, rider.start.y)
    return fabs(own.x - its.x) + fabs(own.y - its.y) < 0.01 or (
        movable.ride == WAITING and movable.support == rider.id
    )


cdef int note_carry(Carrier self, uint32_t slot, double x, double y) except -1:
    cdef Py_ssize_t count = self.pusher.store.slot_count
    if slot >= self.carry_count:
        self.carries = <Carry*>self.carry_memory.reserve(count * sizeof(Carry))
        memset(self.carries + self.carry_count, 0, (count - self.carry_count) * sizeof(Carry))
        self.carry_count = count
    cdef Pair before = carry_of(self, slot)
    self.carries[slot] = Carry(Pair(before.x + x, before.y + y), self.tracker.tick_start)
    return 0


cdef bint is_under_ceiling(ShapeCaster caster) except -1:
    cdef CastHit hit
    return caster.first_hit(caster.up_x * 0.1, caster.up_y * 0.1, &hit) and (
        hit.user_index < 0 or not is_movable(caster.neighbours[hit.user_index])
    )


cdef int carry_one(Carrier self, Movable* rider) except -1:
    cdef Pusher pusher = self.pusher
    cdef ShapeCaster caster = pusher.caster
    cdef Pair move = move_for(self, rider)
    cdef double length = sqrt(move.x * move.x + move.y * move.y)
    cdef int i, first = pusher.load_near(rider, Pair(0, 0), length, SOLIDS)
    cdef Pair start = Pair(caster.shape.x, caster.shape.y)
    cdef const Movable* support = pusher.known(rider.support) if rider.support else NULL
    cdef Value angle
    if rider.platform != NULL and rider.platform.columns == NULL:
        caster.skipped_layer = rider.platform.row
    for i in range(first, pusher.found_count):
        pusher.found[i].ignored = moves_alike(self, rider, pusher.found[i])
    cdef bint blocked = caster.slide(move.x, move.y)
    if blocked and rider.is_character and is_under_ceiling(caster):
        pusher.squeeze(rider)  # its floor may be a body that the solver is lifting
    pusher.found_count = first
    pusher.place(rider, caster.shape.x, caster.shape.y)
    move = Pair(caster.shape.x - start.x, caster.shape.y - start.y)
    rider.ride = BLOCKED if blocked or (support != NULL and support.ride == BLOCKED) else CARRIED
    if rider.ride == BLOCKED:
        rider.motion = translation(move.x + rider.pushed.x, move.y + rider.pushed.y)
    if rider.is_character:
        return note_carry(self, <uint32_t>rider.id, move.x, move.y)
    if rider.motion.angle != 0 and not flag(&rider.columns[FIXED_ROTATION], rider.row):
        angle.words[0] = clamp_to_world(real(&rider.columns[ANGLE], rider.row) + rider.motion.angle)
        (<Table>pusher.store.tables[rider.table]).write(ANGLE, rider.row, &angle)
        pusher.note_turn(rider)
    return 0


@cython.final
cdef class Carrier:
    def __cinit__(self, Pusher pusher not None, PlatformTracker tracker not None, Joints joints):
        self.pusher, self.tracker, self.joints = pusher, tracker, joints
        self.rider_memory, self.link_memory, self.carry_memory = Scratch(), Scratch(), Scratch()

    cdef int add_riders_of(self, const Platform* platform, int kinds) except -1:
        return add_riders(self, platform, kinds, platform, 0, platform.motion)

    cdef int add_riders_of_pushed(self) except -1:
        cdef int i, count = self.pusher.count
        cdef Movable* movable
        cdef Platform by
        for i in range(count):
            self.pusher.movables[i].ride = NO_RIDER
        for i in range(count):
            movable = &self.pusher.movables[i]
            if movable.ride == NO_RIDER and (movable.pushed.x != 0 or movable.pushed.y != 0):
                by = as_platform(movable)
                add_riders(self, &by, MOVABLE, NULL, 0, by.motion)
        return 0

    cdef bint has_left_behind(self) except -1:
        self.pusher.fields.update()
        return find_left_behind(self, 0)

    cdef int add_left_behind(self) except -1:
        find_left_behind(self, FIXED)
        add_upper_riders(self)  # first, so that a stack is listed from its foot
        return find_left_behind(self, SOLIDS)

    cdef int set_foot(self, const Movable* character) except -1:
        cdef Table table = self.pusher.store.tables[character.table]
        cdef Collider floor
        cdef Value foot
        if floor_of(self.pusher.store, character.columns, character.row):
            (<Pair*>&foot)[0] = foothold(self, table, character.row, &floor)
            table.write(field_index(self.pusher.fields, table, FOOT), character.row, &foot)
        return 0

    cdef int carry(self) except -1:
        cdef int i
        add_upper_riders(self)
        self.carried, self.count, self.searched = self.count, 0, 0
        if self.carried > 1:
            qsort(self.riders, self.carried, sizeof(Rider), compare_riders)
        for i in range(self.carried):
            if self.pusher.budget >= 0:
                carry_one(self, self.riders[i].movable)
        return 0
