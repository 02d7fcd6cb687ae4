"""The dodging pilot's search. A gene is one frame's direction: one of eight, or none."""

cimport cython
from libc.math cimport fabs, sqrt
from libc.stdint cimport uint8_t
from libc.string cimport memcpy, memmove, memset

from glengine._ext.ai.bullet_index cimport STRETCH, STRETCHES, Barrage, Shot, Stretch
from glengine._ext.ai.nav_grid cimport step_length, x_step, y_step
from glengine._ext.ai.selection cimport BOLTZMANN, Ranked, Scheme, pick, sort_ranked, weigh
from glengine._ext.core.memory cimport Block, Borrowed
from glengine._ext.core.rng cimport Stream, next_below, next_bits, seed_stream
from glengine._ext.rect cimport Rect
from glengine._ext.vec2 cimport Vec2, new_vec2, world_limit

cdef enum:
    MOST_GENES = 60
    PARENTS = 4
    BROOD = 6
    STILL = 8
    COMFORT = 2  # reaches within which a near miss costs something

MAX_GENES = MOST_GENES
MAX_BULLETS = 1 << 20


cdef struct Plan:
    uint8_t genes[64]
    int safe  # frames before it is hit


@cython.final
cdef class Planner:
    # A small population that lives on from frame to frame, so it has a loop of its own.

    cdef Barrage barrage
    cdef Stream stream
    cdef Plan plans[PARENTS + BROOD]
    cdef Ranked ranks[PARENTS + BROOD]
    cdef int frames
    cdef double frame, radius
    cdef double[2] origin
    cdef float[2] low, high, goal  # all measured from the origin
    cdef float[STILL + 1] step_x, step_y
    cdef float stride
    cdef readonly Py_ssize_t evaluations

    def __cinit__(self, double speed, double radius, double frame, int frames, seed):
        if not 1 <= frames <= MOST_GENES:
            raise ValueError(f"a plan has from 1 to {MOST_GENES} genes")
        self.barrage, self.frames, self.frame, self.radius = Barrage(), frames, frame, radius
        self.stride = speed * frame
        seed_stream(&self.stream, seed)
        cdef int i
        for i in range(STILL):
            self.step_x[i] = x_step(i) * speed * frame / step_length(i)
            self.step_y[i] = y_step(i) * speed * frame / step_length(i)
        for i in range(PARENTS + BROOD):
            self.ranks[i].index = i
            memset(self.plans[i].genes, STILL, 64)
            self.plans[i].safe = frames

    cdef inline Plan* plan_at(self, int place) noexcept nogil:
        return &self.plans[self.ranks[place].index]

    @property
    def safe_frames(self):
        return self.plan_at(0).safe

    def dump(self):
        """All that the next search starts from, and that `route` shows."""
        cdef int i
        plans = tuple([
            (
                self.ranks[i].index, (<char*>self.plan_at(i).genes)[:self.frames],
                self.plan_at(i).safe,
            )
            for i in range(PARENTS + BROOD)
        ])
        stream = self.stream.a, self.stream.b, self.stream.c, self.stream.d
        return stream, plans, (
            self.origin[0], self.origin[1], self.low[0], self.low[1], self.high[0], self.high[1]
        )

    def resume(self, tuple stream not None, tuple plans not None, tuple places not None):
        """Take up a dump. Raises ValueError."""
        cdef bytes genes
        cdef int i
        if sorted([index for index, _, _ in plans]) != list(range(PARENTS + BROOD)):
            raise ValueError("a pilot's plans are out of order")
        for i, (index, genes, safe) in enumerate(plans):
            if len(genes) != self.frames or max(genes) > STILL or not 0 <= safe <= self.frames:
                raise ValueError("a pilot has an impossible plan")
            self.ranks[i].index = index
            self.plan_at(i).safe = safe
            memcpy(self.plan_at(i).genes, <char*>genes, self.frames)
        self.stream.a, self.stream.b, self.stream.c, self.stream.d = stream
        self.origin[0], self.origin[1], self.low[0], self.low[1] = places[:4]
        self.high[0], self.high[1] = places[4:]

    def search(
        self, Vec2 position not None, Vec2 goal not None, Rect bounds not None, places, velocities,
        radii, Py_ssize_t budget,
    ):
        """Plan afresh, a frame after the last time, and return the velocity for this frame.

        `places` and `velocities` are float64 pairs, and `radii` one float64 or one for each.
        """
        self.load(position, Borrowed(places, 16), Borrowed(velocities, 16), Borrowed(radii, 8))
        self.origin = [position.x, position.y]
        self.goal = [goal.x - position.x, goal.y - position.y]
        # A pilot that is outside may stay where it is, but not go further out.
        self.low = [min(bounds.x - position.x, 0), min(bounds.y - position.y, 0)]
        self.high = [
            max(bounds.x + bounds.width - position.x, 0),
            max(bounds.y + bounds.height - position.y, 0),
        ]
        cdef float far = self.stride * self.frames * 1.001
        cdef float[2] near_low = [max(self.low[0], -far), max(self.low[1], -far)]
        cdef float[2] near_high = [min(self.high[0], far), min(self.high[1], far)]
        self.barrage.file(near_low, near_high, COMFORT, self.frames)
        self.evolve(budget)
        cdef Stretch first
        self.fly(self.plan_at(0).genes, 0, 0, &first)
        return new_vec2(first.x[1] / self.frame, first.y[1] / self.frame)

    cdef int load(self, Vec2 position, Borrowed places, Borrowed speeds, Borrowed radii) except -1:
        cdef Py_ssize_t i, count = places.count
        if speeds.count != count or radii.count not in (1, count):
            raise ValueError(
                f"there are {count} bullets, but {speeds.count} velocities and {radii.count} radii"
            )
        if count > MAX_BULLETS:
            raise ValueError(f"a pilot can watch {MAX_BULLETS:,} bullets, not {count:,}")
        cdef const double* xy = <const double*>places.data
        cdef const double* v = <const double*>speeds.data
        cdef Shot* shots = self.barrage.reserve(count)
        cdef double radius
        for i in range(count):
            radius = (<const double*>radii.data)[i if radii.count > 1 else 0]
            if not (
                fabs(xy[0]) + fabs(xy[1]) + fabs(v[0]) + fabs(v[1]) + radius <= world_limit()
                and radius >= 0
            ):
                self.barrage.reserve(0)
                raise ValueError(
                    f"bullet {i} needs finite numbers and a radius of 0 or more, not position "
                    f"{xy[0], xy[1]}, velocity {v[0], v[1]} and radius {radius}"
                )
            shots[i] = Shot(
                xy[0] - position.x, xy[1] - position.y, v[0] * self.frame, v[1] * self.frame,
                radius + self.radius,
            )
            xy, v = xy + 2, v + 2
        return 0

    def route(self):
        """The bytes of the best plan's places, as float64 pairs."""
        cdef Block memory = Block(16 * (self.frames + 1))
        cdef double* out = <double*>memory.data
        cdef Stretch part
        cdef int i
        out[0], out[1] = self.origin[0], self.origin[1]
        part.x[STRETCH] = part.y[STRETCH] = 0
        for i in range(self.frames):
            if i % STRETCH == 0:
                self.fly(self.plan_at(0).genes + i, part.x[STRETCH], part.y[STRETCH], &part)
            out[2 * i + 2] = self.origin[0] + part.x[i % STRETCH + 1]
            out[2 * i + 3] = self.origin[1] + part.y[i % STRETCH + 1]
        return memory

    cdef inline void fly(self, const uint8_t* genes, float x, float y, Stretch* out) noexcept nogil:
        cdef int i
        out.x[0], out.y[0] = x, y
        for i in range(STRETCH):
            x = min(max(x + self.step_x[genes[i]], self.low[0]), self.high[0])
            y = min(max(y + self.step_y[genes[i]], self.low[1]), self.high[1])
            out.x[i + 1], out.y[i + 1] = x, y

    cdef double score(self, Plan* plan) noexcept nogil:
        # A cost. Living longer outweighs all else; then come room, the goal and a steady course.
        cdef float[STRETCH] nearest
        cdef Stretch part
        cdef double cost = 0, weight = 1, dx, dy
        cdef float worst
        cdef int index, first, i, turns = 0
        self.evaluations += 1
        part.x[STRETCH] = part.y[STRETCH] = 0
        for index in range((self.frames + STRETCH - 1) // STRETCH):
            first = index * STRETCH
            self.fly(plan.genes + first, part.x[STRETCH], part.y[STRETCH], &part)
            self.barrage.measure(index, &part, nearest)
            worst = COMFORT * COMFORT
            for i in range(min(self.frames - first, STRETCH)):
                worst = min(nearest[i], worst)
                if worst < 1:
                    plan.safe = first + i
                    return 1000 * (self.frames - plan.safe) - 100 * worst
            dx, dy = part.x[STRETCH] - self.goal[0], part.y[STRETCH] - self.goal[1]
            dx = sqrt(dx * dx + dy * dy) / self.stride  # frames from the goal
            cost += weight * (COMFORT * COMFORT - worst + 20 * dx / (dx + 100))
            weight *= 0.85
        plan.safe = self.frames
        for i in range(1, self.frames):
            turns += plan.genes[i] != plan.genes[i - 1]
        # Beyond the plan, roughly: how long it would last if it stayed where it ended.
        for i in range(STRETCH):
            part.x[i], part.y[i] = part.x[STRETCH], part.y[STRETCH]
        self.barrage.measure(STRETCHES - 1, &part, nearest)
        for i in range(STRETCH):
            if nearest[i] < 1:
                cost += 0.25 * (STRETCH - i)
                break
        return cost + 0.08 * turns

    cdef void evolve(self, Py_ssize_t budget) noexcept nogil:
        cdef Scheme scheme = Scheme(BOLTZMANN, True, 0.8, 0.2)
        cdef Ranked[PARENTS + BROOD] spare
        cdef double[PARENTS] wheel
        cdef int i, count = min(budget, PARENTS), parents = max(count, 1)
        cdef Py_ssize_t spent = parents
        cdef Plan* plan
        for i in range(PARENTS):  # the last plans, less the frame that has been flown
            memmove(self.plan_at(i).genes, self.plan_at(i).genes + 1, self.frames - 1)
        for i in range(parents):
            self.ranks[i].cost = self.score(self.plan_at(i))
        sort_ranked(self.ranks, spare, parents)
        while spent < budget:
            weigh(&scheme, self.ranks, PARENTS, spent / <double>budget, wheel)
            count = min(budget - spent, BROOD)
            for i in range(PARENTS, PARENTS + count):
                plan = self.plan_at(i)
                plan[0] = self.plan_at(pick(&scheme, wheel, PARENTS, &self.stream))[0]
                self.vary(plan, self.plan_at(next_below(&self.stream, PARENTS)))
                self.ranks[i].cost = self.score(plan)
            sort_ranked(self.ranks, spare, PARENTS + count)
            spent += count

    cdef void vary(self, Plan* plan, const Plan* mate) noexcept nogil:
        # One changed gene moves a plane by little, so mutation rewrites runs of them. It starts
        # before the hit, if there is one, since nothing later can help.
        cdef Stream* stream = &self.stream
        cdef int kind = next_bits(stream) >> 61, length, _run
        cdef int first = next_below(stream, min(plan.safe + 1, self.frames))
        if kind == 0:
            memcpy(plan.genes + first, mate.genes + first, self.frames - first)
            return
        if kind == 1:  # a new plan of two long legs, which can reach a gap that is far away
            first = next_below(stream, self.frames)
            memset(plan.genes, next_below(stream, STILL + 1), first)
            memset(plan.genes + first, next_below(stream, STILL + 1), self.frames - first)
            return
        if kind == 2:
            first = 0
        for _run in range(2 if kind < 5 else 1):
            length = min(1 + <int>next_below(stream, 20 if kind < 6 else 5), self.frames - first)
            memset(plan.genes + first, next_below(stream, STILL + 1), length)
            first += length
