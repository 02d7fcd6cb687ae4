cimport cython


@cython.final
cdef class RecordMaker:
    # Makes instances of a frozen dataclass with four slots, without the cost of its `__init__`.
    cdef object cls
    cdef tuple slots

    # A new one with those values.
    cdef object make(self, first, second, third, fourth)
