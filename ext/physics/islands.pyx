"""Islands: bodies that touch or are joined fall asleep, and wake, together."""

from libc.math cimport fabs
from libc.stdint cimport uint32_t

from glengine._ext.core.memory cimport Scratch
from glengine._ext.physics.body cimport Body
from glengine._ext.physics.body_set cimport BodySet, record_for
from glengine._ext.physics.contact cimport RESOLVED, Contact
from glengine._ext.physics.joint_set cimport Joints
from glengine._ext.physics.joint_solver cimport Joint

cdef enum:
    MOVING = 1
    DRIFTING = 2  # slow, but with nothing of its own to stop it
    ANCHORED = 4  # something fixed holds it


cdef struct IslandNode:
    int parent
    int status  # at a root: of the whole island


cdef inline int root_of(IslandNode* nodes, int i) noexcept nogil:
    while nodes[i].parent != i:
        nodes[i].parent = nodes[nodes[i].parent].parent
        i = nodes[i].parent
    return i


cdef inline void unite(IslandNode* nodes, int awake, int a, int b, bint supports) noexcept nogil:
    a, b = min(a, b), max(a, b)
    a = root_of(nodes, a)
    if b >= awake:
        nodes[a].status |= ANCHORED * supports
        return
    b = root_of(nodes, b)
    a, b = min(a, b), max(a, b)
    nodes[b].parent = a
    nodes[a].status |= nodes[b].status


cdef inline int status_of(BodySet body_set, const Body* body) noexcept nogil:
    if record_for(body_set, body).sleep_time < time_to_sleep():
        return MOVING
    return DRIFTING * (
        (fabs(body.vx) + fabs(body.vy) > 1e-4 and body.props.damping_loss == 0)
        or (fabs(body.spin) > 1e-6 and body.props.angular_damping_loss == 0)
    )


cdef int sleep_islands(
    BodySet body_set, const Contact* contacts, Py_ssize_t count, Joints joints, Scratch memory
) except -1 nogil:
    cdef int root, status, awake = body_set.awake
    cdef IslandNode* nodes = <IslandNode*>memory.reserve(awake * sizeof(IslandNode))
    cdef const Joint* joint
    cdef Py_ssize_t i
    for i in range(awake):
        nodes[i] = IslandNode(i, status_of(body_set, &body_set.bodies[i]))
    for i in range(count):
        unite(nodes, awake, contacts[i].a, contacts[i].b, not contacts[i].flags & RESOLVED)
    for i in range(joints.count):
        joint = joints.active[i]
        unite(nodes, awake, joint.a, joint.b, True)
        if joint.terms.motor_speed != 0 and joint.terms.max_force > 0:
            nodes[root_of(nodes, min(joint.a, joint.b))].status |= MOVING
    for i in range(awake):
        root = root_of(nodes, i)
        status = nodes[root].status
        if not status & MOVING and (status & ANCHORED or not status & DRIFTING):
            body_set.put_to_sleep(&body_set.bodies[i], <uint32_t>body_set.bodies[root].id + 1)
    return 0
