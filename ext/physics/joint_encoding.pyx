"""A joint as snapshots and checksums hold it. `JointKind.fill` reads it back.

Stored snapshots and checksums depend on every byte.
"""

from libc.math cimport isfinite
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, strlen

from glengine._ext.physics.joint_solver cimport (
    DISTANCE,
    IMPULSES,
    MOUSE,
    REVOLUTE,
    WELD,
    WHEEL,
    Joint,
    JointSettings,
)
from glengine._ext.snapshots.encoder cimport Encoder, room
from glengine._ext.snapshots.msgpack cimport put_array, put_length, put_raw, put_tag, put_unsigned

cdef enum:
    MAX_BYTES = 480


cdef inline char* put_real(char* out, double value) noexcept nogil:
    # Compilers know this as one swap of bytes. Every CPU that the engine runs on is little-endian.
    cdef uint64_t word
    memcpy(&word, &value, 8)
    word = word if value == value else 0x7FF8000000000000ULL  # CPUs differ in a NaN's bits
    word = (word & 0x00FF00FF00FF00FFULL) << 8 | (word >> 8) & 0x00FF00FF00FF00FFULL
    word = (word & 0x0000FFFF0000FFFFULL) << 16 | (word >> 16) & 0x0000FFFF0000FFFFULL
    word = word << 32 | word >> 32
    return put_raw(put_tag(out, 0xCB), <const char*>&word, 8)


cdef inline char* put_flag(char* out, bint value) noexcept nogil:
    return put_tag(out, 0xC3 if value else 0xC2)


cdef inline char* put_text(char* out, const char* text) noexcept nogil:
    return put_raw(put_length(out, 0xD9, strlen(text)), text, strlen(text))


cdef inline char* put_tuple(char* out, int count) noexcept nogil:
    return put_text(put_array(out, count + 1), "tuple")


cdef inline char* put_vector(char* out, const double* vector) noexcept nogil:
    return put_real(put_real(put_text(put_array(out, 3), "vec2"), vector[0]), vector[1])


cdef inline char* put_settings(
    char* out, const JointSettings* s, int kind, bint collide
) noexcept nogil:
    # Names and values in turn, in the order of its class's keywords.
    cdef int count = 7 if kind == DISTANCE else 3 if kind == WELD else 5 if kind == MOUSE else 6
    out = put_tuple(out, 2 * count)
    if kind == DISTANCE:
        out = put_real(put_text(out, "length"), s.length)
    elif kind == MOUSE:
        out = put_vector(put_text(out, "target"), s.target)
    out = put_real(put_text(out, "frequency"), s.frequency)
    out = put_real(put_text(out, "damping_ratio"), s.damping_ratio)
    if kind not in (WELD, MOUSE):
        out = put_text(out, "limits")
        if isfinite(s.low):
            out = put_real(put_real(put_tuple(out, 2), s.low), s.high)
        else:
            out = put_tag(out, 0xC0)
        out = put_real(put_text(out, "motor_speed"), s.motor_speed)
    if kind in (REVOLUTE, WHEEL):
        out = put_real(put_text(out, "max_torque"), s.max_force)
    elif kind != WELD:
        out = put_real(put_text(out, "max_force"), s.max_force)
    return put_flag(put_text(out, "collide"), collide)


cdef int write_joint(
    Encoder out, const JointSettings* settings, const Joint* joint, bint removed
) except -1:
    cdef char* at = put_tuple(room(out, MAX_BYTES), 2)
    cdef int i
    at = put_vector(put_vector(at, settings.anchor_a), settings.anchor_b)
    at = put_real(put_vector(at, settings.axis), settings.angle)
    at = put_settings(at, settings, joint.terms.kind, joint.terms.collide)
    at = put_unsigned(put_unsigned(put_tuple(at, 5), joint.first), joint.second)
    at = put_tuple(at, IMPULSES + 5 + joint.strained)
    for i in range(IMPULSES):
        at = put_real(at, joint.impulses[i])
    for i in range(4):
        at = put_real(at, joint.applied[i])
    at = put_real(at, joint.step)
    if joint.strained:
        at = put_real(at, 1)
    out.at = put_flag(put_flag(at, joint.edited), removed)
    return 0
