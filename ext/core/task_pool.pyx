"""Worker threads that each take a part of a loop. A process has one pool, for one world at a time.

A thread with nothing to do spins for about as long as a wake-up would take, since the solver's
loops follow each other closely, and then sleeps. The caller also does any part that its worker has
not started on, so a busy core holds nothing up. The clock decides who waits how, and no result.
"""

from cpython.pythread cimport (
    WAIT_LOCK,
    PyThread_acquire_lock,
    PyThread_allocate_lock,
    PyThread_release_lock,
    PyThread_type_lock,
)
from libc.stdint cimport int64_t
from libc.string cimport memset

import os
import threading
import warnings


cdef extern from "core/atomics.h" nogil:
    long load_word(long* word) noexcept
    void store_word(long* word, long value) noexcept
    bint compare_and_swap(long* word, long before, long after) noexcept
    void spin_pause(unsigned spins) noexcept

cdef extern from "core/stopwatch.h" nogil:
    int64_t stopwatch() noexcept

cdef enum:
    IDLE, QUEUED, RUNNING, DONE, FAILED

cdef enum:
    SPIN_NANOSECONDS = 50000
    DEFAULT_MAX_THREADS = 8  # a tick has too much on one thread for more to pay


cdef struct Sleeper:
    # Where one thread sleeps. Whoever else takes `is_asleep` from 1 to 0 releases the lock.
    long is_asleep
    PyThread_type_lock lock


cdef struct Worker:
    long state  # of its part
    Task task
    void* job
    Py_ssize_t first, stop
    Sleeper sleeper
    Sleeper caller     # who waits for its part to end
    char[128] padding  # so that two threads never write to one line of the cache


cdef Worker[MAX_THREADS] workers  # by part, so the first is unused
cdef long in_use = 0
cdef int allowed = 1, started = 1  # threads, with the caller's


cdef inline void wake(Sleeper* sleeper) noexcept nogil:
    if load_word(&sleeper.is_asleep) and compare_and_swap(&sleeper.is_asleep, True, False):
        PyThread_release_lock(sleeper.lock)


cdef void wait_for(long* state, long value, bint equal, Sleeper* sleeper) noexcept nogil:
    # Until the state is that value, or else until it is not. Call `wake` after changing it.
    cdef int64_t deadline = 0
    cdef unsigned spins = 0
    while (load_word(state) == value) != equal:
        spin_pause(0)
        spins += 1
        if spins % 32:
            continue
        if deadline == 0:
            deadline = stopwatch() + SPIN_NANOSECONDS
        elif stopwatch() > deadline or not load_word(&in_use):
            store_word(&sleeper.is_asleep, True)
            if (load_word(state) == value) != equal or not compare_and_swap(
                &sleeper.is_asleep, True, False
            ):
                PyThread_acquire_lock(sleeper.lock, WAIT_LOCK)
            deadline = 0


cdef inline void finish(Worker* worker, long state) noexcept nogil:
    store_word(&worker.state, state)
    wake(&worker.caller)


def worker_main(int part):
    if not 0 < part < MAX_THREADS or workers[part].caller.lock == NULL:
        raise ValueError(f"the pool has no worker {part}")
    cdef Worker* worker = &workers[part]
    while True:
        try:
            with nogil:
                while True:
                    wait_for(&worker.state, QUEUED, True, &worker.sleeper)
                    if compare_and_swap(&worker.state, QUEUED, RUNNING):
                        worker.task(worker.job, worker.first, worker.stop, part)
                        finish(worker, DONE)
        except MemoryError:  # all that a task can raise
            finish(worker, FAILED)


cdef int make_lock(Sleeper* sleeper) except -1:
    if sleeper.lock == NULL:
        sleeper.lock = PyThread_allocate_lock()
        if sleeper.lock == NULL:
            raise MemoryError("could not allocate a lock")
        PyThread_acquire_lock(sleeper.lock, WAIT_LOCK)
    return 0


cdef int start_workers(int threads) except -1:
    global allowed, started
    while started < threads:
        make_lock(&workers[started].sleeper)
        make_lock(&workers[started].caller)
        thread = threading.Thread(
            target=worker_main, args=(started,), name="glengine physics", daemon=True
        )
        started += 1  # first, since an interrupt may come once the thread runs
        try:
            thread.start()
        except RuntimeError:  # no more threads can be had
            started = allowed = started - 1
            break
    return 0


cdef int acquire_workers(int most) except -1:
    most = min(most, allowed)
    if most < 2 or not compare_and_swap(&in_use, False, True):
        return 1
    try:
        start_workers(most)
    except BaseException:
        release_workers()
        raise
    if started < 2:
        release_workers()
    return min(most, started)


cdef void release_workers() noexcept nogil:
    store_word(&in_use, False)


cdef int join(int parts) except -1 nogil:
    cdef bint failed = False
    cdef int part
    for part in range(1, parts):
        compare_and_swap(&workers[part].state, QUEUED, IDLE)  # only if the caller's part failed
        wait_for(&workers[part].state, RUNNING, False, &workers[part].caller)
        failed |= load_word(&workers[part].state) == FAILED
    return raise_out_of_memory() if failed else 0


cdef int raise_out_of_memory() except -1 with gil:
    raise MemoryError("could not allocate enough for the physics")


cdef int run_own_parts(int parts, Task task, void* job, Py_ssize_t count) except -1 nogil:
    cdef int part
    task(job, 0, part_start(count, 1, parts), 0)
    for part in range(parts - 1, 0, -1):  # the last was woken last
        if compare_and_swap(&workers[part].state, QUEUED, IDLE):
            task(job, workers[part].first, workers[part].stop, part)
    return 0


cdef int run_parts(int parts, Task task, void* job, Py_ssize_t count) except -1 nogil:
    cdef Worker* worker
    cdef int part
    for part in range(1, parts):
        worker = &workers[part]
        worker.task, worker.job = task, job
        worker.first = part_start(count, part, parts)
        worker.stop = part_start(count, part + 1, parts)
        store_word(&worker.state, QUEUED)
        wake(&worker.sleeper)
    try:
        run_own_parts(parts, task, job, count)
    finally:
        join(parts)
    return 0


def allow(int threads):
    """Set how many threads a tick may use, with its own. Returns what that was."""
    global allowed
    before, allowed = allowed, min(max(threads, 1), MAX_THREADS)
    return before


def sleeping():
    """How many workers are asleep, and how many there are."""
    cdef int part, count = 0
    for part in range(1, started):
        count += load_word(&workers[part].sleeper.is_asleep)
    return count, started - 1


def after_fork():
    """A forked child has none of its parent's threads."""
    global in_use, started
    memset(workers, 0, sizeof(workers))
    in_use, started = False, 1


cdef int threads_wanted() except -1:
    given = os.environ.get("GLENGINE_THREADS", "").strip()
    if given.isdecimal() and len(given) < 9 and int(given) > 0:
        return int(given)
    if given:
        warnings.warn(f"GLENGINE_THREADS is ignored: it is {given!r}, not a number from 1 up")
    return min(cores, DEFAULT_MAX_THREADS)


cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
allow(threads_wanted())
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=after_fork)
