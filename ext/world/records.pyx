"""Makes the `Hit`, `Contact` and `Tile` objects that games get."""

cimport cython


cdef extern from "Python.h":
    """
    #define allocate(cls) ((PyTypeObject*)(cls))->tp_alloc((PyTypeObject*)(cls), 0)
    #define set_slot(slot, record, value) Py_TYPE(slot)->tp_descr_set(slot, record, value)
    """
    object allocate(cls)
    int set_slot(slot, record, value) except -1

from types import MemberDescriptorType


@cython.final
cdef class RecordMaker:
    def __cinit__(self, type cls not None):
        self.cls, self.slots = cls, tuple([vars(cls)[name] for name in cls.__match_args__])
        if {type(slot) for slot in self.slots} != {MemberDescriptorType}:
            raise TypeError(f"{cls.__name__} does not keep its fields in slots")

    cdef object make_pair(self, first, second):
        record = allocate(self.cls)
        set_slot(self.slots[0], record, first)
        set_slot(self.slots[1], record, second)
        return record

    cdef object make(self, first, second, third, fourth):
        record = self.make_pair(first, second)
        set_slot(self.slots[2], record, third)
        set_slot(self.slots[3], record, fourth)
        return record
