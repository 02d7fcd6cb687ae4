from libc.stdint cimport uint64_t


cdef extern from "core/bit_scan.h" nogil:
    # The places of the lowest and highest set bits of a word that is not 0.
    int lowest_bit(uint64_t word) noexcept
    int highest_bit(uint64_t word) noexcept
