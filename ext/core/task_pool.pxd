cdef enum:
    MAX_THREADS = 16  # that share a loop, with the caller's

# Does the items from `first` up to `stop`. Parts are numbered from 0, in the order of their items.
ctypedef int (*Task)(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil

# How many threads the caller may use, its own among them, up to `most`. If that is more than 1,
# the pool is the caller's until `release_workers`.
cdef int acquire_workers(int most) except -1
# Lets the workers sleep, or serve another world.
cdef void release_workers() noexcept nogil
# Runs a task's parts at once. The caller has acquired that many threads, and released the GIL.
cdef int run_parts(int parts, Task task, void* job, Py_ssize_t count) except -1 nogil


cdef inline Py_ssize_t part_start(Py_ssize_t count, int part, int parts) noexcept nogil:
    # The first item of a part.
    return <long long>count * part // parts


cdef inline int parallel_for(int parts, Task task, void* job, Py_ssize_t count) except -1 nogil:
    # Runs a task over `count` items, with a thread for each part.
    return run_parts(parts, task, job, count) if parts > 1 else task(job, 0, count, 0)
