// Prints a digest of what the contact solver and the resampler make of the same random numbers, at
// each width. With AS_MSVC it takes the headers' branches for MSVC, and gives them what that has.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifdef AS_MSVC
#include <immintrin.h>
#define __forceinline inline
static inline void __cpuidex(int *found, int leaf, int subleaf) {
    __asm__("cpuid" : "=a"(found[0]), "=b"(found[1]), "=c"(found[2]), "=d"(found[3])
            : "a"(leaf), "c"(subleaf));
}
#undef __GNUC__
#undef __clang__
#undef __x86_64__
#undef __SSE2__
#define _MSC_VER 1940
#define _M_X64 100
#pragma GCC poison __attribute__ __asm__ __builtin_cpu_supports __builtin_shuffle
#endif

#include "physics/contact_simd.h"
#include "audio/resample.h"

enum { BATCHES = 40, BODIES = 2 * LANES * BATCHES, FRAMES = 251, SAMPLES = 4096 };
static uint32_t seed;

static void fill(void *place, size_t size, float low, float high) {
    for (size_t i = 0; i < size / sizeof(float); i++) {
        seed = seed * 1664525 + 1013904223;
        ((float *)place)[i] = low + (high - low) * (float)(seed >> 8) / (1 << 24);
    }
}

static uint32_t digest(const void *place, size_t size) {
    uint32_t sum = 2166136261;
    for (size_t i = 0; i < size; i++) sum = (sum ^ ((const uint8_t *)place)[i]) * 16777619;
    return sum;
}

static uint32_t solve(Pass pass) {
    static ContactBatch batches[BATCHES];
    static SurfaceBatch surfaces[BATCHES];
    static BodyState states[BODIES];
    seed = 1;
    fill(states, sizeof states, -9, 9);
    fill(batches, sizeof batches, -1, 1);
    fill(surfaces, sizeof surfaces, 0, 1);
    for (int i = 0; i < BATCHES; i++) {
        fill(batches[i].inverse_normal_mass, sizeof batches[i].inverse_normal_mass, 2, 3);
        for (int lane = 0; lane < LANES; lane++) {
            batches[i].a[lane] = (i * 7 + lane * 3) % BODIES;
            batches[i].b[lane] = (i * 7 + lane * 3 + 1) % BODIES;
        }
    }
    for (int stage = WARM_START; stage <= PUSH; stage++) {
        pass(batches, NULL, BATCHES, states, stage, 2, 0.3f);
        pass(batches, surfaces, BATCHES, states, stage, 2, 0.3f);
    }
    return digest(batches, sizeof batches) ^ digest(surfaces, sizeof surfaces) ^
           digest(states, sizeof states);
}

static uint32_t resample(int (*add_frames)(const Run *, int, int)) {
    static float in[2][SAMPLES], out[2][FRAMES];
    seed = 2;
    fill(in, sizeof in, -1, 1);
    fill(out, sizeof out, -1, 1);
    for (int voice = 0; voice < 20; voice++) {
        Run run = {{out[0], out[1]}, {in[0], in[voice % 2]}, 123456789u * (uint64_t)voice,
                   987654321u * (uint64_t)(voice + 1), {0.3f, 0.7f}, {1e-3f, -2e-3f}};
        add_frames_scalar(&run, add_frames(&run, 0, FRAMES), FRAMES);
    }
    return digest(out, sizeof out);
}

int main(void) {
    printf("1 %u %u\n", solve(pass_of_width(1)), resample(add_frames_scalar));
    printf("4 %u %u\n", solve(pass_of_width(4)), resample(add_frames_four));
#ifdef HAS_EIGHT
    if (has_avx2()) printf("8 %u %u\n", solve(pass_of_width(8)), resample(add_frames_eight));
#endif
    return 0;
}
