"""A second thread that takes half of a loop. A process has one, and one world uses it at a time.

It sleeps between ticks and spins within one, since a loop can be shorter than a wake-up. The caller
does the second half too if the partner has not started on it, so a busy core holds nothing up.
"""

from cpython.pythread cimport (
    WAIT_LOCK,
    PyThread_acquire_lock,
    PyThread_allocate_lock,
    PyThread_release_lock,
    PyThread_type_lock,
)

import os
import threading


cdef extern from "core/atomics.h" nogil:
    long read_word(long* word) noexcept
    void write_word(long* word, long value) noexcept
    bint change_word(long* word, long before, long after) noexcept
    void wait_a_moment(unsigned turn) noexcept

cdef enum:
    IDLE, OFFERED, TAKEN, DONE, FAILED


cdef struct Offer:
    long state
    Task task
    void* job
    Py_ssize_t first, stop


cdef Offer offer
cdef long engaged = 0, rung = 0
cdef PyThread_type_lock bell = NULL  # released to wake the partner; NULL until there is one
cdef bint wanted = False


cdef int work_a_shift() except -1 nogil:
    cdef unsigned turn = 0
    while read_word(&engaged):
        if read_word(&offer.state) == OFFERED and change_word(&offer.state, OFFERED, TAKEN):
            offer.task(offer.job, offer.first, offer.stop, 1)
            write_word(&offer.state, DONE)
            turn = 0
        wait_a_moment(turn)
        turn += 1
    return 0


def serve():
    while True:
        try:
            with nogil:
                while True:
                    work_a_shift()
                    PyThread_acquire_lock(bell, WAIT_LOCK)
                    write_word(&rung, False)
        except MemoryError:  # all that a task can raise
            write_word(&offer.state, FAILED)


cdef int hire() except -1:
    global bell, wanted
    bell = PyThread_allocate_lock()
    if bell == NULL:
        raise MemoryError("could not allocate a lock")
    PyThread_acquire_lock(bell, WAIT_LOCK)
    try:
        threading.Thread(target=serve, name="glengine physics", daemon=True).start()
    except RuntimeError:  # no more threads can be had
        wanted = False
    return 0


cdef bint engage() except -1:
    if wanted and bell == NULL:
        hire()
    if not (wanted and change_word(&engaged, False, True)):
        return False
    if change_word(&rung, False, True):
        PyThread_release_lock(bell)
    return True


cdef void dismiss() noexcept nogil:
    write_word(&engaged, False)


cdef int join() except -1 nogil:
    cdef unsigned turn = 0
    while read_word(&offer.state) == TAKEN:
        wait_a_moment(turn)
        turn += 1
    if read_word(&offer.state) == FAILED:
        with gil:
            raise MemoryError("could not allocate enough for the physics")
    return 0


cdef int halve(Task task, void* job, Py_ssize_t count) except -1 nogil:
    cdef Py_ssize_t middle = middle_of(count)
    cdef bint left
    offer.task, offer.job, offer.first, offer.stop = task, job, middle, count
    write_word(&offer.state, OFFERED)
    try:
        task(job, 0, middle, 0)
    finally:
        left = change_word(&offer.state, OFFERED, IDLE)
        join()
    return task(job, middle, count, 1) if left else 0


def allow(bint second_thread):
    """Returns what it was."""
    global wanted
    before, wanted = wanted, second_thread
    return before


def forget():
    """A forked child has none of its parent's threads."""
    global bell, engaged, rung
    bell, engaged, rung = NULL, False, False


cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
allow(cores > 1 and os.environ.get("GLENGINE_THREADS") != "1")
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=forget)
