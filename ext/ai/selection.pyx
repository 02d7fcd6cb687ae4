"""Choosing parents: roulette, tournament and Boltzmann selection. A lower cost is fitter."""

from libc.math cimport isfinite
from libc.string cimport memcpy

from glengine._ext.core.memory cimport Block, Borrowed
from glengine._ext.core.rng cimport Stream, next_below, next_unit, seed_stream
from glengine._ext.core.trig cimport exp

SELECTIONS = ("roulette", "tournament", "boltzmann")

cdef enum:
    TOURNAMENT_SIZE = 3
    SMALL = 128


cdef Scheme read_scheme(tuple settings) except *:
    name, ranked, first, last = settings
    return Scheme(SELECTIONS.index(name), ranked, first, last)


cdef inline bint before(const Ranked* a, const Ranked* b) noexcept nogil:
    if a.cost != b.cost:
        return a.cost < b.cost
    return a.tiebreak < b.tiebreak if a.tiebreak != b.tiebreak else a.index < b.index


cdef void sort_by_counting(Ranked* items, Ranked* spare, int count) noexcept nogil:
    # An item's place is how many cost less. Counting them vectorises and has no branch to guess
    # wrongly. It goes by floats, so it leaves near ties for the exact comparison below.
    cdef float[SMALL] keys
    cdef int[SMALL] places, taken
    cdef double base = items[0].cost if isfinite(items[0].cost) else 0
    cdef int i, j, less
    cdef Ranked item
    for i in range(count):
        keys[i], taken[i], spare[i] = <float>(items[i].cost - base), 0, items[i]
    for i in range(count):
        less = 0
        for j in range(count):
            less += keys[j] < keys[i]
        places[i] = less
    for i in range(count):
        item, j = spare[i], places[i] + taken[places[i]]
        taken[places[i]] += 1
        while j > places[i] and before(&item, &items[j - 1]):
            items[j] = items[j - 1]
            j -= 1
        items[j] = item


cdef void sort_ranked(Ranked* items, Ranked* spare, int count) noexcept nogil:
    # A merge sort, with insertion for short runs.
    cdef int i, j, k, half = count // 2
    if 12 < count <= SMALL:
        sort_by_counting(items, spare, count)
        return
    cdef Ranked item
    if count <= 12:
        for i in range(1, count):
            item, j = items[i], i
            while j and before(&item, &items[j - 1]):
                items[j] = items[j - 1]
                j -= 1
            items[j] = item
        return
    sort_ranked(items, spare, half)
    sort_ranked(items + half, spare, count - half)
    memcpy(spare, items, half * sizeof(Ranked))
    i, j, k = 0, half, 0
    while i < half:
        if j < count and before(&items[j], &spare[i]):
            items[k] = items[j]
            j += 1
        else:
            items[k] = spare[i]
            i += 1
        k += 1


cdef inline double sigmoid(double progress) noexcept nogil:
    return 1 / (1 + exp(5 - 10 * progress))


cdef double temperature(const Scheme* scheme, double progress) noexcept nogil:
    cdef double cooled = (sigmoid(progress) - sigmoid(0)) / (sigmoid(1) - sigmoid(0))
    return scheme.first_temperature * (1 - cooled) + scheme.last_temperature * cooled


cdef void build_wheel(
    const Scheme* scheme, const Ranked* items, int count, double progress, double* wheel
) noexcept nogil:
    # Fitness is rescaled to run from 0 for the worst to 1 for the best, so its scale cannot
    # matter. Boltzmann's exponent is taken from the best, so it cannot overflow.
    cdef int i, rank = 0, first = 0, last = count - 1
    while first < last and not isfinite(items[first].cost):
        first += 1
    while last > first and not isfinite(items[last].cost):
        last -= 1
    cdef double best = items[first].cost / 2, span = items[last].cost / 2 - best
    cdef double heat = temperature(scheme, progress), total = 0, behind, chance = 1
    for i in range(count):
        if scheme.kind == TOURNAMENT:
            wheel[i] = items[i].cost
            continue
        if i and items[i].cost != items[i - 1].cost:
            rank = i
            if scheme.ranked:
                behind = rank / (count - 1.0)
            else:
                behind = (items[i].cost / 2 - best) / span if span > 0 and i <= last else 1
            chance = 1 - behind if scheme.kind == ROULETTE else exp(-behind / heat)
        total += chance
        wheel[i] = total


cdef int pick(const Scheme* scheme, const double* wheel, int count, Stream* stream) noexcept nogil:
    cdef int low = 0, half, other
    if scheme.kind == TOURNAMENT:
        low = next_below(stream, count)
        for _ in range(TOURNAMENT_SIZE - 1):
            other = next_below(stream, count)
            low = other if wheel[other] < wheel[low] else low
        return low
    cdef double spin = next_unit(stream) * wheel[count - 1]
    while count > 1:
        half = count // 2
        low += half * (wheel[low + half - 1] <= spin)
        count -= half
    return low


def tally(tuple settings not None, costs, double progress, Py_ssize_t draws):
    """How often each of some float64 costs is picked. It lets tests check the chances."""
    cdef Scheme scheme = read_scheme(settings)
    cdef Borrowed given = Borrowed(costs, 8)
    cdef int i, count = given.count
    cdef Block memory = Block(count * (2 * sizeof(Ranked) + 8))
    cdef Ranked* items = <Ranked*>memory.data
    cdef double* wheel = <double*>(items + 2 * count)
    cdef Stream stream
    seed_stream(&stream, 0)
    for i in range(count):
        items[i] = Ranked((<double*>given.data)[i], 0, i)
    sort_ranked(items, items + count, count)
    build_wheel(&scheme, items, count, progress, wheel)
    picks = [0] * count
    for _ in range(draws if count else 0):
        picks[items[pick(&scheme, wheel, count, &stream)].index] += 1
    return picks
