"""How a character moves: it walks along floors, climbs steps, and slides along all else.

With gravity, moves are measured sideways and up. A wall only ever changes the sideways part, so
no wall slows a fall or lifts a character.
"""

cimport cython
from libc.math cimport fabs, sqrt

from glengine._ext.collision.collider cimport Touch, collider_support, mass_of
from glengine._ext.ecs.columns cimport BODY, DYNAMIC, VELOCITY, code, reals
from glengine._ext.physics.body cimport displacement, push_row
from glengine._ext.physics.shape_cast cimport MAX_SLIDES, CastHit, Neighbour, ShapeCaster, deflect


cdef inline double upward(CharacterMover self, double x, double y) noexcept nogil:
    return x * self.caster.up_x + y * self.caster.up_y


cdef inline double sideways(CharacterMover self, double x, double y) noexcept nogil:
    return y * self.caster.up_x - x * self.caster.up_y


cdef inline double normal_up(CharacterMover self, const CastHit* hit) noexcept nogil:
    return upward(self, hit.touch.normal_x, hit.touch.normal_y)


cdef inline double normal_sideways(CharacterMover self, const CastHit* hit) noexcept nogil:
    return sideways(self, hit.touch.normal_x, hit.touch.normal_y)


cdef inline void set_speed(CharacterMover self, double side, double up) noexcept nogil:
    self.state.vx = up * self.caster.up_x - side * self.caster.up_y
    self.state.vy = up * self.caster.up_y + side * self.caster.up_x


cdef inline int move(CharacterMover self, double side, double up, CastHit* hit) except -1 nogil:
    cdef double x = self.caster.up_x, y = self.caster.up_y
    return self.caster.move(up * x - side * y, up * y + side * x, hit)


cdef inline double feet(CharacterMover self) noexcept nogil:
    return -collider_support(&self.caster.shape, -self.caster.up_x, -self.caster.up_y)


cdef bint is_floor(CharacterMover self, const CastHit* hit) noexcept nogil:
    # A round foot on the edge of a step touches it at a steep angle, and stands there too.
    return normal_up(self, hit) >= self.state.min_floor_cos or (
        normal_up(self, hit) > 0.1
        and upward(self, hit.face_x, hit.face_y) >= self.state.min_floor_cos
        and upward(self, hit.touch.x, hit.touch.y) - feet(self) <= self.state.step_height + 1e-3
    )


cdef int report_hit(CharacterMover self, const CastHit* hit) except -1 nogil:
    cdef Touch t = hit.touch
    cdef double closing = -(self.state.vx * t.normal_x + self.state.vy * t.normal_y)
    if self.touches is not None:
        self.touches.add(
            self.state.id, hit.kind, hit.owner,
            Touch(0 - t.normal_x, 0 - t.normal_y, 0, t.x, t.y), max(closing, 0) * self.state.mass,
        )
    return 0


cdef double push_body(CharacterMover self, const CastHit* hit, double x, double y) noexcept nogil:
    # Pushes a dynamic body along a unit vector. Returns the speed at which it then gives way.
    if hit.user_index < 0:
        return 0
    cdef Neighbour other = self.caster.neighbours[hit.user_index]
    if code(&other.columns[BODY], other.row) != DYNAMIC:
        return 0
    cdef const double* velocity = reals(&other.columns[VELOCITY], other.row)
    cdef double wanted = self.state.vx * x + self.state.vy * y
    cdef double most = self.state.strength * self.state.mass * self.caster.env.dt
    cdef double impulse = max(wanted - velocity[0] * x - velocity[1] * y, 0)
    impulse = min(impulse * mass_of(other.columns, other.row), most)
    self.state.strength -= impulse / (self.state.mass * self.caster.env.dt)
    push_row(other.columns, other.row, True, x * impulse, y * impulse, NULL)
    return min(max(velocity[0] * x + velocity[1] * y, 0), max(wanted, 0))


