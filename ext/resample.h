// Adds a resampled run of a sound to the mix. Interpolation is by Catmull-Rom splines.
#include <stdint.h>

typedef struct {
    float *out[2];
    const float *in[2];  // at the sample before the first one wanted; the same twice for mono
    uint64_t at, step;   // 32.32 fixed point
    float gain[2], slope[2];
} Run;

#define SPLINE(a, b, c, d, t) \
    ((b) + 0.5f * (t) * ((c) - (a) + (t) * (2.0f * (a) - 5.0f * (b) + 4.0f * (c) - (d) \
        + (t) * (3.0f * ((b) - (c)) + (d) - (a)))))
#define PART(at) ((int32_t)((uint32_t)(at) >> 8))
#define PARTS 16777216.0f

#ifdef __GNUC__
typedef float Quad4 __attribute__((vector_size(16), aligned(4), may_alias));
typedef uint32_t Whole4 __attribute__((vector_size(16)));
typedef int32_t Signed4 __attribute__((vector_size(16)));
#ifdef __clang__
#define PICK(p, q, ...) __builtin_shufflevector(p, q, __VA_ARGS__)
#else
#define PICK(p, q, ...) __builtin_shuffle(p, q, (Signed4){__VA_ARGS__})
#endif

static inline Quad4 four_samples(const float *in, uint64_t at, uint64_t step, Quad4 t) {
#define TAPS(i) (*(const Quad4 *)(in + ((at + i * step) >> 32)))
    Quad4 p = TAPS(0), q = TAPS(1), r = TAPS(2), s = TAPS(3);
    Quad4 low = PICK(p, q, 0, 4, 1, 5), next_low = PICK(r, s, 0, 4, 1, 5);
    Quad4 high = PICK(p, q, 2, 6, 3, 7), next_high = PICK(r, s, 2, 6, 3, 7);
    Quad4 a = PICK(low, next_low, 0, 1, 4, 5), b = PICK(low, next_low, 2, 3, 6, 7);
    Quad4 c = PICK(high, next_high, 0, 1, 4, 5), d = PICK(high, next_high, 2, 3, 6, 7);
    return SPLINE(a, b, c, d, t);
}
#endif

static inline void add_run(Run run, int count) {
    int i = 0;
#ifdef __GNUC__
    Whole4 parts = (uint32_t)run.at + (uint32_t)run.step * (Whole4){0, 1, 2, 3};
    Quad4 index = {0, 1, 2, 3};
    for (; i + 4 <= count; i += 4) {
        Quad4 t = __builtin_convertvector((Signed4)(parts >> 8), Quad4) * (1 / PARTS);
        Quad4 left = four_samples(run.in[0], run.at, run.step, t);
        Quad4 right = run.in[1] == run.in[0] ? left : four_samples(run.in[1], run.at, run.step, t);
        *(Quad4 *)(run.out[0] + i) += left * (run.gain[0] + run.slope[0] * index);
        *(Quad4 *)(run.out[1] + i) += right * (run.gain[1] + run.slope[1] * index);
        run.at += 4 * run.step, parts += 4 * (uint32_t)run.step, index += 4.0f;
    }
#endif
    for (; i < count; i++, run.at += run.step) {
        float t = PART(run.at) * (1 / PARTS);
        for (int side = 0; side < 2; side++) {
            const float *in = run.in[side] + (run.at >> 32);
            float gain = run.gain[side] + run.slope[side] * i;
            run.out[side][i] += SPLINE(in[0], in[1], in[2], in[3], t) * gain;
        }
    }
}
