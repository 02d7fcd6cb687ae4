"""The mixer: voices, buses and the limiter.

A sound device calls `mix` on a thread of its own, which never takes the GIL. A lock guards the
mixer, and no Python runs while that is held.
"""

cimport cython
from cpython.pythread cimport (
    NOWAIT_LOCK,
    WAIT_LOCK,
    PyThread_acquire_lock,
    PyThread_allocate_lock,
    PyThread_free_lock,
    PyThread_release_lock,
    PyThread_type_lock,
)
from libc.math cimport ceil, fabs, sqrt
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memset

from glengine._ext.audio.voice cimport (
    DONE,
    FREE,
    PAUSED,
    PLAYING,
    WAITING,
    Ramp,
    Voice,
    advance_ramp,
    is_silent,
    mix_voice,
    ramp_to,
)
from glengine._ext.core.memory cimport Block, Borrowed

cdef enum:
    BLOCK = 256  # frames, over which each gain changes in a straight line
    BUSES = 32   # the first is the master, which all the others go through

MAX_BUSES = BUSES - 1
ENDLESS = 1 << 62
cdef double ONE = 4294967296.0  # in 32.32 fixed point
cdef size_t user_data_at = 0    # where miniaudio's device keeps its pointer to the mixer


cdef struct Bus:
    Ramp volume, gate


cdef struct MixerState:
    PyThread_type_lock lock
    Voice* voices
    int count
    Bus[BUSES] buses
    double limit, recovery  # the limiter's gain, and the part of the way back that a frame takes
    int hold, holding       # frames for which it stays down after a peak
    int64_t mixed


cdef inline double gain_of(const Bus* bus) noexcept nogil:
    return bus.volume.value * bus.gate.value


cdef inline bint is_running(const MixerState* mixer, const Voice* voice) noexcept nogil:
    return voice.state == PLAYING and not is_silent(&mixer.buses[voice.bus].gate)


cdef void start_after(Voice* voice, Voice* before, int64_t frames) noexcept nogil:
    voice.state = PLAYING
    if frames > 0:
        voice.fade.value, voice.curved, before.curved, before.stopping = 0, True, True, True
        ramp_to(&voice.fade, 1, frames)
        ramp_to(&before.fade, 0, frames)


cdef int start_waiting(MixerState* mixer, int most) noexcept nogil:
    # Starts the voices whose turn it is. Returns how many frames can pass before another's comes.
    cdef Voice* voice
    cdef Voice* before
    cdef double left
    cdef int i
    for i in range(mixer.count):
        voice = &mixer.voices[i]
        if voice.state != WAITING:
            continue
        before = &mixer.voices[voice.after]
        if before.state == DONE:
            start_after(voice, before, 0)
        elif is_running(mixer, before):
            left = ceil(((before.end - before.cursor) * ONE - before.fraction) / before.step)
            if left <= voice.lead:
                start_after(voice, before, <int64_t>left)
            elif left - voice.lead < most:
                most = <int>(left - voice.lead)
    return most


cdef void limit(MixerState* mixer, float** channels, float* out, int count) noexcept nogil:
    # It acts at once and with no look ahead, so it adds no delay and leaves a quiet mix untouched.
    cdef double peak
    cdef int i
    for i in range(count):
        peak = max(fabs(channels[0][i]), fabs(channels[1][i]))
        if mixer.holding:
            mixer.holding -= 1
        elif mixer.limit < 1:
            mixer.limit = min(mixer.limit + (1.001 - mixer.limit) * mixer.recovery, 1)
        if peak * mixer.limit > 0.99 and (peak > 1 or mixer.limit < 1):
            mixer.limit, mixer.holding = min(1 / peak, mixer.limit), mixer.hold
        out[2 * i], out[2 * i + 1] = channels[0][i] * mixer.limit, channels[1][i] * mixer.limit


cdef int mix_block(MixerState* mixer, float* out, int count) noexcept nogil:
    cdef float[2][BLOCK] mixed
    cdef float* channels[2]
    cdef double[BUSES] before
    cdef bint[BUSES] silent
    cdef Voice* voice
    cdef int i
    if is_silent(&mixer.buses[0].gate):
        advance_ramp(&mixer.buses[0].volume, count)
        memset(out, 0, 2 * count * sizeof(float))
        return count
    count = start_waiting(mixer, count)
    channels[0], channels[1] = mixed[0], mixed[1]
    memset(mixed, 0, sizeof(mixed))
    for i in range(BUSES):
        before[i], silent[i] = gain_of(&mixer.buses[i]), is_silent(&mixer.buses[i].gate)
        advance_ramp(&mixer.buses[i].volume, count)
        advance_ramp(&mixer.buses[i].gate, count)
    for i in range(mixer.count):
        voice = &mixer.voices[i]
        if voice.state == PLAYING and not silent[voice.bus]:
            mix_voice(
                voice, channels, count, before[0] * before[voice.bus],
                gain_of(&mixer.buses[0]) * gain_of(&mixer.buses[voice.bus]),
            )
    limit(mixer, channels, out, count)
    return count