cdef int stop_against(CharacterMover self, const CastHit* hit, double x, double y) except -1 nogil:
    # Takes away its speed along a unit vector that points into what it hit.
    cdef CharacterState* w = &self.state
    report_hit(self, hit)
    cdef double excess = max(w.vx * x + w.vy * y - push_body(self, hit, x, y), 0)
    w.vx, w.vy = w.vx - x * excess, w.vy - y * excess
    return 0


cdef int hit_wall(CharacterMover self, const CastHit* hit) except -1 nogil:
    cdef CharacterState* w = &self.state
    cdef double sign = 1 if normal_sideways(self, hit) > 0 else -1
    w.on_wall, w.wall_x, w.wall_y = True, hit.touch.normal_x, hit.touch.normal_y
    if w.top_down:
        return stop_against(self, hit, -w.wall_x, -w.wall_y)
    return stop_against(self, hit, sign * self.caster.up_y, -sign * self.caster.up_x)


cdef int stand_on(CharacterMover self, const CastHit* hit) except -1 nogil:
    cdef CharacterState* w = &self.state
    cdef bint flat = normal_up(self, hit) >= w.min_floor_cos
    report_hit(self, hit)
    w.on_floor, w.floor = True, hit[0]
    w.floor_x = hit.touch.normal_x if flat else hit.face_x
    w.floor_y = hit.touch.normal_y if flat else hit.face_y
    set_speed(self, sideways(self, w.vx, w.vy), 0)
    return 0


cdef int slide(CharacterMover self, double x, double y) except -1 nogil:
    # A move with no gravity, to which everything is a wall.
    cdef double[2] left = [x, y], last_normal = [0, 0]
    cdef CastHit hit
    for _ in range(MAX_SLIDES):
        if not self.caster.move(left[0], left[1], &hit):
            break
        hit_wall(self, &hit)
        if not deflect(&hit, left, last_normal):
            break
    return 0


cdef int depenetrate(CharacterMover self) except -1 nogil:
    # By sliding, so that one thing never pushes it through another.
    cdef double depth, x = self.caster.shape.x, y = self.caster.shape.y
    cdef CharacterState* w = &self.state
    cdef CastHit hit
    cdef int i
    self.caster.escaping = True
    for i in range(MAX_SLIDES):
        w.overlapped = self.caster.deepest_overlap(&hit)
        w.buried = i == 0 and self.caster.fixed_depth > max_depenetration()
        depth = max_depenetration() - max(
            fabs(self.caster.shape.x - x), fabs(self.caster.shape.y - y)
        )
        if w.buried or not w.overlapped or depth <= 0:
            break
        report_hit(self, &hit)
        depth = min(hit.touch.depth, depth)
        self.caster.slide(hit.touch.normal_x * depth, hit.touch.normal_y * depth)
    w.blocked = fabs(self.caster.shape.x - x) + fabs(self.caster.shape.y - y) < 4
    w.overlapped |= self.caster.fixed_depth > 1
    self.caster.escaping = False
    return 0


cdef int step_up(CharacterMover self, double distance) except -1 nogil:
    cdef double x = self.caster.shape.x, y = self.caster.shape.y, height = self.state.step_height
    cdef double highest = feet(self) + height + 1e-3
    cdef CastHit hit
    move(self, 0, height, &hit)
    height *= hit.time
    move(self, distance, 0, &hit)
    if (
        fabs(distance) * hit.time > 1e-3 and move(self, 0, -height, &hit) and is_floor(self, &hit)
        and upward(self, hit.touch.x, hit.touch.y) <= highest
    ):
        return True
    self.caster.shape.x, self.caster.shape.y = x, y
    return False


cdef inline double slope_of(CharacterMover self, double normal_x, double normal_y) noexcept nogil:
    # How much a floor rises for each pixel sideways.
    return -sideways(self, normal_x, normal_y) / max(upward(self, normal_x, normal_y), 0.01)


