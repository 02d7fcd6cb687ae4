"""An immutable 2D vector."""

cimport cython
from libc.math cimport fabs, sqrt

from glengine._ext.core.trig cimport atan2_degrees, sincos_degrees

from numbers import Real

from glengine._lazy import np

LIMIT = world_limit()


cdef Vec2 new_vec2(double x, double y):
    cdef Vec2 vector = Vec2.__new__(Vec2)
    vector.x = x
    vector.y = y
    return vector


cdef Pair read_pair(object value, str name) except *:
    if type(value) is Vec2:
        return Pair((<Vec2>value).x, (<Vec2>value).y)
    cdef double x, y
    try:
        if type(value) is not tuple and isinstance(value, (set, dict, bytes)):
            raise TypeError
        x, y = value
    except TypeError:
        raise TypeError(f"{name} must be two numbers (x, y), not {value!r}") from None
    except (ValueError, OverflowError):
        raise ValueError(f"{name} must be two numbers (x, y), not {value!r}") from None
    return Pair(x, y)


cdef Pair read_finite(object value, str name) except *:
    cdef Pair pair = read_pair(value, name)
    if not (fabs(pair.x) <= world_limit() and fabs(pair.y) <= world_limit()):
        raise ValueError(f"{name} must be finite and at most 1e12 in size, not {value!r}")
    return pair


cdef double read_any_number(object value, str name) except? -1:
    cdef double number
    try:
        number = value
    except TypeError:
        raise TypeError(f"{name} must be a number, not {value!r}") from None
    except OverflowError:
        number = 2 * world_limit()
    if not fabs(number) <= world_limit():
        raise ValueError(f"{name} must be finite and at most 1e12 in size, not {value!r}")
    return number


def finite_vector(value, str name not None):
    """`value` as a Vec2, or an error that calls it `name`."""
    cdef Pair pair = read_finite(value, name)
    return new_vec2(pair.x, pair.y)


def finite_number(value, str name not None):
    """`value` as a float, or an error that calls it `name`."""
    return read_number(value, name)


def finite_factors(value, str name not None):
    """Like `finite_vector`, but one number stands for both x and y."""
    return finite_vector((value, value) if is_number(value) else value, name)


def non_negative_number(value, str name not None):
    """`value` as a float of 0 or more, or an error that calls it `name`."""
    cdef double number = read_number(value, name)
    if number < 0:
        raise ValueError(f"{name} must not be negative, not {value!r}")
    return number


def positive_number(value, str name not None):
    """`value` as a float above zero, or an error that calls it `name`."""
    cdef double number = read_number(value, name)
    if number <= 0:
        raise ValueError(f"{name} must be greater than 0, not {value!r}")
    return number


cdef inline bint is_pair(value):
    return type(value) is Vec2 or isinstance(value, (tuple, list))


cdef inline bint is_number(value):
    return type(value) is float or type(value) is int or isinstance(value, Real)


