"""How a character moves: it walks along floors, climbs steps, and slides along all else.

With gravity, moves are measured sideways and up. A wall only ever changes the sideways part, so
no wall slows a fall or lifts a character.
"""

cimport cython
from libc.math cimport fabs, sqrt

from glengine._ext.collision.collider cimport Touch, mass_of, reach_along
from glengine._ext.ecs.columns cimport BODY, DYNAMIC, VELOCITY, code, reals
from glengine._ext.physics.body cimport flight, push_row
from glengine._ext.physics.character_cast cimport Bump, Feeler, Neighbour

cdef enum:
    TRIES = 6  # surfaces that one move can slide along


cdef inline double upward(Gait self, double x, double y) noexcept nogil:
    return x * self.feeler.up_x + y * self.feeler.up_y


cdef inline double sideways(Gait self, double x, double y) noexcept nogil:
    return y * self.feeler.up_x - x * self.feeler.up_y


cdef inline double rise_of(Gait self, const Bump* bump) noexcept nogil:
    return upward(self, bump.touch.normal_x, bump.touch.normal_y)


cdef inline double lean_of(Gait self, const Bump* bump) noexcept nogil:
    return sideways(self, bump.touch.normal_x, bump.touch.normal_y)


cdef inline void set_speed(Gait self, double side, double up) noexcept nogil:
    self.walker.vx = up * self.feeler.up_x - side * self.feeler.up_y
    self.walker.vy = up * self.feeler.up_y + side * self.feeler.up_x


cdef inline int move_by(Gait self, double x, double y, Bump* bump) except -1 nogil:
    # As far as it can go. Returns whether it met something.
    cdef bint met = self.feeler.first_bump(x, y, bump)
    self.feeler.shape.x += x * bump.time
    self.feeler.shape.y += y * bump.time
    return met


cdef inline int move(Gait self, double side, double up, Bump* bump) except -1 nogil:
    cdef double x = self.feeler.up_x, y = self.feeler.up_y
    return move_by(self, up * x - side * y, up * y + side * x, bump)


cdef inline double feet(Gait self) noexcept nogil:
    return -reach_along(&self.feeler.shape, -self.feeler.up_x, -self.feeler.up_y)


cdef bint is_floor(Gait self, const Bump* bump) noexcept nogil:
    # A round foot on the edge of a step touches it at a steep angle, and stands there too.
    return rise_of(self, bump) >= self.walker.steepest or (
        rise_of(self, bump) > 0.1
        and upward(self, bump.face_x, bump.face_y) >= self.walker.steepest
        and upward(self, bump.touch.x, bump.touch.y) - feet(self) <= self.walker.step_height + 1e-3
    )


cdef int tell(Gait self, const Bump* bump) except -1 nogil:
    cdef Touch t = bump.touch
    cdef double closing = -(self.walker.vx * t.normal_x + self.walker.vy * t.normal_y)
    if self.touches is not None:
        self.touches.add(
            self.walker.id, bump.kind, bump.owner,
            Touch(0 - t.normal_x, 0 - t.normal_y, 0, t.x, t.y), max(closing, 0) * self.walker.mass,
        )
    return 0


cdef double shove(Gait self, const Bump* bump, double x, double y) noexcept nogil:
    # Pushes a dynamic body along a unit vector. Returns the speed at which it then gives way.
    if bump.tag < 0:
        return 0
    cdef Neighbour other = self.feeler.neighbours[bump.tag]
    if code(&other.columns[BODY], other.row) != DYNAMIC:
        return 0
    cdef const double* velocity = reals(&other.columns[VELOCITY], other.row)
    cdef double wanted = self.walker.vx * x + self.walker.vy * y
    cdef double most = self.walker.strength * self.walker.mass * self.feeler.setting.dt
    cdef double impulse = max(wanted - velocity[0] * x - velocity[1] * y, 0)
    impulse = min(impulse * mass_of(other.columns, other.row), most)
    self.walker.strength -= impulse / (self.walker.mass * self.feeler.setting.dt)
    push_row(other.columns, other.row, True, x * impulse, y * impulse, NULL)
    return min(max(velocity[0] * x + velocity[1] * y, 0), max(wanted, 0))


cdef int stop_against(Gait self, const Bump* bump, double x, double y) except -1 nogil:
    # Takes away its speed along a unit vector that points into what it met.
    cdef Walker* w = &self.walker
    tell(self, bump)
    cdef double excess = max(w.vx * x + w.vy * y - shove(self, bump, x, y), 0)
    w.vx, w.vy = w.vx - x * excess, w.vy - y * excess
    return 0


cdef int meet_wall(Gait self, const Bump* bump) except -1 nogil:
    cdef Walker* w = &self.walker
    cdef double sign = 1 if lean_of(self, bump) > 0 else -1
    w.on_wall, w.wall_x, w.wall_y = True, bump.touch.normal_x, bump.touch.normal_y
    if w.top_down:
        return stop_against(self, bump, -w.wall_x, -w.wall_y)
    return stop_against(self, bump, sign * self.feeler.up_y, -sign * self.feeler.up_x)


cdef int stand_on(Gait self, const Bump* bump) except -1 nogil:
    cdef Walker* w = &self.walker
    cdef bint flat = rise_of(self, bump) >= w.steepest
    tell(self, bump)
    w.on_floor, w.floor = True, bump[0]
    w.floor_x = bump.touch.normal_x if flat else bump.face_x
    w.floor_y = bump.touch.normal_y if flat else bump.face_y
    set_speed(self, sideways(self, w.vx, w.vy), 0)
    return 0


