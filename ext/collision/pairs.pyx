"""Lists of pairs that touch, as searches, the solver and events pass them around."""

cimport cython
from libc.stdint cimport uint64_t

from glengine._ext.collision.collider cimport Touch
from glengine._ext.core.memory cimport Scratch

from functools import cache

from glengine._lazy import np
from glengine.errors import Error

HIT = [
    ("first_id", "u8"), ("second_id", "u8"), ("first", "i4"), ("second", "i4"),
    ("normal", "f8", 2), ("depth", "f8"), ("point", "f8", 2), ("impulse", "f8"),
    ("time", "f4"), ("flags", "i4"),
]


@cache
def hit_type():
    return np.dtype(HIT)


cdef int raise_too_many_pairs() except -1 nogil:
    with gil:
        raise Error(f"more than {max_pairs():,} pairs touch at once: spread the entities out")


@cython.final
cdef class PairList:
    def __cinit__(self):
        self.memory = Scratch()

    def __len__(self):
        return self.count

    def clear(self):
        self.count = 0

    def take(self):
        """The hits, as a read-only array of HIT records."""
        data = (<char*>self.hits)[:self.count * sizeof(Hit)] if self.count else b""
        return np.frombuffer(data, hit_type())

    cdef int append(self, const Hit* hit) except -1 nogil:
        if self.count == max_pairs():
            raise_too_many_pairs()
        self.hits = <Hit*>self.memory.reserve((self.count + 1) * sizeof(Hit))
        self.hits[self.count] = hit[0]
        self.count += 1
        return 0

    cdef int add(
        self, uint64_t body, int kind, uint64_t other, Touch touch, double impulse
    ) except -1 nogil:
        cdef Hit hit = Hit(body, other, 0, 0, touch, impulse, 1, kind | STOPPED)
        return self.append(&hit)
