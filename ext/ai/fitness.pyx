"""The kinds of fitness that the genetic algorithm can call."""

cimport cython
from cpython.pycapsule cimport PyCapsule_GetName, PyCapsule_GetPointer
from libc.string cimport memcpy

from glengine._ext.core.memory cimport Borrowed
from glengine._ext.core.trig cimport sincos_degrees

import numpy as np


cdef class Fitness:
    cdef int evaluate(self, const double* x, int count, int length, double* out) except -1:
        raise NotImplementedError


@cython.final
cdef class ArrayFitness(Fitness):
    """`function` takes an (n, d) array of its own, and gives a contiguous float64 array of n."""

    cdef object function

    def __cinit__(self, function):
        self.function = function

    cdef int evaluate(self, const double* x, int count, int length, double* out) except -1:
        rows = np.empty((count, length))
        cdef Borrowed memory = Borrowed(rows, 8)
        memcpy(memory.data, x, memory.count * 8)
        memory = Borrowed(self.function(rows), 8)
        if memory.count != count:
            raise ValueError(f"the fitness gave {memory.count} values for {count} individuals")
        memcpy(out, memory.data, count * 8)
        return 0


@cython.final
cdef class CFitness(Fitness):
    """A C function of one individual. `owner` is whatever keeps its code alive."""

    cdef Function function
    cdef object owner

    def __cinit__(self, size_t address, owner):
        if address == 0:
            raise ValueError("the fitness is a null pointer")
        self.function, self.owner = <Function>address, owner

    cdef int evaluate(self, const double* x, int count, int length, double* out) except -1:
        cdef Py_ssize_t i
        with nogil:
            for i in range(count):
                out[i] = self.function(x + i * length, length)
        return 0


def open_capsule(capsule):
    """The signature and address of a function that Cython exports."""
    cdef const char* name = PyCapsule_GetName(capsule)
    return "" if name == NULL else name.decode(), <size_t>PyCapsule_GetPointer(capsule, name)


cdef double rosenbrock(const double* x, int length) noexcept nogil:
    cdef double total = 0, valley
    cdef int i
    for i in range(length - 1):
        valley = x[i] * x[i] - x[i + 1]
        total += 100 * valley * valley + (1 - x[i]) * (1 - x[i])
    return total


cdef double six_hump_camel(const double* x, int length) noexcept nogil:
    cdef double a = x[0], b = x[1] if length > 1 else 0
    return (4 - 2.1 * a * a + a * a * a * a / 3) * a * a + a * b + (4 * b * b - 4) * b * b


cdef double shubert(const double* x, int length) noexcept nogil:
    cdef double product = 1, total, sine, cosine
    cdef int i, j
    for i in range(length):
        total = 0
        for j in range(1, 6):
            sincos_degrees(((j + 1) * x[i] + j) * 57.29577951308232, &sine, &cosine)
            total += j * cosine
        product *= total
    return product


BUILT_IN = {
    "rosenbrock": <size_t>&rosenbrock,
    "six_hump_camel": <size_t>&six_hump_camel,
    "shubert": <size_t>&shubert,
}
