# cython: nonecheck=True
"""The canvas's calls. Each checks its arguments and adds to the batch, with no Python between."""

cimport cython
from cpython.long cimport PyLong_AsLongAndOverflow
from libc.math cimport INFINITY, fabs
from libc.stdint cimport uint32_t

from glengine._ext.rect cimport Rect, as_rect
from glengine._ext.render.batch cimport Area, Quad, add_line, add_quad, shape_quad, to_turn
from glengine._ext.render.camera cimport Pose, new_pose, pose_of
from glengine._ext.render.compositor cimport NativeCompositor
from glengine._ext.render.glyph_packer cimport Lettering, draw_paragraph
from glengine._ext.text.typesetter cimport NativeTypesetter
from glengine._ext.vec2 cimport Pair, Vec2, read_finite, read_number, world_limit

from functools import wraps

from glengine._ext.vec2 import non_negative_number, positive_number
from glengine.errors import Error, suggestion

cdef dict ANCHORS = {
    "top_left": (0.0, 0.0), "top": (0.5, 0.0), "top_right": (1.0, 0.0),
    "left": (0.0, 0.5), "center": (0.5, 0.5), "right": (1.0, 0.5),
    "bottom_left": (0.0, 1.0), "bottom": (0.5, 1.0), "bottom_right": (1.0, 1.0),
}


cpdef tuple check_anchor(anchor):
    """How far across and down a box that point is."""
    if anchor not in ANCHORS:
        hint = suggestion(anchor, ANCHORS) or f": use one of {', '.join(ANCHORS)}"
        raise ValueError(f"{anchor!r} is not an anchor{hint}")
    return ANCHORS[anchor]


cpdef check_align(align):
    """How far across a box its lines are lined up."""
    if align not in ("left", "center", "right"):
        raise ValueError(f"align must be 'left', 'center' or 'right', not {align!r}")
    return ANCHORS[align][0]


cdef inline bint read_plain(value, double* number) noexcept:
    # Reads a float or an int within the world's range. Anything else takes the general path.
    cdef int overflow = 0
    if type(value) is float:
        number[0] = <double>value
    elif type(value) is int:
        number[0] = PyLong_AsLongAndOverflow(value, &overflow)
    else:
        return False
    return not overflow and fabs(number[0]) <= world_limit()


cdef inline bint read_point(value, Pair* point) noexcept:
    # The same for a Vec2 or a tuple of two.
    if type(value) is Vec2:
        point[0] = Pair((<Vec2>value).x, (<Vec2>value).y)
        return fabs(point.x) <= world_limit() and fabs(point.y) <= world_limit()
    return (
        type(value) is tuple and len(<tuple>value) == 2
        and read_plain((<tuple>value)[0], &point.x) and read_plain((<tuple>value)[1], &point.y)
    )


cdef inline double read_any(value, str name) except? -1:
    cdef double number
    return number if read_plain(value, &number) else read_number(value, name)


cdef inline double read_size(value, str name) except -1:
    cdef double number
    if read_plain(value, &number) and number >= 0:
        return number
    return non_negative_number(value, name)


cdef inline int read_box(value, double* box) except -1:
    # x, y, width and height.
    if (
        type(value) is tuple and len(<tuple>value) == 4
        and read_plain((<tuple>value)[0], box) and read_plain((<tuple>value)[1], box + 1)
        and read_plain((<tuple>value)[2], box + 2) and read_plain((<tuple>value)[3], box + 3)
        and box[2] >= 0 and box[3] >= 0
    ):
        return 0
    cdef Rect area = as_rect(value, "rect")
    box[0], box[1], box[2], box[3] = area.x, area.y, area.width, area.height
    return 0


