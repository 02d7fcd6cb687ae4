"""Trigonometry, exp and log for the simulation. The C library's differ between platforms."""

from libc.math cimport INFINITY, NAN, copysign, fabs, floor, fmod, frexp, isfinite, ldexp, sqrt

# ln 2 in two parts. The first has 32 significant bits, so multiples of it are exact.
cdef double LN2_HIGH = 2977044471.0 / 4294967296.0
cdef double LN2_LOW = 1.9082149292705877e-10


cdef void sincos_degrees(double angle, double* sine, double* cosine) noexcept nogil:
    if not fabs(angle) < 1e9:
        if not isfinite(angle):
            sine[0] = cosine[0] = NAN
            return
        angle = fmod(angle, 360)
    # Reducing in degrees is exact, and leaves a Taylor series on +-45 degrees.
    cdef int quarter = <int>(angle * (1.0 / 90) + copysign(0.5, angle))
    cdef double x = to_radians(angle - 90.0 * quarter)
    cdef double q = x * x
    cdef double s = 1.0 / 6227020800.0 - q * (1.0 / 1307674368000.0)
    s = 1.0 / 120 - q * (1.0 / 5040 - q * (1.0 / 362880 - q * (1.0 / 39916800 - q * s)))
    s = x - x * q * (1.0 / 6 - q * s)
    cdef double c = 1.0 / 479001600 - q * (1.0 / 87178291200.0 - q * (1.0 / 20922789888000.0))
    c = 1.0 / 24 - q * (1.0 / 720 - q * (1.0 / 40320 - q * (1.0 / 3628800 - q * c)))
    c = 1 - q * (0.5 - q * c)
    cdef double[4] by_quarter = [s, c, 0 - s, 0 - c]  # since the quarter cannot be predicted
    sine[0], cosine[0] = by_quarter[quarter & 3], by_quarter[(quarter + 1) & 3]


cdef inline double odd_series(double x, double square, int terms) noexcept nogil:
    # x * (1 + square / 3 + square^2 / 5 + ...): atan for square = -x^2, atanh for x^2.
    cdef double total = 0
    cdef int k
    for k in range(terms - 1, -1, -1):
        total = total * square + 1.0 / (2 * k + 1)
    return x * total


cdef double atan2_degrees(double y, double x) noexcept nogil:
    cdef double across = fabs(x), up = fabs(y), angle, ratio
    if across == 0 and up == 0:
        return 0
    if across == up:
        angle = 45
    else:
        ratio = up / across if up < across else across / up
        ratio = ratio / (1 + sqrt(1 + ratio * ratio))  # halves the angle
        ratio = ratio / (1 + sqrt(1 + ratio * ratio))
        angle = to_degrees(4) * odd_series(ratio, -ratio * ratio, 12)
        if up > across:
            angle = 90 - angle
    if x < 0:
        angle = 180 - angle
    return -angle if y < 0 else angle


cdef double exp(double x) noexcept nogil:
    if not fabs(x) < 746:
        return INFINITY if x > 0 else 0 if x < 0 else NAN
    cdef double twos = floor(x * 1.4426950408889634 + 0.5)
    cdef double r = x - twos * LN2_HIGH - twos * LN2_LOW
    cdef double total = 1
    cdef int k
    for k in range(13, 0, -1):
        total = 1 + total * (r * (1.0 / k))
    return ldexp(total, <int>twos)


cdef double log(double x) noexcept nogil:
    cdef int twos
    cdef double mantissa = frexp(x, &twos)
    if mantissa < 0.7071067811865476:
        mantissa *= 2
        twos -= 1
    cdef double z = (mantissa - 1) / (mantissa + 1)
    return twos * LN2_HIGH + (2 * odd_series(z, z * z, 11) + twos * LN2_LOW)


def exponential(double x):
    """e ** x, the same on every CPU."""
    return exp(x)


def logarithm(double x):
    """The natural logarithm, the same on every CPU."""
    if not 0 < x < INFINITY:
        raise ValueError(f"the logarithm needs a positive, finite number, not {x}")
    return log(x)
