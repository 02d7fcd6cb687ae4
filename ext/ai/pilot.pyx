"""The dodging pilot's search. A gene is one frame's direction: one of eight, or none."""

cimport cython
from libc.math cimport fabs, sqrt
from libc.stdint cimport uint8_t
from libc.string cimport memcpy, memmove, memset

from glengine._ext.ai.bullet_index cimport SEGMENT_FRAMES, SEGMENTS, Bullet, BulletIndex, Segment
from glengine._ext.ai.nav_grid cimport step_length, x_step, y_step
from glengine._ext.ai.selection cimport BOLTZMANN, Ranked, Scheme, build_wheel, pick, sort_ranked
from glengine._ext.core.memory cimport Block, Borrowed
from glengine._ext.core.rng cimport Stream, next_below, next_bits, seed_stream
from glengine._ext.rect cimport Rect
from glengine._ext.vec2 cimport Vec2, new_vec2, world_limit

cdef enum:
    GENE_LIMIT = 60
    PARENTS = 4
    CHILDREN = 6
    STAY = 8
    SAFE_MARGIN = 2  # hit radii within which a near miss costs something

MAX_GENES = GENE_LIMIT
MAX_BULLETS = 1 << 20


cdef struct Plan:
    uint8_t genes[64]
    int safe  # frames before it is hit


