from libc.stdint cimport int64_t, uint32_t, uint64_t

cdef enum:
    # A voice's state.
    FREE, WAITING, PLAYING, PAUSED, DONE


cdef struct Ramp:
    # A gain that changes in a straight line.
    double value, target
    int64_t left  # frames until it is there


cdef struct Voice:
    # One sound that is playing. Its frames count on through its loops, and frame i is at
    # i % length in its samples. For a stream those are a ring, which is filled as far as `ready`.
    int state
    int bus
    const float* samples  # one channel after the other
    int channels
    int64_t length
    int64_t start, cursor, ready, end  # outside [start, end) is silence
    uint32_t fraction                  # of a frame, past the cursor
    uint64_t step                      # frames for each that is mixed, in 32.32 fixed point
    Ramp[2] channel_gains
    Ramp volume
    Ramp fade       # in or out, at its start or its end
    Ramp gate       # closes quickly for a pause, so that it does not click
    bint curved     # the fade keeps the power of a cross-fade level
    bint stopping   # it is done when the fade is
    int after       # the voice that it waits for
    int64_t lead    # mixed frames by which it overlaps that one


# Adds frames to `out`, and moves the voice on. The bus's gain goes from `before` to `after`.
cdef void mix_voice(
    Voice* voice, float** out, int count, double before, double after
) noexcept nogil


cdef inline void ramp_to(Ramp* ramp, double target, int64_t frames) noexcept nogil:
    # Starts a ramp that reaches `target` after that many frames.
    ramp.target, ramp.left = target, frames
    if frames <= 0:
        ramp.value, ramp.left = target, 0


cdef inline void advance_ramp(Ramp* ramp, int frames) noexcept nogil:
    # Moves a ramp on by that many frames.
    if ramp.left > frames:
        ramp.value += (ramp.target - ramp.value) * frames / ramp.left
        ramp.left -= frames
    else:
        ramp.value, ramp.left = ramp.target, 0


cdef inline bint is_silent(const Ramp* ramp) noexcept nogil:
    # Whether it is at 0 and stays there.
    return ramp.left == 0 and ramp.value == 0
