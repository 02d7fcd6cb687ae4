from glengine._ext.contact cimport Contact
from glengine._ext.joints cimport Joints
from glengine._ext.memory cimport Scratch
from glengine._ext.roster cimport Roster


cdef inline double time_to_sleep() noexcept nogil:
    return 0.5


# Puts to sleep each group of touching or joined bodies that have all been at rest for that long.
cdef int settle(
    Roster roster, const Contact* contacts, Py_ssize_t count, Joints joints, Scratch memory
) except -1 nogil