cdef class NativeCanvas:
    # The base of ge.Canvas, which has the other private names that are used here.

    cdef NativeCompositor compositor  # None once it is closed
    cdef object camera
    cdef double lag
    cdef readonly Pose _view
    cdef dict regions  # by id, each with its image, which keeps that id in use
    cdef object font   # the latest, and its typesetter
    cdef NativeTypesetter typesetter

    def __init__(self, NativeCompositor compositor not None, camera, double lag):
        self.compositor, self.camera, self.lag = compositor, camera, lag
        self._set_view(new_pose(compositor.size.x / 2, compositor.size.y / 2, 1, 0))

    cdef inline NativeCompositor checked(self):
        if self.compositor is None:
            raise Error(
                "a canvas can be drawn on only during the Scene.draw call that it came with"
            )
        return self.compositor

    cdef inline bint is_gradient(self, color) except -1:
        return not isinstance(color, (tuple, str)) and isinstance(color, self._gradient_class)

    @property
    def _renderer(self):
        return self.checked()

    def _pose_of(self, camera):
        if not (camera is None or isinstance(camera, self._camera_class)):
            raise TypeError(f"expected a ge.Camera, not {camera!r}")
        return pose_of(self.camera if camera is None else camera, self.lag)

    def _set_view(self, Pose pose not None):
        cdef NativeCompositor compositor = self.checked()
        self._view = pose
        compositor.use_viewport(pose.viewport)
        compositor.use_view(pose)

    def in_world(self, camera=None):
        """Inside this `with`, coordinates are the world's, as a camera or the scene's sees it."""
        return InWorld(self, camera)

    def circle(self, center, radius, *, color=(255, 255, 255), outline=0):
        """A circle, or one at each row of an (n, 2) array."""
        cdef double size = 2 * read_size(radius, "radius")
        cdef NativeCompositor compositor = self.checked()
        cdef Pair at
        centres = None if read_point(center, &at) else self._points(center, "center")
        cdef double edge = read_size(outline, "outline")
        if self.is_gradient(color):
            for x, y in [(at.x, at.y)] if centres is None else centres.tolist():
                self._gradient_box(x, y, size, size, 0, size / 2, edge, color)
            return
        cdef uint32_t bits = compositor.read_color(color, "color")
        if centres is None:
            add_quad(
                compositor.batch, 0, shape_quad(size, size, 0, size / 2, edge, bits), at.x, at.y,
                size, size,
            )
        else:
            compositor.batch.shapes(centres, size, size, 0, size / 2, edge, bits)

    def rect(self, rect, *, color=(255, 255, 255), outline=0, radius=0, angle=0):
        """A rectangle (x, y, width, height), with corners of `radius`, turned about its centre."""
        cdef double[4] box
        read_box(rect, box)
        cdef NativeCompositor compositor = self.checked()
        cdef double turn = read_any(angle, "angle"), corner = read_size(radius, "radius")
        cdef double edge = read_size(outline, "outline")
        if self.is_gradient(color):
            x, y = box[0] + box[2] / 2, box[1] + box[3] / 2
            self._gradient_box(x, y, box[2], box[3], turn, corner, edge, color)
            return
        cdef uint32_t bits = compositor.read_color(color, "color")
        add_quad(
            compositor.batch, 0, shape_quad(box[2], box[3], turn, corner, edge, bits),
            box[0] + box[2] / 2, box[1] + box[3] / 2, box[2], box[3],
        )

    def line(self, start, end, *, color=(255, 255, 255), width=1):
        """A line with round ends, or one for each row of two (n, 2) arrays.

        Either may be one point for all. `line(points[:-1], points[1:])` draws a path.
        """
        cdef Pair a, b
        starts = ends = None
        if not (read_point(start, &a) and read_point(end, &b)):
            starts, ends = self._points(start, "start"), self._points(end, "end")
            if len(starts) == 1:
                starts = starts.repeat(len(ends), 0)
            elif len(ends) == 1:
                ends = ends.repeat(len(starts), 0)
            if starts.shape != ends.shape:
                raise ValueError(f"there are {len(starts)} starts but {len(ends)} ends")
        cdef NativeCompositor compositor = self.checked()
        cdef double thickness = read_size(width, "width")
        cdef uint32_t bits = compositor.read_color(color, "color")
        if starts is None:
            add_line(compositor.batch, a.x, a.y, b.x, b.y, thickness, bits)
        else:
            compositor.batch.lines(starts, ends, thickness, bits)

    def image(self, image, center, *, scale=1, angle=0, color=(255, 255, 255)):
        """An image, tinted by `color`. A file name is relative to the scene's file."""
        cdef NativeCompositor compositor = self.checked()
        cdef Quad quad
        cdef int page, x, y, width, height
        page, x, y, width, height = self.region_of(image)
        cdef Pair at = read_finite(center, "center")
        cdef double factor = read_any(scale, "scale")
        quad.area, quad.turn = Area(x, y, width, height), to_turn(read_any(angle, "angle"))
        quad.color = compositor.read_color(color, "color")
        add_quad(compositor.batch, page, quad, at.x, at.y, width * factor, height * factor)

    cdef object region_of(self, image):
        # The atlas only starts afresh between frames, so a region holds while the canvas does.
        if self.regions is None:
            self.regions = {}
        known = self.regions.get(id(image))
        if known is None:
            known = self.regions[id(image)] = self._locate(image), image
        return (<tuple>known)[0]

    def text(
        self, text, position, *, size=20, color=(255, 255, 255), anchor="top_left", font=None,
        width=None, align=None, outline=0, outline_color=(0, 0, 0), angle=0, reveal=None,
    ):
        """A string or a RichText, of `size` pixels to the em, in a `font`, wrapped to `width`.

        `anchor` is the point of it that lies at `position`: "center", "top", "left",
        "bottom_right" and so on. Its lines `align` to the "left", "center" or "right", by default
        as the anchor does. The `outline` is outside the letters. With `reveal`, only that many
        characters are shown, each where it will be in the end.
        """
        cdef Lettering how
        how.across, how.down = check_anchor(anchor)
        cdef NativeCompositor compositor = self.checked()
        if not (read_plain(size, &how.size) and how.size > 0):
            how.size = positive_number(size, "size")
        cdef Pair at
        if not read_point(position, &at):
            at = read_finite(position, "position")
        how.x, how.y, how.outline = at.x, at.y, read_size(outline, "outline")
        how.align = (how.across or -1) if align is None else check_align(align)
        how.angle = read_any(angle, "angle") if angle else 0
        how.reveal = INFINITY if reveal in (None, INFINITY) else read_any(reveal, "reveal")
        how.color = compositor.read_color(color, "color")
        how.outline_color = compositor.read_color(outline_color, "outline_color") if outline else 0
        if self.typesetter is None or font is not self.font:
            self.typesetter, self.font = self._typesetter_of(font), font
        draw_paragraph(
            compositor, self.typesetter.lay_out(text, how.size, width, self._load_image), how
        )


