from libc.stdint cimport uint32_t

from glengine._ext.core.rng cimport Stream

cdef enum:
    # The selection methods.
    ROULETTE, TOURNAMENT, BOLTZMANN


cdef struct Scheme:
    # How parents are chosen.
    int kind
    bint ranked  # go by the order of the costs, and not by their sizes
    double first_temperature, last_temperature


cdef struct Ranked:
    # An individual's cost, and the index of its genome.
    double cost
    uint32_t tiebreak  # equal genomes have equal ones, so that sorting makes them neighbours
    int index


# Reads (name, ranked, first temperature, last temperature).
cdef Scheme read_scheme(tuple settings) except *

# Sorts by cost, then tiebreak, then index. `spare` is room for as many again.
cdef void sort_ranked(Ranked* items, Ranked* spare, int count) noexcept nogil

# Fills `wheel` with running totals of the chances of `count` sorted items. `progress` is 0 to 1.
cdef void build_wheel(
    const Scheme* scheme, const Ranked* items, int count, double progress, double* wheel
) noexcept nogil

# The place of a parent among the items that were weighed.
cdef int pick(const Scheme* scheme, const double* wheel, int count, Stream* stream) noexcept nogil
