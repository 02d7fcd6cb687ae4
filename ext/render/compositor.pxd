from libc.stdint cimport int64_t, uint32_t

from glengine._ext.rect cimport Rect
from glengine._ext.render.batch cimport Batch
from glengine._ext.render.camera cimport Pose
from glengine._ext.render.quad_drawer cimport NativeDrawer
from glengine._ext.vec2 cimport Pair


cdef class NativeCompositor:
    # The target that is drawn on, and the view of it. Its Python subclass adds offscreen targets.
    cdef public Batch batch
    cdef readonly NativeDrawer drawer
    cdef public list targets    # the last is drawn on
    cdef readonly object target  # the part of that in `viewport`
    cdef public Rect viewport
    cdef readonly list caches   # each has a `release_unused`, which `start` calls
    cdef readonly Pose view     # None until one is set on this target
    cdef Pair size              # of the target, in the game's units
    cdef double pixels          # its width in the framebuffer
    cdef double pixel_rows      # and its height
    cdef Pair half              # from the middle of the view to its sides
    cdef Pair grid              # a corner of a screen pixel, in what is drawn
    cdef readonly int64_t frame  # how many have begun
    cdef public bint is_lasting  # what is drawn now will be kept, so text takes no short cuts
    cdef public bint sharpens_for_text  # the subclass's `sharpen` is called before any is drawn
    cdef object bound           # the target that GL is set up for
    cdef object scissor
    cdef double nudge
    cdef object pack_color      # for what `read_color` cannot read by itself
    cdef dict named_colors

    # A colour as the 32 bits of a quad. `name` is what an error calls it.
    cdef uint32_t read_color(self, object color, str name) except? 0x01020304
    # Draws in that part of the screen from now on.
    cdef int use_viewport(self, Rect viewport) except -1
    # In pixel art, the nearest pose that is a whole number of screen pixels from the origin.
    cdef Pose snapped(self, Pose pose)
    # Puts a point of what is drawn next in the middle of the target.
    cdef int use_view(self, Pose pose) except -1
