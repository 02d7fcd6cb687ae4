"""Puts the joints of copies of a game back as their template has them."""

from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memset

from glengine._ext.core.memory cimport Borrowed
from glengine._ext.ecs.store cimport Handle, check_thread, id_of, is_alive
from glengine._ext.physics.joint_set cimport JointHandle, Joints


cdef uint64_t id_of_end(Joints owner, end, const uint64_t* ids, Py_ssize_t width) except? 0:
    # An end is a serial number in the copy, a shared entity, or None.
    if type(end) is int:
        return ids[<Py_ssize_t>end] if 0 <= end < width else 0
    if end is None or (<Handle?>end).store is not owner.store:
        return 0
    return id_of(owner.store.slots, (<Handle>end).slot) if is_alive(end) else 1


cdef int renew(
    Joints owner, JointHandle handle, JointHandle model, tuple ends, const uint64_t* ids,
    Py_ssize_t width,
) except -1:
    memset(&handle.joint, 0, sizeof(handle.joint))
    handle.owner, handle.removed, handle.settings = owner, False, model.settings
    handle.joint.terms.kind = model.joint.terms.kind
    handle.joint.terms.collide = model.joint.terms.collide
    handle.apply_settings()
    first, second = ends
    handle.joint.first = id_of_end(owner, first, ids, width)
    handle.joint.second = id_of_end(owner, second, ids, width)
    (<object>handle)._bodies = (
        owner.store.entity(handle.joint.first) if type(first) is int else first,
        owner.store.entity(handle.joint.second) if type(second) is int else second,
    )
    return 0


def reset_joints(Joints owner not None, tuple joints not None, tuple template not None, which, ids):
    """`joints` are those of all copies, and `template` has a model and two ends for each of one's.

    `which` and `ids` are as `reset_table` takes and fills them.
    """
    cdef Borrowed chosen = Borrowed(which, 8), entities = Borrowed(ids, 8)
    cdef Py_ssize_t i, j, first, count = len(template)
    cdef Py_ssize_t width = entities.count // max(chosen.count, 1)
    cdef list relisted = []
    cdef JointHandle handle
    cdef bint is_broken
    cdef tuple own
    check_thread(owner.store)
    for i in range(chosen.count):
        first = (<int64_t*>chosen.data)[i] * count
        own, is_broken = joints[first:first + count], False
        for j in range(len(own)):
            handle, (model, ends) = <JointHandle?>own[j], template[j]
            if handle is None or model is None or handle.owner not in (None, owner):
                raise TypeError("a copy's joints are of its own world")
            is_broken |= handle.removed or handle.owner is None
            renew(owner, handle, model, ends, <uint64_t*>entities.data + i * width, width)
        if is_broken:  # a copy's joints are solved in the template's order
            relisted += own
    if relisted:
        moved = set(relisted)
        owner.handles = [each for each in owner.handles if each not in moved] + relisted
        owner.total = owner.count = 0
