"""Keeps solid bodies out of each other, the walls and solid tiles."""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport uint32_t, uint64_t

from glengine._ext.arena cimport Arena, Setting, confine, hit_wall
from glengine._ext.broad_phase cimport Box, BroadPhase, Candidate, enclose, plenty_for
from glengine._ext.collider cimport (
    Collider,
    Touch,
    collide,
    load_collider,
    mass_of,
    reach_x,
    reach_y,
    solid_skin,
)
from glengine._ext.impact cimport Body, resolve, separate
from glengine._ext.memory cimport Scratch
from glengine._ext.rng cimport angle_of, mix
from glengine._ext.store cimport Store, check_thread
from glengine._ext.table cimport (
    AT_BOUNDS,
    BODY,
    DEFAULT_EDGE,
    DYNAMIC,
    FRICTION,
    KINEMATIC,
    NO_BODY,
    POSITION,
    RESTITUTION,
    SHAPE,
    STATIC,
    VELOCITY,
    Column,
    Table,
    always_zero,
    code,
    reals,
)
from glengine._ext.tile_grid cimport Span, Tiles, cells_near, is_solid, tile_collider
from glengine._ext.trig cimport sincos_degrees

cdef enum:
    PASSES = 8      # over the contacts, at most, so a tick's time is bounded
    NEAR = 1        # pixels around a body in a pile, within which it may be shoved into others
    TILE_TRIES = 4  # tiles that one body is pushed out of in a pass
    TILES = 1 << 4  # in a body's set of scenery, above a bit for each wall

cdef double[2] AT_REST = [0, 0]


cdef int gather(
    const Column* columns, Py_ssize_t rows, uint32_t kind, Body* bodies, Box* boxes, int count,
    double margin,
) noexcept nogil:
    cdef Py_ssize_t row
    cdef Body* body
    if columns[BODY].step == 0 and code(&columns[BODY], 0) != kind:
        return count
    for row in range(rows):
        body = &bodies[count]
        if code(&columns[BODY], row) != kind or not load_collider(columns, row, &body.shape):
            continue
        body.position = reals(&columns[POSITION], row)
        body.velocity = &AT_REST[0] if kind == STATIC else reals(&columns[VELOCITY], row)
        body.inverse_mass = 1 / mass_of(columns, row) if kind == DYNAMIC else 0
        body.friction = reals(&columns[FRICTION], row)[0]
        body.restitution = reals(&columns[RESTITUTION], row)[0]
        body.shoved_x = body.shoved_y = 0
        body.walled = code(&columns[AT_BOUNDS], row) == DEFAULT_EDGE
        enclose(&body.shape, margin, &boxes[count])
        count += 1
    return count


cdef inline Body ground_for(const Body* body) noexcept nogil:
    # Walls and tiles have no material, so the body's own applies.
    cdef Body ground = body[0]
    ground.shape.radius = 0
    ground.velocity = AT_REST
    ground.inverse_mass = 0
    return ground


cdef bint hit_open_face(
    const Tiles* tiles, int column, int row, const Collider* shape, Touch* touch
) noexcept nogil:
    # Like `collide` with a tile, but never through a face that another solid tile covers.
    cdef Collider tile = tile_collider(tiles, column, row)
    if not collide(shape, &tile, solid_skin(), touch):
        return False
    cdef int x = 0, y = 0, side
    if fabs(touch.normal_x) > fabs(touch.normal_y):
        x = 1 if touch.normal_x > 0 else -1
    else:
        y = 1 if touch.normal_y > 0 else -1
    if not is_solid(tiles, column - x, row - y):
        return True
    cdef bint inside = (
        fabs(shape.x - tile.x) <= tile.half_width and fabs(shape.y - tile.y) <= tile.half_height
    )
    if not inside:
        return False  # the covering tile deals with it
    cdef double depth
    touch.depth = 1e300
    for side in range(4):
        x, y = (side == 0) - (side == 1), (side == 2) - (side == 3)
        if x:
            depth = reach_x(shape) + tile.half_width - x * (tile.x - shape.x)
        else:
            depth = reach_y(shape) + tile.half_height - y * (tile.y - shape.y)
        if depth < touch.depth and not is_solid(tiles, column - x, row - y):
            touch.normal_x, touch.normal_y, touch.depth = x, y, depth
    return touch.depth < 1e300


