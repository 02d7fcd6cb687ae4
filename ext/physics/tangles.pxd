from glengine._ext.core.memory cimport Scratch
from glengine._ext.physics.joint_set cimport Joints
from glengine._ext.physics.overlap_recovery cimport PushJob


# Call it once the overlaps are measured. It gives the contacts of each tangled pair one direction.
cdef int untangle(
    const PushJob* job, Py_ssize_t count, int awake, Joints joints, Scratch memory
) except -1 nogil