cdef int slide(Gait self, double x, double y, bint own) except -1 nogil:
    # A plain slide. Only a move of its `own` changes its velocity and counts as meeting a wall.
    cdef double into, last_x = 0, last_y = 0
    cdef Bump bump
    for _ in range(TRIES):
        if not move_by(self, x, y, &bump):
            break
        if own:
            meet_wall(self, &bump)
        into = x * bump.touch.normal_x + y * bump.touch.normal_y
        x = (x - bump.touch.normal_x * into) * (1 - bump.time)
        y = (y - bump.touch.normal_y * into) * (1 - bump.time)
        if x * last_x + y * last_y < 0 and bump.time == 0:  # it is in a corner
            break
        last_x, last_y = bump.touch.normal_x, bump.touch.normal_y
    return 0


cdef int get_free(Gait self) except -1 nogil:
    # By sliding, so that one thing never pushes it through another.
    cdef Bump bump
    self.feeler.escaping = True
    for _ in range(TRIES):
        if not self.feeler.deepest_overlap(&bump):
            break
        tell(self, &bump)
        slide(
            self, bump.touch.normal_x * bump.touch.depth, bump.touch.normal_y * bump.touch.depth,
            False,
        )
    self.feeler.escaping = False
    return 0


cdef int step_up(Gait self, double way) except -1 nogil:
    cdef double x = self.feeler.shape.x, y = self.feeler.shape.y, height = self.walker.step_height
    cdef double highest = feet(self) + height + 1e-3
    cdef Bump bump
    move(self, 0, height, &bump)
    height *= bump.time
    move(self, way, 0, &bump)
    if (
        fabs(way) * bump.time > 1e-3 and move(self, 0, -height, &bump) and is_floor(self, &bump)
        and upward(self, bump.touch.x, bump.touch.y) <= highest
    ):
        return True
    self.feeler.shape.x, self.feeler.shape.y = x, y
    return False


cdef inline double slope_of(Gait self, double normal_x, double normal_y) noexcept nogil:
    # How much a floor rises for each pixel sideways.
    return -sideways(self, normal_x, normal_y) / max(upward(self, normal_x, normal_y), 0.01)


cdef int walk(Gait self, double way) except -1 nogil:
    # Along the floor, and then down to it again if it has fallen away by a slope or a step.
    cdef Walker* w = &self.walker
    cdef double slope = slope_of(self, w.floor_x, w.floor_y), left = way, steepest = fabs(slope)
    cdef Bump bump
    for _ in range(TRIES):
        if not move(self, left, left * slope, &bump):
            break
        left *= 1 - bump.time
        if is_floor(self, &bump):
            slope = slope_of(self, bump.touch.normal_x, bump.touch.normal_y)
            steepest = max(fabs(slope), steepest)
        else:
            if not (w.step_height > 0 and step_up(self, left)):
                meet_wall(self, &bump)
            break
    cdef double x = self.feeler.shape.x, y = self.feeler.shape.y
    cdef double most = max(sqrt(1 - w.steepest * w.steepest) / w.steepest, steepest)
    cdef double drop = w.step_height + 0.05 + fabs(way) * (steepest + most)
    w.on_floor = False
    if move(self, 0, -drop, &bump) and is_floor(self, &bump):
        steepest += min(fabs(slope_of(self, bump.touch.normal_x, bump.touch.normal_y)), most)
        if drop * bump.time <= w.step_height + 0.05 + fabs(way) * steepest:
            return stand_on(self, &bump)
    self.feeler.shape.x, self.feeler.shape.y = x, y
    return 0


cdef int fly(Gait self, double side, double up) except -1 nogil:
    cdef double rise, lean, last_lean = 0
    cdef Walker* w = &self.walker
    cdef Bump bump
    for _ in range(TRIES):
        if not move(self, side, up, &bump):
            break
        side, up = side * (1 - bump.time), up * (1 - bump.time)
        rise, lean = rise_of(self, &bump), lean_of(self, &bump)
        if is_floor(self, &bump) and up <= 0:
            stand_on(self, &bump)
            return walk(self, side) if side else 0
        if is_floor(self, &bump):
            up = -side * lean / rise
        elif rise <= -w.steepest or fabs(lean) < 1e-3:
            w.on_ceiling = True
            stop_against(self, &bump, self.feeler.up_x, self.feeler.up_y)
            up = min(up, 0, -side * lean / rise)
        elif lean * last_lean < 0 and bump.time < 1e-3 and up < 0:
            # Wedged between two steep slopes, which would otherwise be a fall for ever.
            bump.face_x, bump.face_y = self.feeler.up_x, self.feeler.up_y
            return stand_on(self, &bump)
        else:
            meet_wall(self, &bump)
            side, last_lean = -up * rise / lean, lean
    return 0


@cython.final
cdef class Gait:
    def __cinit__(self, Feeler feeler not None):
        self.feeler = feeler

    cdef int go(self) except -1 nogil:
        cdef Walker* w = &self.walker
        cdef double dt = self.feeler.setting.dt
        cdef double x = flight(w.vx, w.ax, dt), y = flight(w.vy, w.ay, dt)
        cdef bint walking = w.on_floor and upward(self, w.vx, w.vy) <= 1e-9 and not w.top_down
        w.on_floor = w.on_wall = w.on_ceiling = False
        w.vx, w.vy = w.vx + w.ax * dt, w.vy + w.ay * dt
        self.feeler.carried = True
        slide(self, w.carry_x, w.carry_y, False)
        self.feeler.carried = False
        get_free(self)
        if w.top_down:
            return slide(self, x, y, True)
        if walking and upward(self, x, y) <= 1e-9:
            walk(self, sideways(self, x, y))
            return 0 if w.on_floor else fly(self, 0, upward(self, x, y))
        return fly(self, sideways(self, x, y), upward(self, x, y))
