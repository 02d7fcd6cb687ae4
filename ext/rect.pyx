"""An immutable, axis-aligned rectangle."""

cimport cython

from glengine._ext.vec2 cimport Pair, new_vec2, read_number, read_pair


cpdef Rect as_rect(object value, str name):
    if type(value) is Rect:
        return value
    try:
        x, y, width, height = value
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name} must be (x, y, width, height), not {value!r}") from None
    try:
        return Rect(x, y, width, height)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name}: {error}") from None


@cython.final
@cython.collection_type("sequence")
cdef class Rect:
    """Rect(x, y, width, height)

    An immutable rectangle: its top left corner and its size, which is never negative.
    """

    def __cinit__(self, x, y, width, height):
        self.x = read_number(x, "x")
        self.y = read_number(y, "y")
        self.width = read_number(width, "width")
        self.height = read_number(height, "height")
        if self.width < 0 or self.height < 0:
            raise ValueError(f"a rectangle's size must not be negative: {width!r} by {height!r}")

    @staticmethod
    def from_center(center, size):
        """The rectangle of that (width, height) around `center`."""
        cdef Pair middle = read_pair(center, "center"), extent = read_pair(size, "size")
        return Rect(middle.x - extent.x / 2, middle.y - extent.y / 2, extent.x, extent.y)

    @property
    def right(self):
        return self.x + self.width

    @property
    def bottom(self):
        return self.y + self.height

    @property
    def center(self):
        return new_vec2(self.x + self.width / 2, self.y + self.height / 2)

    @property
    def size(self):
        return new_vec2(self.width, self.height)

    def contains(self, point):
        """Whether the point is inside. The left and top edges are; the other two are not."""
        cdef Pair p = read_pair(point, "point")
        return self.x <= p.x < self.x + self.width and self.y <= p.y < self.y + self.height

    def overlaps(self, other):
        """Whether the two share some area. Sharing only an edge is not overlapping."""
        return self.intersection(other) is not None

    def intersection(self, other):
        """The area that the two share, or None."""
        cdef Rect o = as_rect(other, "other")
        cdef double x = max(self.x, o.x), y = max(self.y, o.y)
        cdef double width = min(self.x + self.width, o.x + o.width) - x
        cdef double height = min(self.y + self.height, o.y + o.height) - y
        return Rect(x, y, width, height) if width > 0 and height > 0 else None

    def move(self, offset):
        """This rectangle shifted by `offset`."""
        cdef Pair by = read_pair(offset, "offset")
        return Rect(self.x + by.x, self.y + by.y, self.width, self.height)

    def inflate(self, double margin):
        """This rectangle with `margin` added on every side. A negative one shrinks it."""
        return Rect.from_center(
            self.center, (max(self.width + 2 * margin, 0), max(self.height + 2 * margin, 0))
        )

    def clamp(self, point):
        """The point in or on the rectangle that is nearest to `point`."""
        cdef Pair p = read_pair(point, "point")
        return new_vec2(
            min(max(p.x, self.x), self.x + self.width), min(max(p.y, self.y), self.y + self.height)
        )

    def __iter__(self):
        return iter((self.x, self.y, self.width, self.height))

    def __len__(self):
        return 4

    @cython.boundscheck(True)
    @cython.wraparound(True)
    def __getitem__(self, index):
        cdef object numbers = tuple(self)
        return numbers[index]

    def __eq__(self, other):
        if isinstance(other, (Rect, tuple)):
            return tuple(self) == tuple(other)
        return NotImplemented

    def __hash__(self):
        return hash(tuple(self))

    def __reduce__(self):
        return Rect, tuple(self)

    def __repr__(self):
        return f"Rect{tuple(self)!r}"
