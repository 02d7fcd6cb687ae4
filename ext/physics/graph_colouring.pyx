"""Sorts contacts into batches within which no two share a body, so that vectors can solve them."""

from libc.stdint cimport uint32_t
from libc.string cimport memset

from glengine._ext.core.bit_scan cimport highest_bit, lowest_bit
from glengine._ext.physics.contact cimport NO_COLOUR


cdef inline bint paint(Tie* tie, uint32_t* masks, bint afresh, Plan* plan) noexcept nogil:
    # Contacts with what cannot move take the last colours, so that they have the last word.
    cdef uint32_t a = tie.a, b = tie.b, colour = tie.colour, free = ~(masks[a] | masks[b])
    if afresh and free:
        colour = tie.colour = lowest_bit(free) if a else highest_bit(free)
    if colour >= COLOURS or not free >> colour & 1:
        tie.colour = NO_COLOUR
        return False
    if a:
        masks[a] |= <uint32_t>1 << colour
    else:
        plan.anchored |= <uint32_t>1 << colour
    masks[b] |= <uint32_t>1 << colour
    plan.sizes[colour] += 1
    return True


cdef int place_overflow(
    Tie* ties, const uint32_t* waiting, Py_ssize_t count, uint32_t* last
) noexcept nogil:
    # A body with more contacts than colours: they fill batches in turn. Returns how many.
    # `last` starts as zeros, and holds 1 + the batch that each body was last in.
    cdef uint32_t place = 0
    cdef Py_ssize_t i
    cdef Tie* tie
    for i in range(count):
        tie = &ties[waiting[i]]
        if tie.colour != NO_COLOUR:
            continue
        if (tie.a and last[tie.a] > place // LANES) or last[tie.b] > place // LANES:
            place += LANES - place % LANES
        last[tie.a] = last[tie.b] = place // LANES + 1
        tie.place = place
        place += 1
    return batches_for(place)


cdef void colour(
    Tie* ties, Py_ssize_t count, int bodies, uint32_t* spare, Plan* plan
) noexcept nogil:
    cdef uint32_t* masks = spare + count  # of the colours that each body has
    cdef uint32_t[COLOURS] starts
    cdef Py_ssize_t i, unpainted = 0
    memset(plan, 0, sizeof(Plan))
    memset(masks, 0, (bodies + 1) * 4)
    for i in range(count):  # a contact keeps its colour, since a new order shakes a stack
        if ties[i].b and not paint(&ties[i], masks, False, plan):
            spare[unpainted] = i
            unpainted += 1
    for i in range(unpainted):
        paint(&ties[spare[i]], masks, True, plan)
    memset(masks, 0, (bodies + 1) * 4)
    plan.overflow = place_overflow(ties, spare, unpainted, masks)
    starts[0] = plan.overflow * LANES
    for i in range(1, COLOURS):
        starts[i] = starts[i - 1] + batches_for(plan.sizes[i - 1]) * LANES
    for i in range(count):  # in their own order, so that a colour's halves are apart in the world
        if ties[i].b and ties[i].colour != NO_COLOUR:
            ties[i].place = starts[ties[i].colour]
            starts[ties[i].colour] += 1
