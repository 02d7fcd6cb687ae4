"""A world's animations, as native code sees them."""

cimport cython
from libc.stdint cimport uint32_t
from libc.string cimport memset

from glengine._ext.core.memory cimport Block, Scratch


@cython.final
cdef class Reels:
    def __cinit__(self):
        self.memory = Scratch()
        self.blocks = []

    cdef int add(self, uint32_t name, list frames, ends, double seconds) except -1:
        cdef uint32_t i, count = len(frames), known = self.shelf.count
        cdef Block block = Block(12 * count)
        cdef Reel reel = Reel(<double*>block.data, <uint32_t*>(block.data + 8 * count), count, 0)
        for i in range(count):
            (<double*>reel.ends)[i], (<uint32_t*>reel.frames)[i] = ends[i], frames[i]
        self.blocks.append(block)
        reels = <Reel*>self.memory.reserve(max(name + 1, known) * sizeof(Reel))
        if name >= known:
            memset(reels + known, 0, (name - known) * sizeof(Reel))
        reels[name] = reel
        reels[name].seconds = seconds
        self.shelf = ReelShelf(reels, max(name + 1, known))
        return 0
