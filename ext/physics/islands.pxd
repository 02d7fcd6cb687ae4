from glengine._ext.core.memory cimport Scratch
from glengine._ext.physics.body_set cimport BodySet
from glengine._ext.physics.body_state cimport StartVelocity
from glengine._ext.physics.contact cimport Contact
from glengine._ext.physics.joint_set cimport Joints


cdef inline double time_to_sleep() noexcept nogil:
    # Seconds at rest, after which an island sleeps.
    return 0.5


# Puts to sleep each group of touching or joined bodies that have all been at rest for that long.
# In a pile that is nearly there, it damps the bodies that still rock.
cdef int sleep_islands(
    BodySet body_set, const Contact* contacts, Py_ssize_t count, Joints joints,
    const StartVelocity* starts, Scratch memory,
) except -1 nogil
