from libc.stdint cimport uint32_t, uint8_t

cdef enum:
    LANES = 8  # contacts in a batch, as in contact_simd.h
    COLOURS = 32


cdef struct GraphEdge:
    # All that colouring needs of a contact.
    uint32_t a, b   # its bodies, from 1; `a` is 0 if it cannot be pushed, and `b` if RESOLVED
    uint32_t place  # LANES * its batch + its lane
    uint8_t colour


cdef struct Colouring:
    # How many contacts each colour of the constraint graph has.
    int overflow  # batches that come first, and have no colour
    uint32_t[COLOURS] sizes  # in contacts
    uint32_t static_colours  # a bit for each colour with a contact whose `a` cannot be pushed


# Sets their colours and places. `spare` has room for a number for each edge and body, and 1 more.
cdef void colour(
    GraphEdge* edges, Py_ssize_t count, int bodies, uint32_t* spare, Colouring* colouring
) noexcept nogil


cdef inline int batches_for(uint32_t contacts) noexcept nogil:
    # How many batches that many contacts fill.
    return (contacts + LANES - 1) // LANES
