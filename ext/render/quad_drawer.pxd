cdef struct Uniforms:
    # What shaders/quad.vert is given.
    float[6] view  # two axes and an offset, from the batch's coordinates to clip space
    float[4] tint
    float[2] shift
    float[3] units
    char[24] model  # all but the centre, of quads that are alike


cdef class NativeDrawer:
    # The draw call of a batch. Its Python subclass makes the programs and buffers.
    cdef Uniforms uniforms
    cdef readonly double pixel  # a screen pixel's size, in what is drawn
    cdef readonly tuple tint
    cdef public object surface  # what is being drawn on
    cdef public Py_ssize_t calls
    cdef dict pipelines
    cdef object atlas, blank_texture, surface_class
    cdef bint orphans

    # Multiplies all that is drawn from now on by four numbers, or by none. Flush first.
    cdef int set_tint(self, tuple tint) except -1
    # Draws what is in a pipeline's buffer.
    cdef int submit(self, pipeline, int count, int page, bytes model) except -1
