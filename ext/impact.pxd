from glengine._ext.body cimport Body
from glengine._ext.contact cimport Contact
from glengine._ext.memory cimport Scratch


# Bounces the bodies that are free to, and marks the contacts that need nothing more as exempt.
cdef int resolve_impacts(
    Body* bodies, Contact* contacts, Py_ssize_t count, double dt, Scratch memory
) except -1 nogil