cdef void mix(MixerState* mixer, float* out, Py_ssize_t frames) noexcept nogil:
    cdef int count
    while frames:
        PyThread_acquire_lock(mixer.lock, WAIT_LOCK)
        count = mix_block(mixer, out, min(frames, BLOCK))
        mixer.mixed += count
        PyThread_release_lock(mixer.lock)
        out, frames = out + 2 * count, frames - count


cdef void on_device(char* device, void* out, const void* unused, uint32_t frames) noexcept nogil:
    mix((<MixerState**>(device + user_data_at))[0], <float*>out, frames)


@cython.final
cdef class NativeMixer:
    """Voices are named by their slots. Times are in frames, and gains are factors."""

    cdef MixerState mixer
    cdef Block memory
    cdef list pinned         # each slot's samples
    cdef int declick_frames  # frames over which a change is made, so that it does not click

    def __cinit__(self, int slots, int rate):
        cdef int i
        self.memory, self.pinned = Block(slots * sizeof(Voice)), [None] * slots
        self.mixer.voices, self.mixer.count = <Voice*>self.memory.data, slots
        self.mixer.limit, self.mixer.recovery, self.mixer.hold = 1, 8.0 / rate, rate // 25
        self.declick_frames = rate // 200
        for i in range(BUSES):
            self.mixer.buses[i] = Bus(Ramp(1, 1, 0), Ramp(1, 1, 0))
        self.mixer.lock = PyThread_allocate_lock()
        if self.mixer.lock == NULL:
            raise MemoryError("could not allocate a lock")

    def __dealloc__(self):
        if self.mixer.lock != NULL:
            PyThread_free_lock(self.mixer.lock)

    cdef Voice* lock_voice(self, int slot) except NULL:
        # Locks the mixer, until `unlock`.
        if not 0 <= slot < self.mixer.count:
            raise IndexError(f"there is no slot {slot}")
        PyThread_acquire_lock(self.mixer.lock, WAIT_LOCK)
        return &self.mixer.voices[slot]

    cdef void unlock(self) noexcept:
        PyThread_release_lock(self.mixer.lock)

    def after_fork(self):
        """Free the lock, which the device's thread may have held. A child has no such thread."""
        PyThread_acquire_lock(self.mixer.lock, NOWAIT_LOCK)
        PyThread_release_lock(self.mixer.lock)

    def hook(self, size_t offset):
        """The addresses of a miniaudio data callback, and of what it needs as `pUserData`.

        `offset` is that field's in an `ma_device`. The device must stop before the mixer goes.
        """
        global user_data_at
        user_data_at = offset
        return <size_t>on_device, <size_t>&self.mixer

    @property
    def mixed(self):
        """How many frames it has mixed."""
        self.lock_voice(0)
        cdef int64_t mixed = self.mixer.mixed
        self.unlock()
        return mixed

    def render(self, out):
        """Fill a float32 array of (frames, 2)."""
        cdef Borrowed frames = Borrowed(out, 8)
        with nogil:
            mix(&self.mixer, <float*>frames.data, frames.count)

    def load(self, int slot, samples, int bus, int64_t ready, int64_t end):
        """Put a float32 array of (channels, frames) in a free slot. It is silent until `start`."""
        cdef Borrowed pinned = Borrowed(samples, 4)
        cdef int channels = len(samples)
        if channels not in (1, 2) or pinned.count < channels or not 0 < bus < BUSES:
            raise ValueError("a voice needs one or two channels of samples, and a bus")
        self.release(slot)
        cdef Voice* voice = self.lock_voice(slot)
        voice.state, voice.bus, voice.ready, voice.end = PAUSED, bus, ready, end
        voice.samples, voice.channels = <const float*>pinned.data, channels
        voice.length, voice.step = pinned.count // channels, <uint64_t>ONE
        voice.volume = voice.fade = voice.gate = Ramp(1, 1, 0)
        self.unlock()
        self.pinned[slot] = pinned

    def start(self, int slot, int after=-1, int64_t lead=0):
        """Now, or when the voice `after` has `lead` frames left, which they cross-fade over."""
        cdef Voice* voice = self.lock_voice(slot)
        if voice.state == PAUSED:
            voice.state = WAITING if 0 <= after < self.mixer.count else PLAYING
            voice.after, voice.lead = after, lead
        self.unlock()

    def set_gains_and_speed(self, int slot, double left, double right, double speed):
        """Set the gain of each side, and the frames of it that pass for each mixed one."""
        cdef Voice* voice = self.lock_voice(slot)
        cdef int declick_frames = self.declick_frames if voice.state == PLAYING else 0
        ramp_to(&voice.channel_gains[0], left, declick_frames)
        ramp_to(&voice.channel_gains[1], right, declick_frames)
        voice.step = <uint64_t>ceil((min(speed, 4096) if speed > 1e-4 else 1e-4) * ONE)
        self.unlock()

    def set_volume(self, int slot, double volume, int64_t frames):
        cdef Voice* voice = self.lock_voice(slot)
        ramp_to(
            &voice.volume, volume,
            max(frames, self.declick_frames) if voice.state == PLAYING else frames,
        )
        self.unlock()

    def fade(self, int slot, double target, int64_t frames, bint curved=False, bint stop=False):
        """With `stop`, the voice is done at the end, or at once if it cannot be heard."""
        cdef Voice* voice = self.lock_voice(slot)
        cdef double level = voice.fade.value
        if voice.curved != curved:  # from the level that it is at
            voice.fade.value = level * level if curved else sqrt(max(level, 0))
        voice.curved, voice.stopping = curved, stop
        ramp_to(
            &voice.fade, target,
            max(frames, self.declick_frames) if voice.state == PLAYING else frames,
        )
        if stop and voice.state != FREE and (
            not is_running(&self.mixer, voice) or is_silent(&self.mixer.buses[0].gate)
        ):
            voice.state = DONE
        self.unlock()

    def pause(self, int slot, bint paused):
        cdef Voice* voice = self.lock_voice(slot)
        ramp_to(&voice.gate, not paused, self.declick_frames)
        if voice.state == PAUSED and not paused:
            voice.state = PLAYING
        self.unlock()

    def seek(self, int slot, int64_t frame, bint refill):
        """With `refill`, none of the samples are ready until `feed` says so."""
        cdef Voice* voice = self.lock_voice(slot)
        voice.cursor, voice.fraction = max(frame, 0), 0
        if refill:
            voice.start = voice.ready = voice.cursor
        if voice.state == PLAYING and voice.gate.target == 1:
            voice.gate = Ramp(0, 1, self.declick_frames)
        self.unlock()

    def feed(self, int slot, int64_t ready, int64_t end):
        cdef Voice* voice = self.lock_voice(slot)
        voice.ready, voice.end = ready, end
        self.unlock()

    def cursor(self, int slot):
        cdef Voice* voice = self.lock_voice(slot)
        cdef int64_t cursor = min(voice.cursor, voice.end)
        self.unlock()
        return cursor

    def is_waiting(self, int slot):
        cdef bint waiting = self.lock_voice(slot).state == WAITING
        self.unlock()
        return waiting

    def done(self):
        """The slots whose voices have ended."""
        cdef Block found = Block(self.mixer.count * sizeof(int))
        cdef int i, count = 0
        self.lock_voice(0)
        for i in range(self.mixer.count):
            (<int*>found.data)[count] = i
            count += self.mixer.voices[i].state == DONE
        self.unlock()
        return [slot for slot in (<int*>found.data)[:count]]

    def is_done(self, int slot):
        cdef bint done = self.lock_voice(slot).state == DONE
        self.unlock()
        return done

    def release(self, int slot):
        """Free a slot at once. What waits for it starts."""
        cdef Voice* voice = self.lock_voice(slot)
        voice.state = DONE
        start_waiting(&self.mixer, 0)
        memset(voice, 0, sizeof(Voice))
        self.unlock()
        self.pinned[slot] = None

    def set_bus(self, int number, double volume, bint paused):
        if not 0 <= number < BUSES:
            raise IndexError(f"there is no bus {number}")
        cdef bint heard = False
        cdef int i
        self.lock_voice(0)
        for i in range(self.mixer.count):
            heard |= self.mixer.voices[i].state == PLAYING
        ramp_to(&self.mixer.buses[number].volume, volume, self.declick_frames * heard)
        ramp_to(&self.mixer.buses[number].gate, not paused, self.declick_frames * heard)
        self.unlock()
