"""The seeded generator."""

cimport cython
from cpython.pythread cimport PyThread_get_thread_ident
from libc.math cimport sqrt
from libc.stdint cimport int64_t, uint64_t

from glengine._ext.core.memory cimport Borrowed
from glengine._ext.core.trig cimport log, sincos_degrees
from glengine._ext.vec2 cimport new_vec2, read_number

from operator import index

from glengine._lazy import np


cdef int seed_stream(Stream* stream, object seed) except -1:
    cdef uint64_t state, step = 0x9E3779B97F4A7C15ULL
    try:
        state = index(seed) & 0xFFFFFFFFFFFFFFFF
    except TypeError:
        raise TypeError(f"seed must be an integer, not {seed!r}") from None
    stream.a = scramble(state + step)
    stream.b = scramble(state + 2 * step)
    stream.c = scramble(state + 3 * step)
    stream.d = scramble(state + 4 * step)
    return 0


cdef double next_normal(Stream* stream) noexcept nogil:
    # The polar method, Marsaglia and Bray 1964.
    cdef double u = 0, v, square = 0
    while not 0 < square < 1:
        u = 2 * next_unit(stream) - 1
        v = 2 * next_unit(stream) - 1
        square = u * u + v * v
    return u * sqrt(-2 * log(square) / square)


cdef uint64_t next_up_to(Stream* stream, uint64_t limit) noexcept nogil:
    # Exactly uniform in [0, most], by masking and drawing again.
    cdef uint64_t mask = limit, value
    cdef int shift
    for shift in range(6):
        mask |= mask >> (1 << shift)
    while True:
        value = next_bits(stream) & mask
        if value <= limit:
            return value


cdef inline int check_thread(Random generator) except -1:
    cdef size_t holder = 0 if generator.holder == NULL else generator.holder[0]
    if holder != 0 and holder != <size_t>PyThread_get_thread_ident():
        generator.guard.check_thread()
    return 0


@cython.final
@cython.no_gc_clear
cdef class Random:
    """Random(seed=0)

    Random numbers that are the same for a seed on every CPU.

    With `size`, a count or a shape, a method gives a numpy array in place of one value.
    """

    def __cinit__(self, seed=0):
        seed_stream(&self.stream, seed)

    def random(self, size=None):
        """A float from 0 up to, but not including, 1."""
        check_thread(self)
        if size is None:
            return next_unit(&self.stream)
        result = np.empty(size)
        cdef Borrowed out = Borrowed(result, 8)
        cdef Py_ssize_t i
        for i in range(out.count):
            (<double*>out.data)[i] = next_unit(&self.stream)
        return result

    def uniform(self, low, high, size=None):
        """A float between `low` and `high`. With `size`, both may be arrays that broadcast."""
        check_thread(self)
        cdef double start
        if size is None:
            start = read_number(low, "low")
            return start + (read_number(high, "high") - start) * next_unit(&self.stream)
        lows = np.asarray(low, float)
        span = np.broadcast_to(np.asarray(high, float) - lows, size)
        if not np.isfinite(span).all():
            raise ValueError(f"low and high must be finite, not {low!r} and {high!r}")
        return lows + span * self.random(size)

    def randint(self, low, high, size=None):
        """An integer from `low` to `high`, both included."""
        check_thread(self)
        cdef int64_t first = index(low), last = index(high)
        if first > last:
            raise ValueError(f"low ({low}) must not be above high ({high})")
        cdef uint64_t limit = <uint64_t>last - <uint64_t>first
        if size is None:
            return <int64_t>(<uint64_t>first + next_up_to(&self.stream, limit))
        result = np.empty(size, np.int64)
        cdef Borrowed out = Borrowed(result, 8)
        cdef Py_ssize_t i
        for i in range(out.count):
            (<uint64_t*>out.data)[i] = <uint64_t>first + next_up_to(&self.stream, limit)
        return result

    def normal(self, mean=0.0, deviation=1.0, size=None):
        """A float from the bell curve with that mean and standard deviation."""
        check_thread(self)
        cdef double middle = read_number(mean, "mean"), spread = read_number(deviation, "deviation")
        if size is None:
            return middle + spread * next_normal(&self.stream)
        result = np.empty(size)
        cdef Borrowed out = Borrowed(result, 8)
        cdef Py_ssize_t i
        for i in range(out.count):
            (<double*>out.data)[i] = middle + spread * next_normal(&self.stream)
        return result

    def direction(self, size=None):
        """A Vec2 of length 1; with a count for `size`, a (size, 2) array of them."""
        check_thread(self)
        cdef double sine, cosine
        if size is None:
            sincos_degrees(360 * next_unit(&self.stream), &sine, &cosine)
            return new_vec2(cosine, sine)
        result = np.empty((index(size), 2))
        cdef Borrowed out = Borrowed(result, 16)
        cdef double* xy = <double*>out.data
        cdef Py_ssize_t i
        for i in range(out.count):
            sincos_degrees(360 * next_unit(&self.stream), xy + 2 * i + 1, xy + 2 * i)
        return result

    @cython.boundscheck(True)
    def choice(self, items):
        """One item of a sequence."""
        check_thread(self)
        cdef Py_ssize_t count = len(items)
        if count == 0:
            raise ValueError("cannot choose from an empty sequence")
        return items[next_up_to(&self.stream, count - 1)]

    @cython.boundscheck(True)
    def shuffle(self, list items not None):
        """Put a list in a random order, in place."""
        check_thread(self)
        cdef Py_ssize_t i, j
        for i in range(len(items) - 1, 0, -1):
            j = next_up_to(&self.stream, i)
            items[i], items[j] = items[j], items[i]


def get_state(Random generator not None):
    return generator.stream.a, generator.stream.b, generator.stream.c, generator.stream.d


def set_state(Random generator not None, tuple words not None):
    if not any(words):
        raise ValueError("a generator cannot be all zeros")
    generator.stream.a, generator.stream.b, generator.stream.c, generator.stream.d = words
