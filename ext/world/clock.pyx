"""A world's ticks, and the game time that they stand for."""

cimport cython


@cython.final
cdef class Clock:
    def __cinit__(self, double tick_rate):
        self.tick_rate, self.time_scale, self.epoch_scale, self.substeps = tick_rate, 1, 1, 1

    @property
    def epoch(self):
        """The tick and the time from which a scale has applied, and that scale."""
        return self.epoch_tick, self.epoch_time, self.epoch_scale

    @epoch.setter
    def epoch(self, epoch):
        self.epoch_tick, self.epoch_time, self.epoch_scale = epoch

    cdef double end_of_tick(self, double now) noexcept:
        if self.time_scale != self.epoch_scale:
            self.epoch_tick, self.epoch_time, self.epoch_scale = self.tick, now, self.time_scale
        return (
            self.epoch_time
            + <double>(self.tick + 1 - self.epoch_tick) * self.epoch_scale / self.tick_rate
        )
