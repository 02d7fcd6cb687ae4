"""A worker thread that takes half of a loop. A process has one, and one world uses it at a time.

It sleeps between ticks and spins within one, since a loop can be shorter than a wake-up. The caller
does the second half too if the worker has not started on it, so a busy core holds nothing up.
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
    long load_word(long* word) noexcept
    void store_word(long* word, long value) noexcept
    bint compare_and_swap(long* word, long before, long after) noexcept
    void spin_pause(unsigned spins) noexcept

cdef enum:
    IDLE, QUEUED, RUNNING, DONE, FAILED


cdef struct QueuedTask:
    long state
    Task task
    void* job
    Py_ssize_t first, stop


cdef QueuedTask queued
cdef long in_use = 0, signalled = 0
cdef PyThread_type_lock wake_lock = NULL  # released to wake the worker; NULL until there is one
cdef bint enabled = False


cdef int run_tasks() except -1 nogil:
    cdef unsigned spins = 0
    while load_word(&in_use):
        if load_word(&queued.state) == QUEUED and compare_and_swap(&queued.state, QUEUED, RUNNING):
            queued.task(queued.job, queued.first, queued.stop, 1)
            store_word(&queued.state, DONE)
            spins = 0
        spin_pause(spins)
        spins += 1
    return 0


def worker_main():
    while True:
        try:
            with nogil:
                while True:
                    run_tasks()
                    PyThread_acquire_lock(wake_lock, WAIT_LOCK)
                    store_word(&signalled, False)
        except MemoryError:  # all that a task can raise
            store_word(&queued.state, FAILED)


cdef int start_worker() except -1:
    global wake_lock, enabled
    wake_lock = PyThread_allocate_lock()
    if wake_lock == NULL:
        raise MemoryError("could not allocate a lock")
    PyThread_acquire_lock(wake_lock, WAIT_LOCK)
    try:
        threading.Thread(target=worker_main, name="glengine physics", daemon=True).start()
    except RuntimeError:  # no more threads can be had
        enabled = False
    return 0


cdef bint acquire_worker() except -1:
    if enabled and wake_lock == NULL:
        start_worker()
    if not (enabled and compare_and_swap(&in_use, False, True)):
        return False
    if compare_and_swap(&signalled, False, True):
        PyThread_release_lock(wake_lock)
    return True


cdef void release_worker() noexcept nogil:
    store_word(&in_use, False)


cdef int join() except -1 nogil:
    cdef unsigned spins = 0
    while load_word(&queued.state) == RUNNING:
        spin_pause(spins)
        spins += 1
    if load_word(&queued.state) == FAILED:
        with gil:
            raise MemoryError("could not allocate enough for the physics")
    return 0


cdef int run_halves(Task task, void* job, Py_ssize_t count) except -1 nogil:
    cdef Py_ssize_t middle = second_half_start(count)
    cdef bint unclaimed
    queued.task, queued.job, queued.first, queued.stop = task, job, middle, count
    store_word(&queued.state, QUEUED)
    try:
        task(job, 0, middle, 0)
    finally:
        unclaimed = compare_and_swap(&queued.state, QUEUED, IDLE)
        join()
    return task(job, middle, count, 1) if unclaimed else 0


def allow(bint second_thread):
    """Returns what it was."""
    global enabled
    before, enabled = enabled, second_thread
    return before


def after_fork():
    """A forked child has none of its parent's threads."""
    global wake_lock, in_use, signalled
    wake_lock, in_use, signalled = NULL, False, False


cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
allow(cores > 1 and os.environ.get("GLENGINE_THREADS") != "1")
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=after_fork)
