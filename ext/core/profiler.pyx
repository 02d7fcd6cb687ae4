"""Notes when one phase of a frame gives way to another, on the one thread that is being profiled.

The simulation only ever writes to it, and until `start` a mark costs a comparison.
"""

from cpython.pythread cimport PyThread_get_thread_ident
from libc.stdint cimport int64_t

from glengine._ext.core.memory cimport Block


cdef extern from "core/stopwatch.h" nogil:
    int64_t stopwatch() noexcept

cdef extern from "pythread.h" nogil:
    unsigned long thread_now "PyThread_get_thread_ident"() noexcept

cdef enum:
    MAX_MARKS = 1 << 18  # in a frame; past that, the last one runs on


cdef struct PhaseMark:
    int64_t phase, start


cdef size_t thread = 0
cdef Block memory = None
cdef PhaseMark* marks = NULL
cdef Py_ssize_t count = 0, pair_count = 0
cdef list phases = []
cdef dict numbers = {}


cdef int enter_phase(int phase) noexcept nogil:
    global count
    if thread == 0 or thread != thread_now():
        return OTHER
    cdef int before = marks[count - 1].phase
    if phase != before and count < MAX_MARKS:
        marks[count] = PhaseMark(phase, stopwatch())
        count += 1
    return before


cdef void count_pairs(Py_ssize_t pairs) noexcept nogil:
    global pair_count
    if thread != 0 and thread == thread_now():
        pair_count += pairs


def enter(phase, owner=None):
    """As `enter_phase`, by name. With a class as its `owner`, the phase is "Class.phase"."""
    if thread == 0 or phase is None:
        return None
    name = phase if owner is None else f"{owner.__name__}.{phase}"
    if name not in numbers:
        numbers[name] = len(phases)
        phases.append(name)
    return phases[enter_phase(numbers[name])]


def start():
    """Begin a frame on this thread."""
    global thread, memory, marks, count, pair_count
    if memory is None:
        memory = Block(MAX_MARKS * sizeof(PhaseMark))
        marks = <PhaseMark*>memory.data
        phases.extend(["other", "broad phase", "narrow phase", "solver", "queries"])
        numbers.update({name: number for number, name in enumerate(phases)})
    marks[0], count, pair_count = PhaseMark(OTHER, stopwatch()), 1, 0
    thread = PyThread_get_thread_ident()


def stop():
    """The (phase, start, nanoseconds) of each span since `start`, and the pairs found."""
    global thread
    if thread != <size_t>PyThread_get_thread_ident():
        return [], 0
    cdef int64_t end = stopwatch()
    cdef Py_ssize_t i
    thread = 0
    return [
        (phases[marks[i].phase], marks[i].start,
         (marks[i + 1].start if i + 1 < count else end) - marks[i].start)
        for i in range(count)
    ], pair_count
