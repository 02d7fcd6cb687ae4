cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy


cdef struct Stream:
    # The state of a generator.
    uint64_t a, b, c, d


@cython.final
cdef class Random:
    # A stream that Python can use.
    cdef Stream stream
    cdef object guard          # the store of the world that it belongs to, or None
    cdef const size_t* holder  # the thread that holds that store, or 0


# Starts a stream from any Python integer.
cdef int seed_stream(Stream* stream, object seed) except -1

# A draw from the standard normal distribution.
cdef double next_normal(Stream* stream) noexcept nogil


cdef inline uint64_t scramble(uint64_t z) noexcept nogil:
    # The output function of SplitMix64 (Steele, Lea and Flood 2014): a 64-bit bijection.
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL
    return z ^ (z >> 31)


cdef inline uint64_t mix(uint64_t digest, uint64_t word) noexcept nogil:
    # One more word into a checksum.
    return scramble(digest + 0x9E3779B97F4A7C15ULL + scramble(word))


cdef inline uint64_t mix_real(uint64_t digest, double number) noexcept nogil:
    # One more double into a checksum.
    cdef uint64_t bits
    number += 0.0  # -0.0 counts as 0.0
    memcpy(&bits, &number, 8)
    return mix(digest, bits if number == number else 1)  # CPUs differ in a NaN's bits


cdef inline double hashed_angle(uint64_t bits) noexcept nogil:
    # Scrambled bits as degrees: a direction to separate two things on one point, with no stream.
    return (bits >> 40) * (360.0 / (1 << 24))


cdef inline uint64_t next_bits(Stream* s) noexcept nogil:
    # xoshiro256**, Blackman and Vigna 2018.
    cdef uint64_t result = s.b * 5
    result = ((result << 7) | (result >> 57)) * 9
    cdef uint64_t shifted = s.b << 17
    s.c ^= s.a
    s.d ^= s.b
    s.b ^= s.c
    s.a ^= s.d
    s.c ^= shifted
    s.d = (s.d << 45) | (s.d >> 19)
    return result


cdef inline double next_unit(Stream* s) noexcept nogil:
    # Uniform in [0, 1).
    return <double><long long>(next_bits(s) >> 11) * (1.0 / 9007199254740992.0)


cdef inline uint32_t next_below(Stream* s, uint32_t count) noexcept nogil:
    # Uniform in [0, count), with a bias under count / 2^32.
    return <uint32_t>(((next_bits(s) >> 32) * count) >> 32)
