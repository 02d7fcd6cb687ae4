from glengine._ext.core.memory cimport Block, Scratch
from glengine._ext.ecs.store cimport Store


cdef struct Seen:
    # What an encoder knows of an object, in a hash table by address.
    void* key
    int number  # among the things, or -1, or ANCHOR
    int text    # the index of the bytes that stand for it, or -1


cdef struct Thing:
    # An object that values refer to by number.
    void* info  # its TypeInfo
    size_t start, stop  # of its entry in the buffer
    bint described      # or waiting to be
    bint tracked
    double[2] numbers   # of a NativeState: what `save` gave


cdef class Encoder:
    # Writes values as MessagePack. glengine/world/snapshots/writer.py has the half that is Python.
    cdef Store store
    cdef bint labels       # what is not tracked counts only by its label, as in a checksum
    cdef object is_opaque  # None, or says which objects count only by their identity
    cdef object untracked  # the class that marks a value as such
    cdef list things
    cdef list states       # by thing: what it had when it was tracked
    cdef list texts, kept
    cdef dict infos
    cdef object last_info, last_function, last_class, last_name
    cdef Thing* records
    cdef int* queue        # of the tracked, in the order of their describing
    cdef int queued, done
    cdef Seen* seen
    cdef size_t seen_count, seen_mask
    cdef char* at          # where the next byte goes
    cdef char* end
    cdef Scratch buffer, record_memory, queue_memory
    cdef Block seen_memory

    # Makes the buffer larger.
    cdef int grow(self, size_t size) except -1
    # Appends a value. If it is `tracked`, a restore puts back the state of all that it holds.
    cdef int write(self, value, bint tracked, int depth) except -1
    # Appends a tuple's start, for that many values to follow.
    cdef int begin_tuple(self, size_t count) except -1


cdef class NativeState:
    # The base of the engine's objects that an encoder describes and restores without Python.

    # Whether it can be described as a part of that store's world.
    cdef bint belongs_to(self, Store store) noexcept
    # Appends one array: None, and then the values that its Kind reads back.
    cdef int describe(self, Encoder out, bint tracked) except -1
    # Its state: an object that never changes, and two numbers. A checksum does not call it.
    cdef object save(self, double* numbers)
    # Undoes `save`.
    cdef int restore(self, state, const double* numbers) except -1


cdef inline char* room(Encoder out, size_t size) except NULL:
    # Where that many bytes can be written. Then set `out.at` to their end.
    if <size_t>(out.end - out.at) < size:
        out.grow(size)
    return out.at
