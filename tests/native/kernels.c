// Prints a digest of what the kernels make of the same random numbers, at each width. With AS_MSVC
// it takes the headers' branches for MSVC, and gives them what that has.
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
#include "collision/ray_simd.h"
#include "physics/hinge_simd.h"

enum { BATCHES = 40, BODIES = 2 * LANES * BATCHES, FRAMES = 251, SAMPLES = 4096 };
static uint32_t seed;

static void fill(void *place, size_t size, float low, float high) {
    for (size_t i = 0; i < size / sizeof(float); i++) {
        seed = seed * 1664525 + 1013904223;
        ((float *)place)[i] = low + (high - low) * (float)(seed >> 8) / (1 << 24);
    }
}

static void fill_doubles(void *place, size_t size, float low, float high) {
    for (size_t i = 0; i < size / sizeof(double); i++) {
        float value;
        fill(&value, sizeof value, low, high);
        ((double *)place)[i] = value;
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

// These two have no scalar form in C, so a width of 1 is the same as 4.
static uint32_t hinges_and_rays(int width) {
    static BodyState states[2][HINGE_LANES];
    static HingeBatch hinges;
    static RayBatch rays;
    uint32_t sum = 0;
    seed = 3;
    for (int round = 0; round < 50; round++) {
        fill(states, sizeof states, -9, 9);
        fill_doubles(&hinges, sizeof hinges, 0.1f, 2);
        for (int i = 0; i < 2 * HINGE_LANES; i++) {
            hinges.states[i % 2][i / 2] = &states[i % 2][i / 2].vx;
            states[i % 2][i / 2].unused = 0;
        }
        for (int stage = MEASURE_HINGES; stage <= SOLVE_HINGES; stage++) {
            HingeJob job = {stage, round % 2, round % 3, 0.01, 5, 0.9};
            hinge_pass_of_width(width)(&hinges, HINGE_LANES, &job);
        }
        fill_doubles(&rays, sizeof rays, -1, 1);
        fill_doubles(rays.rounding, sizeof rays.rounding, 1e-3f, 1e-2f);
        advance_rays(&rays, RAY_LANES, width);
        sum = 31 * sum + digest(states, sizeof states) + digest(rays.time, sizeof rays.time);
    }
    return sum;
}

static void report(int width, int (*add_frames)(const Run *, int, int)) {
    uint32_t contacts = solve(pass_of_width(width)), sound = resample(add_frames);
    printf("%d %u %u %u\n", width, contacts, sound, hinges_and_rays(width));
}

int main(void) {
    report(1, add_frames_scalar);
    report(4, add_frames_four);
#ifdef HAS_EIGHT
    if (has_avx2()) report(8, add_frames_eight);
#endif
    return 0;
}
