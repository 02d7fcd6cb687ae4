from libc.math cimport fabs

from glengine._ext.table cimport ANGLE, DENSITY, MASS, POSITION, SHAPE, Column, reals
from glengine._ext.trig cimport sincos_degrees


cdef struct Collider:
    # A placed shape: a circle if it has a radius, or else a box.
    double x, y
    double half_width, half_height, radius
    double cosine, sine


cdef struct Touch:
    # The normal points from the first shape to the second, which `depth` along it would free.
    double normal_x, normal_y
    double depth
    double x, y


# Whether two shapes are less than `skin` apart, and if so how they touch.
cdef bint collide(const Collider* a, const Collider* b, double skin, Touch* touch) noexcept nogil


cdef inline double solid_skin() noexcept nogil:
    # Solids that were just pushed apart still touch: the gap is only rounding.
    return 1e-6


cdef inline bint load_collider(const Column* columns, Py_ssize_t row, Collider* out) noexcept nogil:
    # False for an entity with no shape, which is loaded as a point.
    cdef const double* position = reals(&columns[POSITION], row)
    cdef const double* outline = reals(&columns[SHAPE], row)
    cdef double angle = reals(&columns[ANGLE], row)[0]
    out.x, out.y = position[0], position[1]
    out.half_width, out.half_height, out.radius = outline[0], outline[1], outline[2]
    out.cosine, out.sine = 1, 0
    if angle != 0 and outline[0] > 0:
        sincos_degrees(angle, &out.sine, &out.cosine)
    return outline[0] > 0 or outline[2] > 0


cdef inline double reach_x(const Collider* c) noexcept nogil:
    # Half the width of its bounding box.
    return fabs(c.cosine) * c.half_width + fabs(c.sine) * c.half_height + c.radius


cdef inline double reach_y(const Collider* c) noexcept nogil:
    return fabs(c.sine) * c.half_width + fabs(c.cosine) * c.half_height + c.radius


cdef inline double mass_of(const Column* columns, Py_ssize_t row) noexcept nogil:
    # The mass that was set, or else density times area.
    cdef double mass = reals(&columns[MASS], row)[0]
    if mass > 0:
        return mass
    cdef const double* outline = reals(&columns[SHAPE], row)
    cdef double area = 4 * outline[0] * outline[1] + 3.141592653589793 * outline[2] * outline[2]
    return area * reals(&columns[DENSITY], row)[0]
