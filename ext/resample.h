// Adds a resampled run of a sound to the mix. Interpolation is by Catmull-Rom splines.
#include <stdint.h>

typedef struct {
    float *out[2];
    const float *in[2];  // at the sample before the first one wanted; the same twice for mono
    uint64_t at, step;   // 32.32 fixed point
    float gain[2], slope[2];
} Run;

#define SPLINE(a, b, c, d, t) \
    ((b) + 0.5f * (t) * (((c) - (a)) + (t) * ((((a) - (b)) - ((b) - (c))) \
        + ((t) - 1.0f) * (3.0f * ((b) - (c)) + ((d) - (a))))))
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

#if defined(__GNUC__) && defined(__x86_64__)
#define HAS_EIGHT
#include <immintrin.h>
#define WIDE static inline __attribute__((target("avx2")))
typedef uint32_t Whole8 __attribute__((vector_size(32)));

WIDE __m256 eight_samples(const float *in, const uint64_t *frames, __m256 t) {
#define ROW(i) _mm256_insertf128_ps( \
    _mm256_castps128_ps256(_mm_loadu_ps(in + frames[i])), _mm_loadu_ps(in + frames[i + 4]), 1)
    __m256 p = ROW(0), q = ROW(1), r = ROW(2), s = ROW(3);
    __m256 low = _mm256_unpacklo_ps(p, q), next_low = _mm256_unpacklo_ps(r, s);
    __m256 high = _mm256_unpackhi_ps(p, q), next_high = _mm256_unpackhi_ps(r, s);
    __m256 a = _mm256_shuffle_ps(low, next_low, 0x44), b = _mm256_shuffle_ps(low, next_low, 0xEE);
    __m256 c = _mm256_shuffle_ps(high, next_high, 0x44);
    __m256 d = _mm256_shuffle_ps(high, next_high, 0xEE);
    return SPLINE(a, b, c, d, t);
}

// As many frames as go in eights. Returns how many that is.
WIDE int add_eights(const Run *given, int count) {
    Run run = *given;
    Whole8 parts = (uint32_t)run.at + (uint32_t)run.step * (Whole8){0, 1, 2, 3, 4, 5, 6, 7};
    __m256 index = {0, 1, 2, 3, 4, 5, 6, 7};
    int i = 0;
    for (; i + 8 <= count; i += 8, parts += 8 * (uint32_t)run.step, index += 8.0f) {
        uint64_t frames[8];
#pragma GCC unroll 8
        for (int j = 0; j < 8; j++, run.at += run.step) frames[j] = run.at >> 32;
        // With many voices, the CPU cannot follow them all to read ahead by itself.
        for (int side = 0; side < 2; side++) __builtin_prefetch(run.in[side] + frames[0] + 128);
        __m256 t = _mm256_cvtepi32_ps((__m256i)(parts >> 8)) * (1 / PARTS);
        __m256 left = eight_samples(run.in[0], frames, t);
        __m256 right = run.in[1] == run.in[0] ? left : eight_samples(run.in[1], frames, t);
        *(__m256_u *)(run.out[0] + i) += left * (run.gain[0] + run.slope[0] * index);
        *(__m256_u *)(run.out[1] + i) += right * (run.gain[1] + run.slope[1] * index);
    }
    return i;
}
#endif

static inline void add_run(Run run, int count) {
    int i = 0;
#ifdef HAS_EIGHT
    if (count >= 8 && __builtin_cpu_supports("avx2")) i = add_eights(&run, count);
    run.at += i * run.step;
#endif
#ifdef __GNUC__
    Whole4 parts = (uint32_t)run.at + (uint32_t)run.step * (Whole4){0, 1, 2, 3};
    Quad4 index = (Quad4){0, 1, 2, 3} + (float)i;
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
