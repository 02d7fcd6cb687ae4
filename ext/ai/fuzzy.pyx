"""Fuzzy sets as little stack programs, and Mamdani inference over them."""

cimport cython
from libc.math cimport isfinite
from libc.string cimport memset

from glengine._ext.core.memory cimport Block, Borrowed
from glengine._ext.core.trig cimport exp

import numpy as np

OPERATIONS = ("trapezoid", "gaussian", "and", "or", "not", "then")

cdef enum:
    TRAPEZOID, GAUSSIAN, AND, OR, NOT, THEN


cdef struct Step:
    int operation
    int index  # the input that a membership reads, or the output term that a rule implies
    double a, b, c, d


@cython.final
cdef class Program:
    """Steps in postfix order, each (operation, index, a, b, c, d)."""

    cdef Block memory
    cdef Step* steps
    cdef double* stack
    cdef int count, inputs, terms

    def __cinit__(self, tuple steps not None):
        cdef int i, depth = 0
        cdef Step* step
        self.count = len(steps)
        self.memory = Block(self.count * (sizeof(Step) + 8) + 8)
        self.steps = <Step*>self.memory.data
        self.stack = <double*>(self.steps + self.count)
        for i in range(self.count):
            step = &self.steps[i]
            name, step.index, step.a, step.b, step.c, step.d = steps[i]
            step.operation = OPERATIONS.index(name)
            if step.index < 0 or depth < (0, 0, 2, 2, 1, 1)[step.operation]:
                raise ValueError(f"step {i} of a fuzzy program has nothing to work on")
            depth += (1, 1, -1, -1, 0, -1)[step.operation]
            if step.operation <= GAUSSIAN:
                self.inputs = max(self.inputs, step.index + 1)
            elif step.operation == THEN:
                self.terms = max(self.terms, step.index + 1)

    cdef double run(self, const double* inputs, double* strengths) noexcept nogil:
        cdef double* top = self.stack  # the first place stays empty
        cdef const Step* step
        cdef double x
        cdef int i
        for i in range(self.count):
            step = &self.steps[i]
            if step.operation == TRAPEZOID:
                top += 1
                top[0] = trapezoid(step, inputs[step.index])
            elif step.operation == GAUSSIAN:
                top += 1
                x = (inputs[step.index] - step.a) / step.b
                top[0] = exp(-0.5 * x * x)
            elif step.operation == NOT:
                top[0] = 1 - top[0]
            else:
                x = top[0]
                top -= 1
                if step.operation == AND:
                    top[0] = min(top[0], x)
                elif step.operation == OR:
                    top[0] = max(top[0], x)
                else:
                    strengths[step.index] = max(strengths[step.index], x)
        return top[0]

    def degrees(self, values):
        """How far each of a contiguous float64 array belongs to the set that this program is."""
        if self.inputs > 1 or self.terms:
            raise ValueError("this program is not one set")
        result = np.empty(values.shape)
        cdef Borrowed given = Borrowed(values, 8), out = Borrowed(result, 8)
        cdef Py_ssize_t i
        for i in range(min(given.count, out.count)):
            (<double*>out.data)[i] = self.run(<double*>given.data + i, NULL)
        return result


cdef inline double trapezoid(const Step* step, double x) noexcept nogil:
    # Rises from a to b and falls from c to d. An upright side belongs to the top.
    if x < step.b:
        return (x - step.a) / (step.b - step.a) if x > step.a else 0
    if x > step.c:
        return (step.d - x) / (step.d - step.c) if x < step.d else 0
    return 1


@cython.final
cdef class Inference:
    """Rules, with their output's terms sampled.

    `table` is float64 [2 + terms, samples]: each sample's width, its width times its place, and
    then each term's degree there. `samples` is a multiple of 4. `ranges` holds each input's
    (low, high).
    """

    cdef Program program
    cdef Borrowed table, ranges
    cdef Block memory
    cdef tuple names
    cdef int samples, terms
    cdef int* spans  # for each term, the samples outside which it is 0
    cdef double* inputs
    cdef double* strengths
    cdef double* aggregate
    cdef double default

    def __cinit__(self, Program program not None, tuple names, ranges, table, double default):
        self.program, self.names, self.default = program, names, default
        self.terms, self.samples = table.shape[0] - 2, table.shape[1]
        self.table, self.ranges = Borrowed(table, 8 * self.samples), Borrowed(ranges, 16)
        if (
            self.samples % 4 or self.table.count != self.terms + 2 or program.terms > self.terms
            or not program.inputs <= self.ranges.count == len(names)
        ):
            raise ValueError("the rules do not fit their table")
        self.memory = Block(8 * (len(names) + 2 * self.terms + self.samples))
        self.inputs = <double*>self.memory.data
        self.strengths = self.inputs + len(names)
        self.aggregate = self.strengths + self.terms
        self.spans = <int*>(self.aggregate + self.samples)
        cdef int term
        for term in range(self.terms):
            inside = np.flatnonzero(table[2 + term]).tolist() or [0]
            self.spans[2 * term], self.spans[2 * term + 1] = min(inside), max(inside) + 1

    cdef int load(self, int index, double value) except -1:
        if not isfinite(value):
            raise ValueError(f"the input {self.names[index]} must be finite, not {value}")
        cdef const double* limits = <const double*>self.ranges.data + 2 * index
        self.inputs[index] = min(max(value, limits[0]), limits[1])
        return 0

    cdef double centroid(self) noexcept nogil:
        cdef const double* widths = <const double*>self.table.data
        cdef const double* moments = widths + self.samples
        cdef const double* degrees
        cdef double* aggregate = self.aggregate
        cdef double[4] area = [0, 0, 0, 0]  # in lanes, so that the sums vectorise in a set order
        cdef double[4] moment = [0, 0, 0, 0]
        cdef double strength
        cdef int term, i, lane
        memset(self.strengths, 0, 8 * (self.terms + self.samples))
        self.program.run(self.inputs, self.strengths)
        for term in range(self.terms):
            strength, degrees = self.strengths[term], widths + (2 + term) * self.samples
            if strength > 0:
                for i in range(self.spans[2 * term], self.spans[2 * term + 1]):
                    aggregate[i] = max(aggregate[i], min(degrees[i], strength))
        for _ in range(self.samples // 4):
            for lane in range(4):
                area[lane] += aggregate[lane] * widths[lane]
                moment[lane] += aggregate[lane] * moments[lane]
            aggregate, widths, moments = aggregate + 4, widths + 4, moments + 4
        strength = (area[0] + area[1]) + (area[2] + area[3])
        if not strength > 1e-200:
            return self.default
        return ((moment[0] + moment[1]) + (moment[2] + moment[3])) / strength

    def one(self, list values not None):
        """The output for one agent's inputs, which are floats."""
        cdef int index
        if len(values) != self.ranges.count or not all([type(v) is float for v in values]):
            raise TypeError("each input needs a float")
        for index in range(self.ranges.count):
            self.load(index, values[index])
        return self.centroid()

    def many(self, rows):
        """The outputs for a contiguous float64 array with a row of inputs for each agent."""
        cdef Borrowed given = Borrowed(rows, 8 * self.ranges.count)
        result = np.empty(given.count)
        cdef Borrowed out = Borrowed(result, 8)
        cdef Py_ssize_t agent
        cdef int index
        for agent in range(given.count):
            for index in range(self.ranges.count):
                self.load(index, (<double*>given.data)[agent * self.ranges.count + index])
            (<double*>out.data)[agent] = self.centroid()
        return result
