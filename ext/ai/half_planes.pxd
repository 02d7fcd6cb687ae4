# The allowed velocity nearest to a wanted one, by adding limits one at a time (Seidel 1991).

from libc.math cimport fabs, sqrt

from glengine._ext.ai.agent cimport dot
from glengine._ext.vec2 cimport Pair

cdef enum:
    MAX_PLANES = 40


cdef struct HalfPlane:
    # Velocities of up to `most` along a unit normal.
    Pair normal
    double most


cdef struct Choice:
    # The velocity nearest to `wanted` that is within `speed` and all of `planes`.
    Pair wanted, best
    double speed
    int count
    HalfPlane[MAX_PLANES] planes


cdef inline void begin_choice(Choice* choice, Pair wanted, double speed) noexcept nogil:
    # `wanted` is within `speed`.
    choice.wanted = choice.best = wanted
    choice.speed, choice.count = speed, 0


cdef inline bint add_limit(Choice* choice, Pair normal, double most) noexcept nogil:
    # False, and nothing changes, if no velocity would be left.
    if choice.count == MAX_PLANES:
        return False
    if dot(choice.best, normal) > most and not move_onto(choice, normal, most):
        return False
    choice.planes[choice.count] = HalfPlane(normal, most)
    choice.count += 1
    return True


cdef inline bint move_onto(Choice* choice, Pair normal, double most) noexcept nogil:
    # The new best is on the new limit's edge, within the stretch that the earlier limits leave.
    cdef Pair tangent = Pair(-normal.y, normal.x)
    cdef double spare = choice.speed * choice.speed - most * most, rate, room
    cdef double slack = 1e-9 * choice.speed
    if not spare >= 0:
        return False
    cdef double high = sqrt(spare), low = -high
    cdef int i
    for i in range(choice.count):
        rate = dot(choice.planes[i].normal, tangent)
        room = choice.planes[i].most - most * dot(choice.planes[i].normal, normal)
        if fabs(rate) < 1e-9:
            if room < -slack:
                return False
        elif rate > 0:
            high = min(high, room / rate)
        else:
            low = max(low, room / rate)
    if low > high + slack:
        return False
    rate = min(max(dot(choice.wanted, tangent), low), high)
    choice.best = Pair(normal.x * most + tangent.x * rate, normal.y * most + tangent.y * rate)
    return True
