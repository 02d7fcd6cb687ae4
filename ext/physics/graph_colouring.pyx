"""Sorts contacts into batches within which no two share a body, so that vectors can solve them."""

from libc.stdint cimport uint32_t
from libc.string cimport memset

from glengine._ext.core.bit_scan cimport highest_bit, lowest_bit
from glengine._ext.physics.contact cimport NO_COLOUR


cdef inline bint assign_colour(
    GraphEdge* edge, uint32_t* masks, bint recolour, Colouring* colouring
) noexcept nogil:
    # Contacts with what cannot move take the last colours, so that they have the last word.
    cdef uint32_t a = edge.a, b = edge.b, colour = edge.colour, free = ~(masks[a] | masks[b])
    if recolour and free:
        colour = edge.colour = lowest_bit(free) if a else highest_bit(free)
    if colour >= COLOURS or not free >> colour & 1:
        edge.colour = NO_COLOUR
        return False
    if a:
        masks[a] |= <uint32_t>1 << colour
    else:
        colouring.static_colours |= <uint32_t>1 << colour
    masks[b] |= <uint32_t>1 << colour
    colouring.sizes[colour] += 1
    return True


cdef int place_overflow(
    GraphEdge* edges, const uint32_t* waiting, Py_ssize_t count, uint32_t* last
) noexcept nogil:
    # A body with more contacts than colours: they fill batches in turn. Returns how many.
    # `last` starts as zeros, and holds 1 + the batch that each body was last in.
    cdef uint32_t place = 0
    cdef Py_ssize_t i
    cdef GraphEdge* edge
    for i in range(count):
        edge = &edges[waiting[i]]
        if edge.colour != NO_COLOUR:
            continue
        if (edge.a and last[edge.a] > place // LANES) or last[edge.b] > place // LANES:
            place += LANES - place % LANES
        last[edge.a] = last[edge.b] = place // LANES + 1
        edge.place = place
        place += 1
    return batches_for(place)


cdef void colour(
    GraphEdge* edges, Py_ssize_t count, int bodies, uint32_t* spare, Colouring* colouring
) noexcept nogil:
    cdef uint32_t* masks = spare + count  # of the colours that each body has
    cdef uint32_t[COLOURS] starts
    cdef Py_ssize_t i, uncoloured = 0
    memset(colouring, 0, sizeof(Colouring))
    memset(masks, 0, (bodies + 1) * 4)
    for i in range(count):  # a contact keeps its colour, since a new order shakes a stack
        if edges[i].b and not assign_colour(&edges[i], masks, False, colouring):
            spare[uncoloured] = i
            uncoloured += 1
    for i in range(uncoloured):
        assign_colour(&edges[spare[i]], masks, True, colouring)
    memset(masks, 0, (bodies + 1) * 4)
    colouring.overflow = place_overflow(edges, spare, uncoloured, masks)
    starts[0] = colouring.overflow * LANES
    for i in range(1, COLOURS):
        starts[i] = starts[i - 1] + batches_for(colouring.sizes[i - 1]) * LANES
    for i in range(count):  # in their own order, so that a colour's parts are apart in the world
        if edges[i].b and edges[i].colour != NO_COLOUR:
            edges[i].place = starts[edges[i].colour]
            starts[edges[i].colour] += 1