def close_canvas(NativeCanvas canvas not None):
    """Any further call of it raises."""
    canvas.compositor = canvas.regions = None


@cython.final
cdef class Shifted:
    """Inside this `with`, all that is drawn on a canvas is moved."""

    cdef NativeCanvas canvas
    cdef Pose before, pose

    def __cinit__(self, NativeCanvas canvas not None, Vec2 by not None):
        self.canvas, self.before = canvas, canvas._view
        self.pose = new_pose(self.before.x - by.x, self.before.y - by.y, 1, 0)

    def __enter__(self):
        self.canvas._set_view(self.pose)

    def __exit__(self, kind, error, traceback):
        self.canvas._set_view(self.before)


@cython.final
cdef class InWorld:
    """What `Canvas.in_world` gives. Like any of `contextlib`'s, it can also decorate a function."""

    cdef object canvas, camera, before

    def __cinit__(self, canvas, camera):
        self.canvas, self.camera = canvas, camera

    def __enter__(self):
        self.before = self.canvas._view
        self.canvas._set_view(self.canvas._pose_of(self.camera))

    def __exit__(self, kind, error, traceback):
        self.canvas._set_view(self.before)

    def __call__(self, function):
        @wraps(function)
        @cython.binding(True)
        def inside(*arguments, **options):
            with InWorld(self.canvas, self.camera):
                return function(*arguments, **options)

        return inside
