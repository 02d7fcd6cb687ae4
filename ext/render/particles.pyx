"""Particles are never stepped: shaders/particle.vert works out where each one is from its age."""

cimport cython
from libc.math cimport fabs, floor, sqrt

from glengine._ext.core.memory cimport Block
from glengine._ext.core.rng cimport Stream, next_unit, seed_stream
from glengine._ext.core.trig cimport sincos_degrees
from glengine._ext.vec2 cimport Vec2


cdef struct Particle:
    float x, y, vx, vy
    float second, fraction  # of its birth: one float would blur after hours of play
    float spin, lifetime


cdef struct Span:
    double low, high


cdef inline double pick(Stream* stream, Span span) noexcept nogil:
    return span.low + (span.high - span.low) * next_unit(stream)


cdef inline float clamp_float(double number) noexcept nogil:
    return number if fabs(number) < 1e18 else 1e18


cdef inline bint is_alive(const Particle* particle, double now) noexcept nogil:
    return now - particle.second - particle.fraction < particle.lifetime


@cython.final
cdef class ParticleRing:
    """A ring in `memory`. When it is full, a new particle takes the place of the oldest.

    It holds the last `count` of the `total` that were ever made.
    """

    cdef readonly Block memory
    cdef readonly Py_ssize_t count
    cdef readonly unsigned long long total
    cdef Particle* ring
    cdef readonly Py_ssize_t capacity
    cdef Py_ssize_t first
    cdef Stream stream
    cdef Span lifetime, speed, spin
    cdef double spread

    def __cinit__(self, Py_ssize_t capacity, seed, lifetime, speed, spin, double spread):
        if not 0 < capacity < 1 << 26:
            raise ValueError(f"there cannot be room for {capacity} particles")
        self.memory = Block(capacity * sizeof(Particle))
        self.ring, self.capacity, self.spread = <Particle*>self.memory.data, capacity, spread
        seed_stream(&self.stream, seed)
        self.lifetime.low, self.lifetime.high = lifetime
        self.speed.low, self.speed.high = speed
        self.spin.low, self.spin.high = spin

    def add(
        self, size_t count, Vec2 start not None, Vec2 end not None, double since, double until,
        double direction, double radius, Vec2 velocity not None,
    ):
        """Born evenly from `since` to `until`, on the way from `start` to `end`."""
        cdef Particle* new
        cdef double part, sine, cosine, away, speed, second = floor(since)
        cdef size_t i
        for i in range(count - min(count, <size_t>self.capacity), count):
            new = self.at(self.count)
            self.total += 1
            if self.count < self.capacity:
                self.count += 1
            else:
                self.first = self.at(1) - self.ring
            part, away, sine, cosine = (i + 1.0) / count, 0, 0, 0
            if radius:
                away = radius * sqrt(next_unit(&self.stream))
                sincos_degrees(360 * next_unit(&self.stream), &sine, &cosine)
            new.second = clamp_float(second)
            new.fraction = clamp_float(since - second + (until - since) * part)
            new.x = clamp_float(start.x + (end.x - start.x) * part + away * cosine)
            new.y = clamp_float(start.y + (end.y - start.y) * part + away * sine)
            part, speed = next_unit(&self.stream) - 0.5, pick(&self.stream, self.speed)
            sincos_degrees(direction + self.spread * part, &sine, &cosine)
            new.vx = clamp_float(velocity.x + speed * cosine)
            new.vy = clamp_float(velocity.y + speed * sine)
            new.spin = clamp_float(pick(&self.stream, self.spin))
            new.lifetime = clamp_float(pick(&self.stream, self.lifetime))

    def expire(self, double now):
        """Forget the oldest ones that are over."""
        while self.count and not is_alive(self.at(0), now):
            self.first, self.count = self.at(1) - self.ring, self.count - 1

    def count_alive(self, double now):
        cdef Py_ssize_t i, alive = 0
        for i in range(self.count):
            alive += is_alive(self.at(i), now)
        return alive

    def newest(self, size_t most):
        """Where that many are in `memory`, oldest first: at most two (start, end), in bytes."""
        cdef Py_ssize_t count = min(most, <size_t>self.count)
        start = <char*>self.at(self.count - count) - self.memory.data
        end = start + count * sizeof(Particle)
        runs = (start, min(end, self.memory.size)), (0, end - self.memory.size)
        return [(start, end) for start, end in runs if end > start]

    cdef inline Particle* at(self, Py_ssize_t index) noexcept nogil:
        index += self.first
        return &self.ring[index if index < self.capacity else index - self.capacity]
