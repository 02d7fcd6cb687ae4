cimport cython


@cython.final
cdef class RecordMaker:
    # Makes instances of a frozen dataclass with slots, without the cost of its `__init__`.
    cdef object cls
    cdef tuple slots

    # A new one of a class that has two.
    cdef object make_pair(self, first, second)
    # The same for four.
    cdef object make(self, first, second, third, fourth)