cdef bint deepest_tile(const Setting* setting, const Collider* shape, Touch* out) noexcept nogil:
    cdef const Tiles* tiles
    cdef bint found = False
    cdef int layer, column, row
    cdef Touch touch
    cdef Span near
    for layer in range(setting.layer_count):
        tiles = &setting.layers[layer]
        near = cells_near(tiles, shape, solid_skin())
        for row in range(near.top, near.bottom):
            for column in range(near.left, near.right):
                if (
                    is_solid(tiles, column, row)
                    and hit_open_face(tiles, column, row, shape, &touch)
                    and (not found or touch.depth > out.depth)
                ):
                    found, out[0] = True, touch
    return found


cdef bint meet_scenery(
    Body* body, uint32_t scenery, bint rewind, const Setting* setting
) noexcept nogil:
    # Returns whether the body had to be moved.
    cdef Body ground = ground_for(body)
    cdef bint moved = False
    cdef Touch touch
    cdef int wall
    if scenery & TILES:
        # Deepest first: lifting a box out of the floor also frees it from the next tile's side.
        for _ in range(TILE_TRIES):
            if not deepest_tile(setting, &body.shape, &touch) or touch.depth < solid_skin():
                break
            resolve(body, &ground, touch, rewind, setting)
            moved = True
    for wall in range(4):
        if scenery >> wall & 1 and hit_wall(setting, &body.shape, wall, solid_skin(), &touch):
            resolve(body, &ground, touch, rewind, setting)
            moved |= touch.depth > solid_skin()
    return moved


cdef bint meet_body(
    Body* bodies, Candidate pair, bint rewind, uint64_t tick, const Setting* setting
) noexcept nogil:
    cdef Body* a = &bodies[pair.first]
    cdef Body* b = &bodies[pair.second]
    cdef Touch touch
    cdef uint64_t bits
    if not collide(&a.shape, &b.shape, solid_skin(), &touch):
        return False
    if a.shape.x == b.shape.x and a.shape.y == b.shape.y:
        # No way out is the right one. A crowd that all took the same would spread into a line.
        bits = mix(mix(pair.first, pair.second), tick)
        sincos_degrees(angle_of(bits), &touch.normal_y, &touch.normal_x)
    resolve(a, b, touch, rewind, setting)
    return touch.depth > solid_skin()