@cython.final
@cython.freelist(32)
@cython.collection_type("sequence")
cdef class Vec2:
    """An immutable (x, y) vector. Any two numbers will do wherever one is expected.

    Angles are degrees clockwise from +x, with y down. Results are the same bits on every CPU.
    """

    def __init__(self, double x=0, double y=0):
        self.x = x
        self.y = y

    @staticmethod
    def from_angle(angle, length=1.0):
        """The vector of that length that points along `angle`."""
        cdef double sine, cosine, size = read_number(length, "length")
        sincos_degrees(read_number(angle, "angle"), &sine, &cosine)
        return new_vec2(cosine * size, sine * size)

    @property
    def length(self):
        """The distance from the origin."""
        return sqrt(self.x * self.x + self.y * self.y)

    @property
    def angle(self):
        """The direction, from -180 to 180. The zero vector's is 0."""
        return atan2_degrees(self.y, self.x)

    def dot(self, other):
        """The dot product."""
        cdef Pair o = read_pair(other, "other")
        return self.x * o.x + self.y * o.y

    def cross(self, other):
        """The 2D cross product: positive when `other` lies clockwise of this vector."""
        cdef Pair o = read_pair(other, "other")
        return self.x * o.y - self.y * o.x

    def normalize(self):
        """The same direction at length 1. The zero vector stays zero."""
        cdef double largest = max(fabs(self.x), fabs(self.y))
        if self.x == 0 and self.y == 0:
            return self
        cdef double x = self.x, y = self.y
        if not 1e-150 < largest < 1e150:  # the squares would underflow or overflow
            x, y = x / largest, y / largest
        cdef double length = sqrt(x * x + y * y)
        return new_vec2(x / length, y / length)

    def rotate(self, angle):
        """This vector turned clockwise by `angle` degrees."""
        cdef double sine, cosine
        sincos_degrees(read_number(angle, "angle"), &sine, &cosine)
        return new_vec2(self.x * cosine - self.y * sine, self.x * sine + self.y * cosine)

    def lerp(self, other, double t):
        """The point `t` of the way to `other`: this vector at 0, `other` at 1."""
        cdef Pair o = read_pair(other, "other")
        return new_vec2(self.x * (1 - t) + o.x * t, self.y * (1 - t) + o.y * t)

    def project(self, onto):
        """The part of this vector that lies along `onto`, which must not be zero."""
        return along(self, onto, "onto")

    def reflect(self, normal):
        """This vector bounced off a surface with that normal, of any length but zero."""
        cdef Vec2 part = along(self, normal, "normal")
        return new_vec2(self.x - 2 * part.x, self.y - 2 * part.y)

    def __add__(self, other):
        if not is_pair(other):
            return NotImplemented
        cdef Pair o = read_pair(other, "what is added to a Vec2")
        return new_vec2(self.x + o.x, self.y + o.y)

    def __radd__(self, other):
        return self.__add__(other)

    def __sub__(self, other):
        if not is_pair(other):
            return NotImplemented
        cdef Pair o = read_pair(other, "what is taken from a Vec2")
        return new_vec2(self.x - o.x, self.y - o.y)

    def __rsub__(self, other):
        if not is_pair(other):
            return NotImplemented
        cdef Pair o = read_pair(other, "what a Vec2 is taken from")
        return new_vec2(o.x - self.x, o.y - self.y)

    def __mul__(self, other):
        if not is_number(other):
            return NotImplemented
        cdef double factor = other
        return new_vec2(self.x * factor, self.y * factor)

    def __rmul__(self, other):
        return self.__mul__(other)

    def __truediv__(self, other):
        if not is_number(other):
            return NotImplemented
        cdef double divisor = other
        if divisor == 0:
            raise ZeroDivisionError("a Vec2 was divided by zero")
        return new_vec2(self.x / divisor, self.y / divisor)

    def __neg__(self):
        return new_vec2(0 - self.x, 0 - self.y)

    def __bool__(self):
        return self.x != 0 or self.y != 0

    def __eq__(self, other):
        if type(other) is Vec2:
            return self.x == (<Vec2>other).x and self.y == (<Vec2>other).y
        if is_pair(other):
            return (self.x, self.y) == tuple(other)
        return NotImplemented

    def __hash__(self):
        return hash((self.x, self.y))

    def __len__(self):
        return 2

    @cython.boundscheck(True)
    @cython.wraparound(True)
    def __getitem__(self, index):
        cdef object pair = (self.x, self.y)
        return pair[index]

    def __iter__(self):
        return iter((self.x, self.y))

    def __array__(self, dtype=None, copy=None):
        return np.array((self.x, self.y), dtype)

    def __setattr__(self, name, value):
        raise AttributeError(
            f"a Vec2 cannot be changed, so .{name} cannot be set: assign a new one, "
            "as in entity.position = (5, entity.y), or set entity.x or entity.y"
        )

    def __reduce__(self):
        return Vec2, (self.x, self.y)

    def __repr__(self):
        return f"Vec2({self.x!r}, {self.y!r})"

    # Above numpy's scalars and below its arrays: `np.float64(2) * v` is a Vec2.
    __array_priority__ = -1.0


cdef Vec2 along(Vec2 vector, axis, str name):
    cdef Pair a = read_pair(axis, name)
    cdef double square = a.x * a.x + a.y * a.y
    if square == 0:
        raise ValueError(f"{name} must not be the zero vector")
    cdef double part = (vector.x * a.x + vector.y * a.y) / square
    return new_vec2(a.x * part, a.y * part)
