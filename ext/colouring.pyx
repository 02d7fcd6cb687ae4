"""Sorts contacts into batches within which no two share a body, so that vectors can solve them."""

from libc.stdint cimport uint32_t
from libc.string cimport memset

from glengine._ext.bit_scan cimport highest_bit, lowest_bit
from glengine._ext.body cimport Body
from glengine._ext.contact cimport EXEMPT, NO_COLOUR, Contact
from glengine._ext.memory cimport Scratch


cdef inline bint paint(
    Contact* c, const Body* bodies, uint32_t* masks, bint afresh
) noexcept nogil:
    # Contacts with what cannot move take the last colours, so that they have the last word.
    cdef bint fixed = bodies[c.a].build.inverse_mass == 0
    cdef uint32_t* a = &masks[0 if fixed else bodies[c.a].lane]
    cdef uint32_t* b = &masks[bodies[c.b].lane]
    cdef uint32_t free = ~(a[0] | b[0])
    if afresh and free:
        c.colour = highest_bit(free) if fixed else lowest_bit(free)
    if c.colour >= COLOURS or not free >> c.colour & 1:
        c.colour = NO_COLOUR
        return False
    a[0] |= <uint32_t>(not fixed) << c.colour
    b[0] |= <uint32_t>1 << c.colour
    return True


cdef int place_overflow(
    const Contact* contacts, const Body* bodies, const uint32_t* waiting, Py_ssize_t count,
    uint32_t* last, uint32_t* places,
) noexcept nogil:
    # A body with more contacts than colours: they fill batches in turn. Returns how many.
    # `last` starts as zeros, and holds 1 + the batch that each body was last in.
    cdef const Contact* c
    cdef uint32_t a, b, place = 0
    cdef Py_ssize_t i
    for i in range(count):
        c = &contacts[waiting[i]]
        if c.colour != NO_COLOUR:
            continue
        a, b = bodies[c.a].lane if bodies[c.a].build.inverse_mass > 0 else 0, bodies[c.b].lane
        if (a and last[a] > place // LANES) or last[b] > place // LANES:
            place += LANES - place % LANES
        last[a] = last[b] = place // LANES + 1
        places[waiting[i]] = place
        place += 1
    return (place + LANES - 1) // LANES


cdef int colour(
    Contact* contacts, Py_ssize_t count, const Body* bodies, int lanes, Scratch memory, Plan* plan
) except -1 nogil:
    cdef uint32_t* places = <uint32_t*>memory.reserve((2 * count + lanes) * 4)
    cdef uint32_t* waiting = places + count
    cdef uint32_t* masks = waiting + count  # of the colours that each body has
    cdef uint32_t[COLOURS] sizes, starts
    cdef Py_ssize_t i, unpainted = 0
    cdef Contact* c
    memset(sizes, 0, sizeof(sizes))
    memset(masks, 0, lanes * 4)
    for i in range(count):  # a contact keeps its colour, since a new order shakes a stack
        c = &contacts[i]
        if c.flags & EXEMPT:
            continue
        if paint(c, bodies, masks, False):
            sizes[c.colour] += 1
        else:
            waiting[unpainted] = i
            unpainted += 1
    for i in range(unpainted):
        c = &contacts[waiting[i]]
        if paint(c, bodies, masks, True):
            sizes[c.colour] += 1
    memset(masks, 0, lanes * 4)
    plan.overflow = place_overflow(contacts, bodies, waiting, unpainted, masks, places)
    plan.places, plan.batches, plan.unfilled_count = places, plan.overflow, 0
    for i in range(COLOURS):
        starts[i] = plan.batches * LANES
        plan.batches += (sizes[i] + LANES - 1) // LANES
        if sizes[i] % LANES:
            plan.unfilled[plan.unfilled_count] = plan.batches - 1
            plan.unfilled_count += 1
    for i in range(count):
        c = &contacts[i]
        if not c.flags & EXEMPT and c.colour != NO_COLOUR:
            places[i] = starts[c.colour]
            starts[c.colour] += 1
    return 0