cdef int walk(CharacterMover self, double distance) except -1 nogil:
    # Along the floor, and then down to it again if it has fallen away by a slope or a step.
    cdef CharacterState* w = &self.state
    cdef double slope = slope_of(self, w.floor_x, w.floor_y), left = distance
    cdef double max_gradient = fabs(slope)
    cdef CastHit hit
    for _ in range(MAX_SLIDES):
        if not move(self, left, left * slope, &hit):
            break
        left *= 1 - hit.time
        if is_floor(self, &hit):
            slope = slope_of(self, hit.touch.normal_x, hit.touch.normal_y)
            max_gradient = max(fabs(slope), max_gradient)
        else:
            if not (w.step_height > 0 and step_up(self, left)):
                hit_wall(self, &hit)
            break
    cdef double x = self.caster.shape.x, y = self.caster.shape.y
    cdef double most = max(
        sqrt(1 - w.min_floor_cos * w.min_floor_cos) / w.min_floor_cos, max_gradient
    )
    cdef double drop = w.step_height + 0.05 + fabs(distance) * (max_gradient + most)
    w.on_floor = False
    if move(self, 0, -drop, &hit) and is_floor(self, &hit):
        max_gradient += min(fabs(slope_of(self, hit.touch.normal_x, hit.touch.normal_y)), most)
        if drop * hit.time <= w.step_height + 0.05 + fabs(distance) * max_gradient:
            return stand_on(self, &hit)
    self.caster.shape.x, self.caster.shape.y = x, y
    return 0


cdef int move_in_air(CharacterMover self, double side, double up) except -1 nogil:
    cdef double rise, lean, last_lean = 0
    cdef CharacterState* w = &self.state
    cdef CastHit hit
    for _ in range(MAX_SLIDES):
        if not move(self, side, up, &hit):
            break
        side, up = side * (1 - hit.time), up * (1 - hit.time)
        rise, lean = normal_up(self, &hit), normal_sideways(self, &hit)
        if is_floor(self, &hit) and up <= 0:
            stand_on(self, &hit)
            return walk(self, side) if side else 0
        if is_floor(self, &hit):
            up = -side * lean / rise
        elif rise <= -w.min_floor_cos or fabs(lean) < 1e-3:
            w.on_ceiling = True
            stop_against(self, &hit, self.caster.up_x, self.caster.up_y)
            up = min(up, 0, -side * lean / rise)
        elif lean * last_lean < 0 and hit.time < 1e-3 and up < 0:
            # Wedged between two steep slopes, which would otherwise be a fall for ever.
            hit.face_x, hit.face_y = self.caster.up_x, self.caster.up_y
            return stand_on(self, &hit)
        else:
            hit_wall(self, &hit)
            side, last_lean = -up * rise / lean, lean
    return 0


@cython.final
cdef class CharacterMover:
    def __cinit__(self, ShapeCaster caster not None):
        self.caster = caster

    cdef int step(self) except -1 nogil:
        cdef CharacterState* w = &self.state
        cdef double dt = self.caster.env.dt
        cdef double x = displacement(w.vx, w.ax, dt), y = displacement(w.vy, w.ay, dt)
        cdef bint walking = w.on_floor and upward(self, w.vx, w.vy) <= 1e-9 and not w.top_down
        w.on_floor = w.on_wall = w.on_ceiling = False
        depenetrate(self)
        if w.buried:
            return 0
        w.vx, w.vy = w.vx + w.ax * dt, w.vy + w.ay * dt
        if w.top_down:
            return slide(self, x, y)
        if walking and upward(self, x, y) <= 1e-9:
            walk(self, sideways(self, x, y))
            return 0 if w.on_floor else move_in_air(self, 0, upward(self, x, y))
        return move_in_air(self, sideways(self, x, y), upward(self, x, y))
