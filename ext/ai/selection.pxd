from libc.stdint cimport uint32_t

from glengine._ext.core.rng cimport Stream

cdef enum:
    ROULETTE, TOURNAMENT, BOLTZMANN


cdef struct Scheme:
    # How parents are chosen.
    int kind
    bint ranked  # go by the order of the costs, and not by their sizes
    double first_temperature, last_temperature


cdef struct Ranked:
    double cost
    uint32_t tie  # equal genomes have equal ones, so that sorting makes them neighbours
    int index


# Reads (name, ranked, first temperature, last temperature).
cdef Scheme read_scheme(tuple settings) except *

# Sorts by cost, then tie, then index. `spare` is room for as many again.
cdef void sort_ranked(Ranked* items, Ranked* spare, int count) noexcept nogil

# Fills `wheel` with running totals of the chances of `count` sorted items. `progress` is 0 to 1.
cdef void weigh(
    const Scheme* scheme, const Ranked* items, int count, double progress, double* wheel
) noexcept nogil

# The place of a parent among the items that were weighed.
cdef int pick(const Scheme* scheme, const double* wheel, int count, Stream* stream) noexcept nogil
