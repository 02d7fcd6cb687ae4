"""One number of many joints at once, for a JointGroup. Each function skips the dead joints."""

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy

from glengine._ext.core.memory cimport Block, Borrowed
from glengine._ext.ecs.columns cimport ANGLE, real
from glengine._ext.ecs.store cimport Slot, Store, check_thread
from glengine._ext.ecs.table cimport Table
from glengine._ext.physics.joint_set cimport JointHandle, force_of, is_joint_alive


cdef inline bint is_usable(JointHandle handle) except -1:
    if handle is None or handle.owner is None:
        return False
    check_thread(handle.owner.store)
    return is_joint_alive(handle)


cdef inline double angle_of(Store store, uint64_t identity) noexcept:
    if identity == 0:
        return 0
    cdef Slot slot = store.slots[<uint32_t>identity]
    return real(&(<Table>store.tables[slot.table]).columns[ANGLE], slot.row)


def living(tuple joints not None):
    return [handle for handle in joints if is_usable(handle)]


def read(tuple joints not None, str name not None):
    """The "angle", "motor_speed" or "force" of each, as read-only doubles."""
    cdef bint is_angle = name == "angle", is_force = name == "force"
    cdef Block memory = Block(len(joints) * sizeof(double))
    cdef double* out = <double*>memory.data
    cdef JointHandle handle
    for handle in joints:
        if not is_usable(handle):
            continue
        if is_angle:
            out[0] = (
                angle_of(handle.owner.store, handle.joint.second)
                - angle_of(handle.owner.store, handle.joint.first) - handle.settings.angle
            )
        else:
            out[0] = force_of(&handle.joint) if is_force else handle.settings.motor_speed
        out += 1
    return memory.data[:<char*>out - memory.data]


def set_motor_speeds(tuple joints not None, speeds):
    """From doubles that have been checked: one for all, or one for each."""
    cdef Borrowed given = Borrowed(speeds, sizeof(double))
    cdef list handles = living(joints)
    cdef const char* source = given.data
    cdef JointHandle handle
    if given.count != 1 and given.count != len(handles):
        raise ValueError(f"motor_speed needs 1 value or {len(handles)}, not {given.count}")
    for handle in handles:
        memcpy(&handle.settings.motor_speed, source, sizeof(double))
        handle.apply_settings()
        source += sizeof(double) * (given.count > 1)
