# Does the items from `first` up to `stop`. `half` is 0 for the earlier ones, and else 1.
ctypedef int (*Task)(void* job, Py_ssize_t first, Py_ssize_t stop, int half) except -1 nogil

# Whether the worker is now this thread's, until `release_worker`.
cdef bint acquire_worker() except -1
# Lets the worker sleep, or serve another world.
cdef void release_worker() noexcept nogil
# Runs a task's two halves at once. The caller has acquired the worker, and released the GIL.
cdef int run_halves(Task task, void* job, Py_ssize_t count) except -1 nogil


cdef inline Py_ssize_t second_half_start(Py_ssize_t count) noexcept nogil:
    # Where the second half starts.
    return count // 2


cdef inline int parallel_for(bint parallel, Task task, void* job, Py_ssize_t count) except -1 nogil:
    # Runs a task over `count` items: in two halves if `parallel`, and else on this thread.
    return run_halves(task, job, count) if parallel else task(job, 0, count, 0)
