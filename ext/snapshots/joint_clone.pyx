"""Gives a fork of a world the joints of its original."""

from libc.stdint cimport uint64_t

from glengine._ext.ecs.store cimport Handle, Store, check_thread
from glengine._ext.physics.joint_set cimport JointHandle, Joints


cdef object twin_of_body(Store store, Handle body):
    if body is None:
        return None
    twin = store.entity(<uint64_t>body.born << 32 | body.slot) if body.generation else None
    if twin is None:
        table = store.table_of(type(body))
        twin = store.new_handle(body.table if table is None else table, 0)
    return twin


def clone_joints(Joints source not None, Joints target not None):
    """The target's store has the same ids. Returns each joint with its twin."""
    cdef JointHandle handle, twin
    cdef list pairs = []
    check_thread(source.store)
    check_thread(target.store)
    target.replace([])
    for joint in source.handles[:]:
        made = JointHandle.__new__(type(joint))
        first, second = joint._bodies
        made._bodies = twin_of_body(target.store, first), twin_of_body(target.store, second)
        made._world, made._made = target.store.world, True
        handle, twin = joint, made
        twin.owner, twin.removed = target, handle.removed
        twin.settings, twin.joint = handle.settings, handle.joint  # a tick sets its pointers anew
        target.handles.append(twin)
        pairs.append((joint, made))
    return pairs
