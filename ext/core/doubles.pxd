cdef extern from "core/doubles.h" nogil:
    ctypedef struct Doubles:
        # Four doubles, which are worked on at once.
        pass

    Doubles add "doubles_add" (Doubles p, Doubles q) noexcept
    Doubles sub "doubles_sub" (Doubles p, Doubles q) noexcept
    Doubles mul "doubles_mul" (Doubles p, Doubles q) noexcept
    Doubles div "doubles_div" (Doubles p, Doubles q) noexcept
    # `p` if it is larger, or else `q`. Cython's `max(q, p)` does the same.
    Doubles larger "doubles_max" (Doubles p, Doubles q) noexcept
    Doubles smaller "doubles_min" (Doubles p, Doubles q) noexcept
    Doubles if_positive "doubles_if_positive" (Doubles test, Doubles p, Doubles q) noexcept
    Doubles to_floats "doubles_round" (Doubles p) noexcept
    Doubles splat "doubles_splat" (double value) noexcept

    # `field` is in the first of four structs. These read or write the same field of each.
    Doubles gather_doubles(void** structs, const double* field) noexcept
    Doubles gather_floats(void** structs, const float* field) noexcept
    void scatter_doubles(void** structs, const double* field, Doubles p) noexcept
    void scatter_floats(void** structs, const float* field, Doubles p) noexcept
