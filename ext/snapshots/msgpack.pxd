# Writes MessagePack, always in its shortest form, and floats as doubles.

from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy


cdef inline char* put_bits(char* at, int tag, uint64_t value, int size) noexcept nogil:
    # A tag, and then `size` bytes with the highest first. Like all here, it returns their end.
    cdef int i
    (<uint8_t*>at)[0] = tag
    for i in range(size):
        (<uint8_t*>at)[1 + i] = <uint8_t>(value >> 8 * (size - 1 - i))
    return at + 1 + size


cdef inline char* put_tag(char* at, int tag) noexcept nogil:
    # 0xC0 is None, 0xC2 False and 0xC3 True.
    return put_bits(at, tag, 0, 0)


cdef inline char* put_unsigned(char* at, uint64_t value) noexcept nogil:
    # At most 9 bytes, as for each that follows.
    if value < 128:
        return put_tag(at, value)
    if value >> 32:
        return put_bits(at, 0xCF, value, 8)
    if value >> 16:
        return put_bits(at, 0xCE, value, 4)
    return put_bits(at, 0xCD, value, 2) if value >> 8 else put_bits(at, 0xCC, value, 1)


cdef inline char* put_signed(char* at, int64_t value) noexcept nogil:
    # Any int64.
    if value >= 0:
        return put_unsigned(at, value)
    if value >= -32:
        return put_tag(at, value & 0xFF)
    if value >= -0x8000:
        return put_bits(at, 0xD0, value, 1) if value >= -0x80 else put_bits(at, 0xD1, value, 2)
    return put_bits(at, 0xD2, value, 4) if value >> 31 == -1 else put_bits(at, 0xD3, value, 8)


cdef inline char* put_double(char* at, double value) noexcept nogil:
    # Its very bits.
    cdef uint64_t bits
    memcpy(&bits, &value, 8)
    return put_bits(at, 0xCB, bits, 8)


cdef inline char* put_array(char* at, size_t count) noexcept nogil:
    # The start of an array of that many items.
    if count < 16:
        return put_tag(at, 0x90 | count)
    return put_bits(at, 0xDD, count, 4) if count >> 16 else put_bits(at, 0xDC, count, 2)


cdef inline char* put_length(char* at, int tag, size_t size) noexcept nogil:
    # The start of a string for a `tag` of 0xD9, or of bytes for 0xC4.
    if size < 32 and tag == 0xD9:
        return put_tag(at, 0xA0 | size)
    if size >> 16:
        return put_bits(at, tag + 2, size, 4)
    return put_bits(at, tag + 1, size, 2) if size >> 8 else put_bits(at, tag, size, 1)


cdef inline char* put_raw(char* at, const char* data, size_t size) noexcept nogil:
    # Bytes that are MessagePack already.
    memcpy(at, data, size)
    return at + size