@cython.final
cdef class Planner:
    # A small population that lives on from frame to frame, so it has a loop of its own.

    cdef BulletIndex bullet_index
    cdef Stream stream
    cdef Plan plans[PARENTS + CHILDREN]
    cdef Ranked ranks[PARENTS + CHILDREN]
    cdef int frames
    cdef double frame, radius
    cdef double[2] origin
    cdef float[2] low, high, goal  # all measured from the origin
    cdef float[STAY + 1] step_x, step_y
    cdef float stride
    cdef readonly Py_ssize_t evaluations

    def __cinit__(self, double speed, double radius, double frame, int frames, seed):
        if not 1 <= frames <= GENE_LIMIT:
            raise ValueError(f"a plan has from 1 to {GENE_LIMIT} genes")
        self.bullet_index = BulletIndex()
        self.frames = frames
        self.frame = frame
        self.radius = radius
        self.stride = speed * frame
        seed_stream(&self.stream, seed)
        cdef int i
        for i in range(STAY):
            self.step_x[i] = x_step(i) * speed * frame / step_length(i, False)
            self.step_y[i] = y_step(i) * speed * frame / step_length(i, False)
        for i in range(PARENTS + CHILDREN):
            self.ranks[i].index = i
            memset(self.plans[i].genes, STAY, 64)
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
            for i in range(PARENTS + CHILDREN)
        ])
        stream = self.stream.a, self.stream.b, self.stream.c, self.stream.d
        return stream, plans, (
            self.origin[0], self.origin[1], self.low[0], self.low[1], self.high[0], self.high[1]
        )

    def resume(self, tuple stream not None, tuple plans not None, tuple places not None):
        """Take up a dump. Raises ValueError."""
        cdef bytes genes
        cdef int i
        if sorted([index for index, _, _ in plans]) != list(range(PARENTS + CHILDREN)):
            raise ValueError("a pilot's plans are out of order")
        for i, (index, genes, safe) in enumerate(plans):
            if len(genes) != self.frames or max(genes) > STAY or not 0 <= safe <= self.frames:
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
        self.bullet_index.build(near_low, near_high, SAFE_MARGIN, self.frames)
        self.evolve(budget)
        cdef Segment first
        self.trace_segment(self.plan_at(0).genes, 0, 0, &first)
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
        cdef Bullet* bullets = self.bullet_index.reserve(count)
        cdef double radius
        for i in range(count):
            radius = (<const double*>radii.data)[i if radii.count > 1 else 0]
            if not (
                fabs(xy[0]) + fabs(xy[1]) + fabs(v[0]) + fabs(v[1]) + radius <= world_limit()
                and radius >= 0
            ):
                self.bullet_index.reserve(0)
                raise ValueError(
                    f"bullet {i} needs finite numbers and a radius of 0 or more, not position "
                    f"{xy[0], xy[1]}, velocity {v[0], v[1]} and radius {radius}"
                )
            bullets[i] = Bullet(
                xy[0] - position.x, xy[1] - position.y, v[0] * self.frame, v[1] * self.frame,
                radius + self.radius,
            )
            xy, v = xy + 2, v + 2
        return 0

    def route(self):
        """The bytes of the best plan's places, as float64 pairs."""
        cdef Block memory = Block(16 * (self.frames + 1))
        cdef double* out = <double*>memory.data
        cdef Segment segment
        cdef int i
        out[0], out[1] = self.origin[0], self.origin[1]
        segment.x[SEGMENT_FRAMES] = segment.y[SEGMENT_FRAMES] = 0
        for i in range(self.frames):
            if i % SEGMENT_FRAMES == 0:
                self.trace_segment(
                    self.plan_at(0).genes + i, segment.x[SEGMENT_FRAMES], segment.y[SEGMENT_FRAMES],
                    &segment,
                )
            out[2 * i + 2] = self.origin[0] + segment.x[i % SEGMENT_FRAMES + 1]
            out[2 * i + 3] = self.origin[1] + segment.y[i % SEGMENT_FRAMES + 1]
        return memory

    cdef inline void trace_segment(
        self, const uint8_t* genes, float x, float y, Segment* out
    ) noexcept nogil:
        cdef int i
        out.x[0], out.y[0] = x, y
        for i in range(SEGMENT_FRAMES):
            x = min(max(x + self.step_x[genes[i]], self.low[0]), self.high[0])
            y = min(max(y + self.step_y[genes[i]], self.low[1]), self.high[1])
            out.x[i + 1], out.y[i + 1] = x, y

    cdef double score(self, Plan* plan) noexcept nogil:
        # A cost. Living longer outweighs all else; then come room, the goal and a steady course.
        cdef float[SEGMENT_FRAMES] nearest
        cdef Segment segment
        cdef double cost = 0, weight = 1, dx, dy
        cdef float worst
        cdef int index, first, i, turns = 0
        self.evaluations += 1
        segment.x[SEGMENT_FRAMES] = segment.y[SEGMENT_FRAMES] = 0
        for index in range((self.frames + SEGMENT_FRAMES - 1) // SEGMENT_FRAMES):
            first = index * SEGMENT_FRAMES
            self.trace_segment(
                plan.genes + first, segment.x[SEGMENT_FRAMES], segment.y[SEGMENT_FRAMES], &segment
            )
            self.bullet_index.measure(index, &segment, nearest)
            worst = SAFE_MARGIN * SAFE_MARGIN
            for i in range(min(self.frames - first, SEGMENT_FRAMES)):
                worst = min(nearest[i], worst)
                if worst < 1:
                    plan.safe = first + i
                    return 1000 * (self.frames - plan.safe) - 100 * worst
            dx = segment.x[SEGMENT_FRAMES] - self.goal[0]
            dy = segment.y[SEGMENT_FRAMES] - self.goal[1]
            dx = sqrt(dx * dx + dy * dy) / self.stride  # frames from the goal
            cost += weight * (SAFE_MARGIN * SAFE_MARGIN - worst + 20 * dx / (dx + 100))
            weight *= 0.85
        plan.safe = self.frames
        for i in range(1, self.frames):
            turns += plan.genes[i] != plan.genes[i - 1]
        # Beyond the plan, roughly: how long it would last if it stayed where it ended.
        for i in range(SEGMENT_FRAMES):
            segment.x[i], segment.y[i] = segment.x[SEGMENT_FRAMES], segment.y[SEGMENT_FRAMES]
        self.bullet_index.measure(SEGMENTS - 1, &segment, nearest)
        for i in range(SEGMENT_FRAMES):
            if nearest[i] < 1:
                cost += 0.25 * (SEGMENT_FRAMES - i)
                break
        return cost + 0.08 * turns

    cdef void evolve(self, Py_ssize_t budget) noexcept nogil:
        cdef Scheme scheme = Scheme(BOLTZMANN, True, 0.8, 0.2)
        cdef Ranked[PARENTS + CHILDREN] spare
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
            build_wheel(&scheme, self.ranks, PARENTS, spent / <double>budget, wheel)
            count = min(budget - spent, CHILDREN)
            for i in range(PARENTS, PARENTS + count):
                plan = self.plan_at(i)
                plan[0] = self.plan_at(pick(&scheme, wheel, PARENTS, &self.stream))[0]
                self.mutate(plan, self.plan_at(next_below(&self.stream, PARENTS)))
                self.ranks[i].cost = self.score(plan)
            sort_ranked(self.ranks, spare, PARENTS + count)
            spent += count

    cdef void mutate(self, Plan* plan, const Plan* mate) noexcept nogil:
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
            memset(plan.genes, next_below(stream, STAY + 1), first)
            memset(plan.genes + first, next_below(stream, STAY + 1), self.frames - first)
            return
        if kind == 2:
            first = 0
        for _run in range(2 if kind < 5 else 1):
            length = min(1 + <int>next_below(stream, 20 if kind < 6 else 5), self.frames - first)
            memset(plan.genes + first, next_below(stream, STAY + 1), length)
            first += length
