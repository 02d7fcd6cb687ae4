// Resamples WIDTH frames at a time. resample.h includes it for each width.

// The sound between the second and the third sample from each lane's frame, a part `t` of the way.
INLINE VECTOR NAMED(interpolate)(const float *in, const uint64_t *frames, VECTOR t) {
#define ROW(i) in + frames[i]
    const float *rows[] = {EACH_LANE(ROW)};
#undef ROW
    VECTOR taps[4];
    GATHER(rows, taps);
    VECTOR a = taps[0], b = taps[1], c = taps[2], d = taps[3], fall = SUB(b, c);
    VECTOR cubic = MUL(SUB(t, SPLAT(1)), ADD(MUL(SPLAT(3), fall), SUB(d, a)));
    VECTOR square = MUL(t, ADD(SUB(SUB(a, b), fall), cubic));
    return ADD(b, MUL(MUL(SPLAT(0.5f), t), ADD(SUB(c, a), square)));
}

// Adds as many of the frames from `done` to `count` as fill vectors, and returns where it stopped.
KERNEL int NAMED(add_frames)(const Run *given, int done, int count) {
    const Run run = *given;
    uint64_t at = run.at + done * run.step;
#define PHASE(i) (uint32_t)(at + i * run.step)
#define INDEX(i) (float)(done + i)
#define FRAME(i) (at + i * run.step) >> 32
#define MIX(side, sound) STORE(run.out[side] + done, ADD(LOAD(run.out[side] + done), \
    MUL(sound, ADD(SPLAT(run.gain[side]), MUL(SPLAT(run.slope[side]), index)))))
    const uint32_t first_phases[] = {EACH_LANE(PHASE)};
    const float first_indices[] = {EACH_LANE(INDEX)};
    NAMED(Phases) phases = NAMED(phases)(first_phases);
    VECTOR index = LOAD(first_indices);
    for (; done + WIDTH <= count; done += WIDTH, at += WIDTH * run.step) {
        const uint64_t frames[] = {EACH_LANE(FRAME)};
        // With many voices, the CPU cannot follow them all to read ahead by itself.
        prefetch_line(run.in[0] + frames[0] + 128);
        prefetch_line(run.in[1] + frames[0] + 128);
        VECTOR t = NAMED(fractions)(phases), left = NAMED(interpolate)(run.in[0], frames, t);
        VECTOR right = left;
        if (run.in[1] != run.in[0]) right = NAMED(interpolate)(run.in[1], frames, t);
        MIX(0, left);
        MIX(1, right);
        phases = NAMED(advance)(phases, WIDTH * (uint32_t)run.step);
        index = ADD(index, SPLAT((float)WIDTH));
    }
    LEAVE();
    return done;
}

#undef FRAME
#undef INDEX
#undef MIX
#undef NAMED
#undef PHASE
