"""Mixes one voice."""

from libc.math cimport sqrt
from libc.stdint cimport int64_t, uint32_t, uint64_t


cdef extern from "audio/resample.h" nogil:
    ctypedef struct Run:
        float* out[2]
        const float* source "in"[2]
        uint64_t at, step
        float[2] gain, slope

    void add_run(Run run, int count) noexcept


cdef inline double level_of(const Voice* voice) noexcept nogil:
    cdef double fade = sqrt(max(voice.fade.value, 0)) if voice.curved else voice.fade.value
    return voice.volume.value * voice.gate.value * fade


cdef inline int point_at_run(const Voice* voice, int most, float* taps, Run* run) noexcept nogil:
    # Sets where the next frames are read from, and returns how many can be.
    cdef int64_t frame, at = voice.cursor % voice.length
    cdef int64_t room = min(voice.length - at, min(voice.end, voice.ready) - voice.cursor, 1 << 24)
    cdef const float* samples
    cdef int side, i
    run.at = voice.fraction
    if room > 3 and at > 0 and voice.cursor > voice.start:
        run.source[0] = voice.samples + at - 1
        run.source[1] = run.source[0] + (voice.channels - 1) * voice.length
        return min(<uint64_t>most, ((<uint64_t>(room - 3) << 32) - run.at) // voice.step + 1)
    if voice.cursor + 2 >= voice.ready and voice.ready < voice.end:
        return 0  # its stream has fallen behind
    for side in range(2):  # at an end or a seam, a frame at a time
        samples, run.source[side] = voice.samples + side * (voice.channels - 1) * voice.length, taps
        for i in range(4):
            frame = voice.cursor + i - 1
            taps[i] = samples[frame % voice.length] if voice.start <= frame < voice.end else 0
        taps += 4
    return 1


cdef void mix_voice(
    Voice* voice, float** out, int count, double before, double after
) noexcept nogil:
    cdef float[8] taps
    cdef int side, frames
    cdef Run run
    before *= level_of(voice)
    advance_ramp(&voice.volume, count)
    advance_ramp(&voice.fade, count)
    advance_ramp(&voice.gate, count)
    after *= level_of(voice)
    for side in range(2):
        run.out[side], run.gain[side] = out[side], before * voice.channel_gains[side].value
        advance_ramp(&voice.channel_gains[side], count)
        run.slope[side] = (after * voice.channel_gains[side].value - run.gain[side]) / count
    cdef bint heard = run.gain[0] or run.gain[1] or run.slope[0] or run.slope[1]
    run.step = voice.step
    while count and voice.cursor < voice.end:
        frames = point_at_run(voice, count, taps, &run)
        if frames == 0:
            break
        if heard:
            add_run(run, frames)
        run.at += frames * voice.step
        voice.cursor, voice.fraction = voice.cursor + (run.at >> 32), <uint32_t>run.at
        count -= frames
        for side in range(2):
            run.out[side] += frames
            run.gain[side] += run.slope[side] * frames
    if voice.cursor >= voice.end or (voice.stopping and is_silent(&voice.fade)):
        voice.state = DONE
    elif is_silent(&voice.gate):
        voice.state = PAUSED
