"""A world's animations, as native code sees them."""

cimport cython
from libc.stdint cimport uint32_t
from libc.string cimport memset

from glengine._ext.core.memory cimport Block, Scratch


@cython.final
cdef class ClipLibrary:
    def __cinit__(self):
        self.memory = Scratch()
        self.blocks = []

    cdef int add(self, uint32_t name, list frames, ends, double seconds) except -1:
        cdef uint32_t i, count = len(frames), known = self.array.count
        cdef Block block = Block(12 * count)
        cdef Clip clip = Clip(<double*>block.data, <uint32_t*>(block.data + 8 * count), count, 0)
        for i in range(count):
            (<double*>clip.ends)[i], (<uint32_t*>clip.frames)[i] = ends[i], frames[i]
        self.blocks.append(block)
        items = <Clip*>self.memory.reserve(max(name + 1, known) * sizeof(Clip))
        if name >= known:
            memset(items + known, 0, (name - known) * sizeof(Clip))
        items[name] = clip
        items[name].seconds = seconds
        self.array = ClipArray(items, max(name + 1, known))
        return 0
