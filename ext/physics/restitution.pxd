from glengine._ext.core.memory cimport Scratch
from glengine._ext.physics.body cimport Body
from glengine._ext.physics.contact cimport Contact


# Bounces the bodies that are free to, and marks the contacts that need nothing more RESOLVED.
cdef int resolve_impacts(
    Body* bodies, Contact* contacts, Py_ssize_t count, double dt, Scratch memory
) except -1 nogil
