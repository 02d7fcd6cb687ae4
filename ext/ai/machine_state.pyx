"""What a snapshot holds of a state machine. Its logic is in glengine/ai/states.py."""

from glengine._ext.snapshots.encoder cimport Encoder, NativeState, room
from glengine._ext.snapshots.msgpack cimport put_array, put_tag


cdef class MachineState(NativeState):
    cdef public object _owner
    cdef public tuple _states
    cdef public tuple _active  # outermost first
    cdef public tuple _times   # since each of those was entered
    cdef tuple saved           # those two, at the last `save`
    cdef tuple named           # `_active`, when `innermost` was looked up
    cdef object innermost      # the name of its last state

    def __cinit__(self):
        self._states = self._active = self._times = ()

    cdef int describe(self, Encoder out, bint tracked) except -1:
        if self.named is not self._active:
            self.innermost = self._active[len(self._active) - 1].name if self._active else None
            self.named = self._active
        out.at = put_tag(put_array(room(out, 2), 5), 0xC0)
        out.write(self._owner, False, 0)
        out.write(self._states, tracked, 0)
        out.write(self.innermost, tracked, 0)
        return out.write(self._times, tracked, 0)

    cdef object save(self, double* numbers):
        if self.saved is None or self.saved[0] is not self._active or (
            self.saved[1] is not self._times
        ):
            self.saved = self._active, self._times
        return self.saved

    cdef int restore(self, state, const double* numbers) except -1:
        self._active, self._times = state
        return 0
