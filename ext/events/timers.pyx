"""Calls that wait for a moment in game time."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport INT64_MAX, int64_t

from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.store cimport Handle, Store, check_thread, is_alive
from glengine._ext.snapshots.encoder cimport Encoder, NativeState, room
from glengine._ext.snapshots.msgpack cimport put_array, put_double, put_tag, put_unsigned

cdef double nearly = 1e-9  # seconds, so that rounding never adds a tick
NEARLY = nearly


@cython.final
cdef class Timer(NativeState):
    """What `World.after` and `World.every` return."""

    cdef TimerQueue queue
    cdef double first, period, times, calls
    cdef int64_t serial
    cdef object callback
    cdef tuple arguments
    cdef Handle owner

    def __init__(self):
        raise TypeError("timers are made by world.after and world.every")

    @property
    def active(self):
        """Whether it has a call still to make."""
        return is_active(self)

    @property
    def remaining(self):
        """Seconds until its next call, or 0 if there is none."""
        return max(due(self) - self.queue.now, 0.0) if is_active(self) else 0.0

    def cancel(self):
        """A second call does nothing."""
        if self.queue is not None:
            check_thread(self.queue.store)
        self.times = 0

    cdef bint belongs_to(self, Store store) noexcept:
        return self.queue is not None and self.queue.store is store

    cdef int describe(self, Encoder out, bint tracked) except -1:
        cdef char* at = room(out, 40)
        if not is_active(self):
            out.at = put_tag(put_array(at, 1), 0xC0)
            return 0
        at = put_double(put_tag(put_array(at, 7), 0xC0), self.first)
        at = put_double(at, self.period) if self.period else put_unsigned(at, 0)
        if self.times > 1e18:
            at = put_double(at, INFINITY)
        else:
            at = put_unsigned(at, <int64_t>self.times)
        out.at = put_unsigned(at, <int64_t>self.calls)
        out.write(self.owner, tracked, 0)
        out.begin_tuple(2)
        out.write(self.callback, False, 1)
        return out.write(self.arguments, False, 1)

    cdef object save(self, double* numbers):
        numbers[0] = self.times if is_active(self) else 0
        numbers[1] = self.calls if is_active(self) else 0

    cdef int restore(self, state, const double* numbers) except -1:
        self.times, self.calls = numbers[0], numbers[1]
        return 0


cdef inline bint is_active(Timer timer) noexcept:
    return timer.calls < timer.times and (timer.owner is None or is_alive(timer.owner))


cdef inline double due(Timer timer) noexcept:
    return timer.first + timer.calls * timer.period


cdef inline bint lasts(Timer timer) noexcept:
    # If not, it is over for good, even if a restore brings its owner back without it.
    if not is_active(timer):
        timer.times = 0
    return timer.times > 0


cdef inline bint comes_before(const Due* a, const Due* b) noexcept:
    return a.time < b.time or (a.time == b.time and a.serial < b.serial)


cdef void sift_down(TimerQueue self, Py_ssize_t place, Due entry) noexcept:
    cdef Py_ssize_t child = 2 * place + 1
    while child < self.count:
        child += child + 1 < self.count and comes_before(&self.heap[child + 1], &self.heap[child])
        if not comes_before(&self.heap[child], &entry):
            break
        self.heap[place] = self.heap[child]
        place, child = child, 2 * child + 1
    self.heap[place] = entry


cdef void push(TimerQueue self, Due entry) noexcept:
    cdef Py_ssize_t place = self.count
    self.count += 1
    while place and comes_before(&entry, &self.heap[(place - 1) // 2]):
        self.heap[place] = self.heap[(place - 1) // 2]
        place = (place - 1) // 2
    self.heap[place] = entry


cdef int rebuild(TimerQueue self, list timers) except -1:
    cdef Py_ssize_t place
    cdef Timer timer
    self.heap = <Due*>self.memory.reserve(len(timers) * sizeof(Due))
    former, self.timers, self.count = self.timers, timers, 0
    self.prune_at = 2 * len(timers) + 64
    for place in range(len(timers)):
        timer = <Timer>timers[place]
        if timer.serial < self.too_young:
            push(self, Due(due(timer), timer.serial, place))
    del former  # last, since dropping a timer can run a finalizer
    return 0


@cython.boundscheck(True)
cdef int call_next(TimerQueue self) except -1:
    cdef Due entry = self.heap[0]
    cdef Timer timer = <Timer>self.timers[entry.place]
    cdef bint is_called = lasts(timer)
    timer.calls += is_called
    if is_called and timer.calls < timer.times:
        sift_down(self, 0, Due(due(timer), entry.serial, entry.place))
    else:
        self.count -= 1
        sift_down(self, 0, self.heap[self.count])
        self.timers[entry.place] = None
    if is_called:
        timer.callback(*timer.arguments)
    return 0


@cython.final
@cython.no_gc_clear
cdef class TimerQueue:
    def __cinit__(self, Store store not None):
        self.store, self.timers, self.memory = store, [], Scratch()
        self.prune_at, self.too_young = 64, INT64_MAX

    def __len__(self):
        """With some that are over."""
        return len(self.timers)

    def add(self, double first, double period, double times, callback, tuple arguments, owner):
        check_thread(self.store)
        if not callable(callback):
            raise TypeError(f"expected a function to call, not {callback!r}")
        if owner is None:
            bound_to = getattr(callback, "__self__", None)
            owner = bound_to if isinstance(bound_to, Handle) else None
        elif not isinstance(owner, Handle):
            raise TypeError(f"owner must be an entity or None, not {owner!r}")
        cdef Timer timer = self.blank()
        set_up(timer, first, period, times, 0, callback, arguments, owner)
        if len(self.timers) >= self.prune_at:
            rebuild(self, [each for each in self.timers if each is not None and lasts(each)])
        self.heap = <Due*>self.memory.reserve((len(self.timers) + 1) * sizeof(Due))
        self.timers.append(timer)
        self.serial = timer.serial = self.serial + 1
        if timer.serial < self.too_young:
            push(self, Due(first, timer.serial, len(self.timers) - 1))
        return timer

    def blank(self):
        """A timer that is over, for `set_up`."""
        cdef Timer timer = Timer.__new__(Timer)
        timer.queue, timer.arguments = self, ()
        return timer

    cdef int run(self) except -1:
        cdef Py_ssize_t place
        self.too_young = self.serial + 1
        try:
            while self.count and self.heap[0].time <= self.now + nearly:
                call_next(self)
        finally:
            place = len(self.timers)
            while place and self.timers[place - 1] is not None:
                place -= 1
                if (<Timer>self.timers[place]).serial < self.too_young:
                    break
                push(self, Due(
                    due(<Timer>self.timers[place]), (<Timer>self.timers[place]).serial, place
                ))
            self.too_young = INT64_MAX
        return 0

    def waiting(self):
        """Those that are active, oldest first."""
        return tuple([each for each in self.timers if each is not None and is_active(each)])

    def cancel_all(self):
        """Returns them, since dropping one can run a finalizer."""
        for timer in self.timers:
            if timer is not None:
                (<Timer>timer).times = 0
        return self.timers

    def resume(self, timers):
        """Undo `waiting`."""
        cdef list kept = [<Timer?>each for each in timers if each is not None]
        cdef Py_ssize_t age
        for age in range(len(kept)):
            (<Timer>kept[age]).serial = age
        self.serial = len(kept)
        rebuild(self, kept)


cpdef set_up(
    Timer timer, double first, double period, double times, double calls, callback,
    tuple arguments, Handle owner,
):
    """Fill in a blank timer."""
    if timer is None or timer.queue is None or arguments is None:
        raise TypeError("expected a blank timer and a tuple of arguments")
    timer.first, timer.period, timer.times, timer.calls = first, period, times, calls
    timer.callback, timer.arguments, timer.owner = callback, arguments, owner


def callback_of(Timer timer not None):
    return timer.callback


def store_of(Timer timer not None):
    return None if timer.queue is None else timer.queue.store


def first_due(timers):
    return min([due(<Timer?>each) for each in timers if each is not None], default=INFINITY)
