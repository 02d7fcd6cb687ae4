# Does the items from `first` up to `stop`. `part` is 0 for the earlier ones, and else 1.
ctypedef int (*Task)(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil

# Whether the partner is now this thread's, until `dismiss`.
cdef bint engage() except -1
cdef void dismiss() noexcept nogil
# Runs a task's two halves at once. The caller has engaged the partner, and has let go of the GIL.
cdef int halve(Task task, void* job, Py_ssize_t count) except -1 nogil


cdef inline Py_ssize_t middle_of(Py_ssize_t count) noexcept nogil:
    # Where the second half starts.
    return count // 2


cdef inline int share(bint helped, Task task, void* job, Py_ssize_t count) except -1 nogil:
    return halve(task, job, count) if helped else task(job, 0, count, 0)