@cython.final
cdef class Solver:
    """Solves the contacts in a store, which the caller holds."""

    cdef Store store
    cdef Arena arena
    cdef BroadPhase broad
    cdef Py_ssize_t touching  # how many of its pairs do; they come first
    cdef Scratch bodies, boxes, grounded

    def __cinit__(self, Store store not None, Arena arena not None):
        self.store, self.arena, self.broad = store, arena, BroadPhase()
        self.bodies, self.boxes, self.grounded = Scratch(), Scratch(), Scratch()

    def solve(self, uint64_t tick):
        """Bounce and separate whatever overlaps after this tick's motion."""
        cdef Table table
        cdef Py_ssize_t total = 0
        cdef list tables = []
        check_thread(self.store)
        for table in self.store.tables:
            if table.columns[BODY].step == 0 and code(&table.columns[BODY], 0) == NO_BODY:
                continue
            if not always_zero(&table.columns[SHAPE]):
                self.store.compact(table)
                if table.columns[BODY].step or code(&table.columns[BODY], 0) == DYNAMIC:
                    table.spread(VELOCITY)
                tables.append(table)
                total += table.count
        if total == 0:
            return
        cdef Setting setting
        pinned = self.arena.pin(&setting)
        cdef Body* bodies = <Body*>self.bodies.reserve(total * sizeof(Body))
        cdef Box* boxes = <Box*>self.boxes.reserve(total * sizeof(Box))
        cdef int[4] ends  # bodies are laid out as [dynamic | kinematic | static]
        cdef int kind, count = 0
        cdef bint pulled = setting.gravity[0] != 0 or setting.gravity[1] != 0
        cdef double margin = NEAR if pulled else solid_skin()
        for kind in range(DYNAMIC, STATIC + 1):
            for table in tables:
                count = gather(table.columns, table.count, kind, bodies, boxes, count, margin)
            ends[kind] = count
        with nogil:
            self.find_contacts(bodies, boxes, ends[DYNAMIC], count)
            self.relax(bodies, self.find_grounded(bodies, ends[DYNAMIC], &setting), tick, &setting)
            if pulled:
                self.settle(bodies, ends[DYNAMIC], &setting)
            finish(bodies, ends[KINEMATIC], &setting)
        del pinned

    cdef int find_contacts(
        self, const Body* bodies, const Box* boxes, int dynamic, int count
    ) except -1 nogil:
        cdef Py_ssize_t i, start, kept = 0, plenty = plenty_for(count)
        cdef Candidate pair
        cdef Touch touch
        self.broad.neighbours(boxes, dynamic)
        start = self.broad.count
        if not self.broad.between(boxes, 0, dynamic, dynamic, count, start + plenty, False):
            self.broad.count = start
            self.broad.between(boxes, 0, dynamic, dynamic, count, 0, True)
        # Only what touches now is bounced, so that every bounce has its collision event.
        for i in range(self.broad.count):
            pair = self.broad.pairs[i]
            if collide(&bodies[pair.first].shape, &bodies[pair.second].shape, solid_skin(), &touch):
                self.broad.pairs[i], self.broad.pairs[kept] = self.broad.pairs[kept], pair
                kept += 1
        self.touching = kept
        return 0

    cdef int find_grounded(
        self, const Body* bodies, int dynamic, const Setting* setting
    ) except -1 nogil:
        # Lists the bodies that touch walls or tiles, each as (body, set of scenery).
        cdef Candidate* grounded = <Candidate*>self.grounded.reserve(dynamic * sizeof(Candidate))
        cdef int i, wall, count = 0
        cdef uint32_t scenery
        cdef Touch touch
        for i in range(dynamic):
            scenery = 0
            if setting.walled and bodies[i].walled:
                for wall in range(4):
                    if hit_wall(setting, &bodies[i].shape, wall, solid_skin(), &touch):
                        scenery |= 1 << wall
            if setting.layer_count and deepest_tile(setting, &bodies[i].shape, &touch):
                scenery |= TILES
            if scenery:
                grounded[count] = Candidate(i, scenery)
                count += 1
        return count

    cdef void relax(
        self, Body* bodies, int grounded_count, uint64_t tick, const Setting* setting
    ) noexcept nogil:
        cdef const Candidate* grounded = <Candidate*>self.grounded.data
        cdef Py_ssize_t i, moved, contacts = self.touching + grounded_count
        cdef int turn
        for turn in range(PASSES):
            moved = 0
            for i in range(self.touching):
                moved += meet_body(bodies, self.broad.pairs[i], turn == 0, tick, setting)
            for i in range(grounded_count):
                moved += meet_scenery(
                    &bodies[grounded[i].first], grounded[i].second, turn == 0, setting
                )
            if moved * 16 <= contacts:  # what little is left can wait for the next tick
                break

    cdef void settle(self, Body* bodies, int dynamic, const Setting* setting) noexcept nogil:
        # A few bounces cannot carry a pile's weight. So overlaps are worked out further, and a
        # body loses the speed with which it was sinking into what shoved it back.
        cdef Py_ssize_t i
        cdef Touch touch
        cdef Body* a
        cdef Body* b
        cdef double most, square, sinking
        for _ in range(PASSES):
            most = 0
            for i in range(self.broad.count):
                a, b = &bodies[self.broad.pairs[i].first], &bodies[self.broad.pairs[i].second]
                if collide(&a.shape, &b.shape, 0, &touch):
                    separate(a, b, &touch)
                    most = max(most, touch.depth)
            if most < solid_skin():
                break
            for i in range(dynamic):
                leave_scenery(&bodies[i], setting)
        for i in range(dynamic):
            a = &bodies[i]
            square = a.shoved_x * a.shoved_x + a.shoved_y * a.shoved_y
            sinking = -(a.velocity[0] * a.shoved_x + a.velocity[1] * a.shoved_y)
            if sinking > 0 and square > 1e-20 and a.restitution < 1:
                sinking = min(sinking / square, 1 / setting.dt)
                a.velocity[0] += a.shoved_x * sinking
                a.velocity[1] += a.shoved_y * sinking


cdef void leave_scenery(Body* body, const Setting* setting) noexcept nogil:
    cdef Body ground = ground_for(body)
    cdef Touch touch
    cdef int wall
    if setting.layer_count and deepest_tile(setting, &body.shape, &touch):
        separate(body, &ground, &touch)
    for wall in range(4 if setting.walled and body.walled else 0):
        if hit_wall(setting, &body.shape, wall, 0, &touch):
            separate(body, &ground, &touch)


cdef void finish(Body* bodies, int count, const Setting* setting) noexcept nogil:
    cdef Body* body
    cdef int i
    for i in range(count):
        body = &bodies[i]
        if setting.walled and body.walled:
            confine(&body.shape.x, reach_x(&body.shape), setting.low[0], setting.high[0])
            confine(&body.shape.y, reach_y(&body.shape), setting.low[1], setting.high[1])
        body.position[0], body.position[1] = body.shape.x, body.shape.y
