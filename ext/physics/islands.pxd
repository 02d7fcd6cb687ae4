from glengine._ext.core.memory cimport Scratch
from glengine._ext.physics.body_set cimport Roster
from glengine._ext.physics.contact cimport Contact
from glengine._ext.physics.joint_set cimport Joints


cdef inline double time_to_sleep() noexcept nogil:
    return 0.5


# Puts to sleep each group of touching or joined bodies that have all been at rest for that long.
cdef int settle(
    Roster roster, const Contact* contacts, Py_ssize_t count, Joints joints, Scratch memory
) except -1 nogil
