"""Turns pixels as OpenGL reads them back into pictures as numpy holds them."""

from libc.string cimport memcpy

from glengine._ext.core.memory cimport Borrowed


def flip_to_rgb(rgba, rgb, Py_ssize_t width):
    """Fill rows of RGB, top first, from as many of RGBA, bottom first."""
    if not 0 < width < 1 << 20:
        raise ValueError(f"a picture cannot be {width} pixels wide")
    cdef Borrowed source = Borrowed(rgba, 4 * width), target = Borrowed(rgb, 3 * width)
    cdef Py_ssize_t row, x
    cdef const char* line
    cdef char* out
    if source.count != target.count or target.view.readonly:
        raise ValueError("the rows do not fit the picture")
    with nogil:
        for row in range(target.count):
            line = source.data + (source.count - 1 - row) * 4 * width
            out = target.data + row * 3 * width
            for x in range(width - 1):  # the next pixel overwrites the fourth byte
                memcpy(out + 3 * x, line + 4 * x, 4)
            memcpy(out + 3 * (width - 1), line + 4 * (width - 1), 3)
