from glengine._ext.physics.joint_solver cimport Joint, JointSettings
from glengine._ext.snapshots.encoder cimport Encoder

# Appends the last five values of a joint's description, which follow its class and its bodies.
cdef int write_joint(
    Encoder out, const JointSettings* settings, const Joint* joint, bint removed
) except -1
