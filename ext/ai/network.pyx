"""Runs a fully connected network on rows of inputs, each with weights of its own if need be."""

cimport cython
from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_GetBuffer
from libc.math cimport isfinite
from libc.string cimport strcmp

from glengine._ext.core.memory cimport Borrowed

import numpy as np

from glengine._ext.core.profiler import enter


cdef extern from "ai/network_kernel.h" nogil:
    ctypedef struct LayerRun:
        const double* inputs
        const double* weights
        double* outputs
        Py_ssize_t input_step, weight_step
        int rows, input_count, output_count, activation

    void run_layer(const LayerRun* run, bint allowed) noexcept

cdef enum:
    WIDEST = 4096
    DEEPEST = 32
    TILE = 16  # rows that go through a layer together
    LONG_CALL = 20_000  # multiplications, from which it is worth releasing the GIL

ACTIVATIONS = ("linear", "relu", "tanh", "sigmoid")
MAX_WIDTH, MAX_LAYERS, MAX_WEIGHTS = WIDEST, DEEPEST, 1 << 22

cdef object empty = np.empty, ndarray = np.ndarray
cdef bint avx2_allowed = True


def allow_avx2(bint allowed):
    """It lets tests compare the two kernels."""
    global avx2_allowed
    avx2_allowed = allowed


@cython.final
@cython.freelist(4)
cdef class Rows:
    # An argument as rows of doubles. One row alone has a step of 0, and so stands for any number.
    cdef Py_buffer view
    cdef const double* data
    cdef Py_ssize_t count, step

    def __dealloc__(self):
        PyBuffer_Release(&self.view)

    cdef bint pin(self, array) except -1:
        # Whether the kernel can read it where it is.
        PyObject_GetBuffer(array, &self.view, PyBUF_RECORDS_RO)
        cdef int last = self.view.ndim - 1
        return (
            last >= 0 and strcmp(self.view.format, "d") == 0 and self.view.strides[last] == 8
            and (<size_t>self.view.buf | <size_t>self.view.strides[0]) % 8 == 0
        )


cdef Rows rows_of(given, str name, Py_ssize_t width):
    cdef Rows rows = Rows.__new__(Rows)
    array = given if type(given) is ndarray else as_numbers(given, name)
    if array.dtype.kind != "f" or not rows.pin(array):
        array, rows = as_numbers(array, name).astype(float, order="C"), Rows.__new__(Rows)
        rows.pin(array)
    if not 1 <= rows.view.ndim <= 2 or rows.view.shape[rows.view.ndim - 1] != width:
        raise ValueError(
            f"{name} must have the shape ({width},) or (n, {width}), not {array.shape}"
        )
    rows.data, rows.count, rows.step = <const double*>rows.view.buf, -1, 0
    if rows.view.ndim == 2:
        rows.count, rows.step = rows.view.shape[0], rows.view.strides[0] // 8
    return rows


cpdef object as_numbers(given, str name):
    """An array of real numbers, of any type, or an error that calls it `name`."""
    try:
        array = np.asarray(given)
    except ValueError as error:
        raise ValueError(f"{name} must be an array of numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must be real numbers, not {given!r:.80}")
    return array


cdef class NativeNetwork:
    """The base of Network, so that a call runs no Python."""

    cdef int[DEEPEST] widths
    cdef int depth, hidden, last, tile
    cdef Py_ssize_t count
    cdef Rows own

    def __init__(self, tuple layers not None, int hidden, int last):
        cdef int i
        if self.depth:
            raise TypeError("a network's layers cannot change")
        if not 2 <= len(layers) <= DEEPEST:
            raise ValueError(f"a network has from 2 to {MAX_LAYERS} layers, not {len(layers)}")
        self.count, self.tile = 0, TILE
        for i in range(len(layers)):
            self.widths[i] = layers[i]
            if not 1 <= self.widths[i] <= WIDEST:
                raise ValueError(f"a layer has from 1 to {MAX_WIDTH:,} units, not {layers[i]}")
            self.count += (self.widths[i - 1] + 1) * self.widths[i] if i else 0
            self.tile = min(self.tile, WIDEST // self.widths[i])
        if self.count > MAX_WEIGHTS:
            raise ValueError(f"{self.count:,} weights are past the limit of {MAX_WEIGHTS:,}")
        self.depth, self.hidden, self.last = len(layers), hidden, last

    @property
    def weight_count(self):
        """How many weights it takes, with the biases."""
        return self.count

    def __call__(self, inputs, weights=None):
        if not self.depth:
            raise TypeError("this network is not set up: call Network.__init__")
        cdef Rows x = rows_of(inputs, "inputs", self.widths[0])
        cdef Rows w = self.own if weights is None else rows_of(weights, "weights", self.count)
        if w is None:
            raise TypeError("this network has no weights: pass them, or set its `weights`")
        if x.count != w.count and x.count >= 0 and w.count >= 0:
            raise ValueError(f"there are {x.count} rows of inputs but {w.count} of weights")
        cdef Py_ssize_t failed, rows = max(x.count, w.count), width = self.widths[self.depth - 1]
        outputs = empty(width) if rows < 0 else empty((rows, width))
        cdef Borrowed out = Borrowed(outputs, 8 * width)
        phase = enter("AI")
        if out.count < LONG_CALL // self.count:
            failed = run_rows(self, x, w, <double*>out.data, out.count)
        else:
            with nogil:
                failed = run_rows(self, x, w, <double*>out.data, out.count)
        enter(phase)
        if failed >= 0:
            raise ValueError(describe_failure(self, x, w, failed))
        return outputs


def set_weights(NativeNetwork network not None, weights):
    """Those for calls that give none, or None."""
    network.own = None if weights is None else rows_of(weights, "weights", network.count)


cdef inline Py_ssize_t first_not_finite(const double* values, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        if not isfinite(values[i]):
            return i
    return -1


cdef Py_ssize_t run_rows(
    NativeNetwork self, Rows x, Rows w, double* out, Py_ssize_t count
) noexcept nogil:
    # The first row with an output that is not finite, or -1.
    cdef double[2][WIDEST] between
    cdef Py_ssize_t bad, first = 0, width = self.widths[self.depth - 1]
    cdef LayerRun run
    cdef int layer
    while first < count:
        run.rows = <int>min(count - first, self.tile)
        run.inputs, run.input_step = x.data + first * x.step, x.step
        run.weights, run.weight_step = w.data + first * w.step, w.step
        for layer in range(1, self.depth):
            run.input_count, run.output_count = self.widths[layer - 1], self.widths[layer]
            run.outputs, run.activation = between[layer & 1], self.hidden
            if layer == self.depth - 1:
                run.outputs, run.activation = out + first * width, self.last
            run_layer(&run, avx2_allowed)
            run.inputs, run.input_step = run.outputs, run.output_count
            run.weights += (run.input_count + 1) * run.output_count
        bad = first_not_finite(run.outputs, run.rows * width)
        if bad >= 0:
            return first + bad // width
        first += run.rows
    return -1


cdef str describe_failure(NativeNetwork self, Rows x, Rows w, Py_ssize_t row):
    cdef Py_ssize_t place = first_not_finite(x.data + row * x.step, self.widths[0])
    cause = "its sums overflow"
    if place >= 0:
        cause = f"input {place} is {x.data[row * x.step + place]}"
    elif (place := first_not_finite(w.data + row * w.step, self.count)) >= 0:
        cause = f"weight {place} is {w.data[row * w.step + place]}"
    return f"the network's output for row {row} is not finite: {cause}"
