"""Islands: bodies that touch or are joined fall asleep, and wake, together."""

from libc.math cimport fabs
from libc.stdint cimport uint32_t

from glengine._ext.core.memory cimport Scratch
from glengine._ext.physics.body cimport Body
from glengine._ext.physics.body_set cimport Roster, record_for
from glengine._ext.physics.contact cimport EXEMPT, Contact
from glengine._ext.physics.joint_set cimport Joints
from glengine._ext.physics.joint_solver cimport Joint

cdef enum:
    RESTLESS = 1
    DRIFTING = 2  # slow, but with nothing of its own to stop it
    ANCHORED = 4  # something fixed holds it


cdef struct Member:
    int parent
    int moods  # at a root: of the whole island


cdef inline int root_of(Member* members, int i) noexcept nogil:
    while members[i].parent != i:
        members[i].parent = members[members[i].parent].parent
        i = members[i].parent
    return i


cdef inline void unite(Member* members, int awake, int a, int b, bint holds) noexcept nogil:
    a, b = min(a, b), max(a, b)
    a = root_of(members, a)
    if b >= awake:
        members[a].moods |= ANCHORED * holds
        return
    b = root_of(members, b)
    a, b = min(a, b), max(a, b)
    members[b].parent = a
    members[a].moods |= members[b].moods


cdef inline int mood_of(Roster roster, const Body* body) noexcept nogil:
    if record_for(roster, body).rest < time_to_sleep():
        return RESTLESS
    return DRIFTING * (
        (fabs(body.vx) + fabs(body.vy) > 1e-4 and body.build.drag == 0)
        or (fabs(body.spin) > 1e-6 and body.build.angular_drag == 0)
    )


cdef int settle(
    Roster roster, const Contact* contacts, Py_ssize_t count, Joints joints, Scratch memory
) except -1 nogil:
    cdef int root, moods, awake = roster.awake
    cdef Member* members = <Member*>memory.reserve(awake * sizeof(Member))
    cdef const Joint* joint
    cdef Py_ssize_t i
    for i in range(awake):
        members[i] = Member(i, mood_of(roster, &roster.bodies[i]))
    for i in range(count):
        unite(members, awake, contacts[i].a, contacts[i].b, not contacts[i].flags & EXEMPT)
    for i in range(joints.count):
        joint = joints.active[i]
        unite(members, awake, joint.a, joint.b, True)
        if joint.terms.motor_speed != 0 and joint.terms.most_force > 0:
            members[root_of(members, min(joint.a, joint.b))].moods |= RESTLESS
    for i in range(awake):
        root = root_of(members, i)
        moods = members[root].moods
        if not moods & RESTLESS and (moods & ANCHORED or not moods & DRIFTING):
            roster.put_to_sleep(&roster.bodies[i], <uint32_t>roster.bodies[root].id + 1)
    return 0
