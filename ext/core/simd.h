// Vectors of 1, 4 and 8 floats, through intrinsics, which GCC, Clang and MSVC all have.
//
// A kernel is written once with the macros at the end, and included for each width with NAMED set
// to one of SCALAR, FOUR and EIGHT. Each lane does the same IEEE operation at every width, so all
// give the same bits. A vector is a struct so that no compiler accepts `p + q`, as MSVC would not.
#pragma once
#include <math.h>
#include <stdint.h>

#ifdef _MSC_VER
#define FORCED static __forceinline
#else
#define FORCED static inline __attribute__((always_inline))
#endif

#define SCALAR(name) name##_scalar
#define FOUR(name) name##_four
#define EIGHT(name) name##_eight

// `p` and `q` are vectors, `value` is a float and `place` points at floats, aligned or not.
#define RETURNING(Type, result) { Type made = {result}; return made; }
#define OF_TWO(N, name, result) N(TARGET) FORCED N(Vector) N(name)(N(Vector) p, N(Vector) q) \
    RETURNING(N(Vector), result)
#define MAKER(N, name, parameters, result) N(TARGET) FORCED N(Vector) N(name) parameters \
    RETURNING(N(Vector), result)

typedef struct { float v; } Vector_scalar;
typedef struct { uint32_t v; } Phases_scalar;
#define TARGET_scalar
OF_TWO(SCALAR, add, p.v + q.v)
OF_TWO(SCALAR, sub, p.v - q.v)
OF_TWO(SCALAR, mul, p.v * q.v)
OF_TWO(SCALAR, div, p.v / q.v)
OF_TWO(SCALAR, max, p.v > q.v ? p.v : q.v)
OF_TWO(SCALAR, min, p.v < q.v ? p.v : q.v)
OF_TWO(SCALAR, greater, (float)(p.v > q.v))
OF_TWO(SCALAR, equal, (float)(p.v == q.v))
MAKER(SCALAR, choose, (Vector_scalar test, Vector_scalar p, Vector_scalar q), test.v ? p.v : q.v)
MAKER(SCALAR, root, (Vector_scalar p), sqrtf(p.v))
MAKER(SCALAR, splat, (float value), value)
MAKER(SCALAR, load, (const float *place), *place)
MAKER(SCALAR, fractions, (Phases_scalar p), (float)(int32_t)(p.v >> 8) / (1 << 24))
FORCED void store_scalar(float *place, Vector_scalar p) { *place = p.v; }
FORCED Phases_scalar phases_scalar(const uint32_t *each) RETURNING(Phases_scalar, *each)
FORCED Phases_scalar advance_scalar(Phases_scalar p, uint32_t by) RETURNING(Phases_scalar, p.v + by)
FORCED void leave_scalar(void) {}
FORCED void gather_scalar(const float *const *rows, Vector_scalar *columns) {
    for (int i = 0; i < 4; i++) columns[i].v = rows[0][i];
}
FORCED void scatter_scalar(float *const *rows, const Vector_scalar *columns) {
    for (int i = 0; i < 4; i++) rows[0][i] = columns[i].v;
}

// Transposes each group of four lanes in four vectors.
#define TRANSPOSE(N, from, to) do { \
    N(Vector) low = N(zip_low)(from[0], from[1]), next_low = N(zip_low)(from[2], from[3]); \
    N(Vector) high = N(zip_high)(from[0], from[1]), next_high = N(zip_high)(from[2], from[3]); \
    to[0] = N(low_halves)(low, next_low), to[1] = N(high_halves)(low, next_low); \
    to[2] = N(low_halves)(high, next_high), to[3] = N(high_halves)(high, next_high); \
} while (0)

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define HAS_FOUR
#include <immintrin.h>
typedef struct { __m128 v; } Vector_four;
typedef struct { __m128i v; } Phases_four;
#define TARGET_four
OF_TWO(FOUR, add, _mm_add_ps(p.v, q.v))
OF_TWO(FOUR, sub, _mm_sub_ps(p.v, q.v))
OF_TWO(FOUR, mul, _mm_mul_ps(p.v, q.v))
OF_TWO(FOUR, div, _mm_div_ps(p.v, q.v))
OF_TWO(FOUR, max, _mm_max_ps(p.v, q.v))
OF_TWO(FOUR, min, _mm_min_ps(p.v, q.v))
OF_TWO(FOUR, greater, _mm_cmpgt_ps(p.v, q.v))
OF_TWO(FOUR, equal, _mm_cmpeq_ps(p.v, q.v))
OF_TWO(FOUR, zip_low, _mm_unpacklo_ps(p.v, q.v))
OF_TWO(FOUR, zip_high, _mm_unpackhi_ps(p.v, q.v))
OF_TWO(FOUR, low_halves, _mm_movelh_ps(p.v, q.v))
OF_TWO(FOUR, high_halves, _mm_movehl_ps(q.v, p.v))
MAKER(FOUR, choose, (Vector_four test, Vector_four p, Vector_four q),
      _mm_or_ps(_mm_and_ps(test.v, p.v), _mm_andnot_ps(test.v, q.v)))
MAKER(FOUR, root, (Vector_four p), _mm_sqrt_ps(p.v))
MAKER(FOUR, splat, (float value), _mm_set1_ps(value))
MAKER(FOUR, load, (const float *place), _mm_loadu_ps(place))
MAKER(FOUR, fractions, (Phases_four p),
      _mm_mul_ps(_mm_cvtepi32_ps(_mm_srli_epi32(p.v, 8)), _mm_set1_ps(1.0f / (1 << 24))))
FORCED void store_four(float *place, Vector_four p) { _mm_storeu_ps(place, p.v); }
FORCED Phases_four phases_four(const uint32_t *each)
    RETURNING(Phases_four, _mm_loadu_si128((const __m128i *)each))
FORCED Phases_four advance_four(Phases_four p, uint32_t by)
    RETURNING(Phases_four, _mm_add_epi32(p.v, _mm_set1_epi32((int32_t)by)))
// MinGW's GCC does not align the stack for 32-byte vectors.
#if !defined(__MINGW64__) || defined(__clang__)
#define HAS_EIGHT
#endif

#elif defined(__aarch64__) || defined(_M_ARM64)
#define HAS_FOUR
#include <arm_neon.h>
typedef struct { float32x4_t v; } Vector_four;
typedef struct { uint32x4_t v; } Phases_four;
#define TARGET_four
OF_TWO(FOUR, add, vaddq_f32(p.v, q.v))
OF_TWO(FOUR, sub, vsubq_f32(p.v, q.v))
OF_TWO(FOUR, mul, vmulq_f32(p.v, q.v))
OF_TWO(FOUR, div, vdivq_f32(p.v, q.v))
// NEON's own maximum treats NaN and the two zeros differently.
OF_TWO(FOUR, max, vbslq_f32(vcgtq_f32(p.v, q.v), p.v, q.v))
OF_TWO(FOUR, min, vbslq_f32(vcltq_f32(p.v, q.v), p.v, q.v))
OF_TWO(FOUR, greater, vreinterpretq_f32_u32(vcgtq_f32(p.v, q.v)))
OF_TWO(FOUR, equal, vreinterpretq_f32_u32(vceqq_f32(p.v, q.v)))
OF_TWO(FOUR, zip_low, vzip1q_f32(p.v, q.v))
OF_TWO(FOUR, zip_high, vzip2q_f32(p.v, q.v))
OF_TWO(FOUR, low_halves, vcombine_f32(vget_low_f32(p.v), vget_low_f32(q.v)))
OF_TWO(FOUR, high_halves, vcombine_f32(vget_high_f32(p.v), vget_high_f32(q.v)))
MAKER(FOUR, choose, (Vector_four test, Vector_four p, Vector_four q),
      vbslq_f32(vreinterpretq_u32_f32(test.v), p.v, q.v))
MAKER(FOUR, root, (Vector_four p), vsqrtq_f32(p.v))
MAKER(FOUR, splat, (float value), vdupq_n_f32(value))
MAKER(FOUR, load, (const float *place), vld1q_f32(place))
MAKER(FOUR, fractions, (Phases_four p), vcvtq_n_f32_u32(vshrq_n_u32(p.v, 8), 24))
FORCED void store_four(float *place, Vector_four p) { vst1q_f32(place, p.v); }
FORCED Phases_four phases_four(const uint32_t *each) RETURNING(Phases_four, vld1q_u32(each))
FORCED Phases_four advance_four(Phases_four p, uint32_t by)
    RETURNING(Phases_four, vaddq_u32(p.v, vdupq_n_u32(by)))
#endif

#ifdef HAS_FOUR
FORCED void leave_four(void) {}
FORCED void gather_four(const float *const *rows, Vector_four *columns) {
    Vector_four loaded[4] = {
        load_four(rows[0]), load_four(rows[1]), load_four(rows[2]), load_four(rows[3])};
    TRANSPOSE(FOUR, loaded, columns);
}
FORCED void scatter_four(float *const *rows, const Vector_four *columns) {
    Vector_four transposed[4];
    TRANSPOSE(FOUR, columns, transposed);
    store_four(rows[0], transposed[0]), store_four(rows[1], transposed[1]);
    store_four(rows[2], transposed[2]), store_four(rows[3], transposed[3]);
}
#endif

#ifdef HAS_EIGHT
typedef struct { __m256 v; } Vector_eight;
typedef struct { __m256i v; } Phases_eight;
#if defined(_MSC_VER) && !defined(__clang__)
#define TARGET_eight  // MSVC allows any intrinsic in any function
#else
#define TARGET_eight __attribute__((target("avx2")))
#endif
OF_TWO(EIGHT, add, _mm256_add_ps(p.v, q.v))
OF_TWO(EIGHT, sub, _mm256_sub_ps(p.v, q.v))
OF_TWO(EIGHT, mul, _mm256_mul_ps(p.v, q.v))
OF_TWO(EIGHT, div, _mm256_div_ps(p.v, q.v))
OF_TWO(EIGHT, max, _mm256_max_ps(p.v, q.v))
OF_TWO(EIGHT, min, _mm256_min_ps(p.v, q.v))
OF_TWO(EIGHT, greater, _mm256_cmp_ps(p.v, q.v, _CMP_GT_OQ))
OF_TWO(EIGHT, zip_low, _mm256_unpacklo_ps(p.v, q.v))
OF_TWO(EIGHT, zip_high, _mm256_unpackhi_ps(p.v, q.v))
OF_TWO(EIGHT, low_halves, _mm256_shuffle_ps(p.v, q.v, 0x44))
OF_TWO(EIGHT, high_halves, _mm256_shuffle_ps(p.v, q.v, 0xEE))
MAKER(EIGHT, choose, (Vector_eight test, Vector_eight p, Vector_eight q),
      _mm256_or_ps(_mm256_and_ps(test.v, p.v), _mm256_andnot_ps(test.v, q.v)))
MAKER(EIGHT, splat, (float value), _mm256_set1_ps(value))
MAKER(EIGHT, load, (const float *place), _mm256_loadu_ps(place))
MAKER(EIGHT, load_pair, (const float *const *rows),
      _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(rows[0])), _mm_loadu_ps(rows[4]), 1))
MAKER(EIGHT, fractions, (Phases_eight p),
      _mm256_mul_ps(_mm256_cvtepi32_ps(_mm256_srli_epi32(p.v, 8)), _mm256_set1_ps(1.0f / (1 << 24))))
TARGET_eight FORCED void store_eight(float *place, Vector_eight p) { _mm256_storeu_ps(place, p.v); }
TARGET_eight FORCED void store_pair(float *const *rows, Vector_eight p) {
    _mm_storeu_ps(rows[0], _mm256_castps256_ps128(p.v));
    _mm_storeu_ps(rows[4], _mm256_extractf128_ps(p.v, 1));
}
TARGET_eight FORCED Phases_eight phases_eight(const uint32_t *each)
    RETURNING(Phases_eight, _mm256_loadu_si256((const __m256i *)each))
TARGET_eight FORCED Phases_eight advance_eight(Phases_eight p, uint32_t by)
    RETURNING(Phases_eight, _mm256_add_epi32(p.v, _mm256_set1_epi32((int32_t)by)))
TARGET_eight FORCED void leave_eight(void) { _mm256_zeroupper(); }
TARGET_eight FORCED void gather_eight(const float *const *rows, Vector_eight *columns) {
    Vector_eight loaded[4] = {load_pair_eight(rows), load_pair_eight(rows + 1),
                              load_pair_eight(rows + 2), load_pair_eight(rows + 3)};
    TRANSPOSE(EIGHT, loaded, columns);
}
TARGET_eight FORCED void scatter_eight(float *const *rows, const Vector_eight *columns) {
    Vector_eight transposed[4];
    TRANSPOSE(EIGHT, columns, transposed);
    store_pair(rows, transposed[0]), store_pair(rows + 1, transposed[1]);
    store_pair(rows + 2, transposed[2]), store_pair(rows + 3, transposed[3]);
}

// Not __builtin_cpu_supports, which MSVC lacks, and which says no in a library that zig has linked.
#ifdef _MSC_VER
#include <intrin.h>
#define cpuid(found, leaf) __cpuidex(found, leaf, 0)
#else
#include <cpuid.h>
#define cpuid(found, leaf) __cpuid_count(leaf, 0, found[0], found[1], found[2], found[3])
#endif
#if !defined(_MSC_VER) || defined(__clang__)
__attribute__((target("xsave")))
#endif
static int ask_for_avx2(void) {
    enum { OSXSAVE = 1 << 27, AVX = 1 << 28, AVX2 = 1 << 5, SAVES_XMM_AND_YMM = 6 };
    int found[4];
    cpuid(found, 0);
    if (found[0] < 7) return 0;
    cpuid(found, 1);
    if ((found[2] & (OSXSAVE | AVX)) != (OSXSAVE | AVX)) return 0;
    if ((_xgetbv(0) & SAVES_XMM_AND_YMM) != SAVES_XMM_AND_YMM) return 0;
    cpuid(found, 7);
    return (found[1] & AVX2) != 0;
}
#undef cpuid

static inline int has_avx2(void) {
    static volatile int answer = -1;  // CPUID is slow, above all in a virtual machine
    return answer < 0 ? (answer = ask_for_avx2()) : answer;
}
#endif

#define VECTOR NAMED(Vector)
#define KERNEL NAMED(TARGET) static  // a function that ends with LEAVE()
#define INLINE NAMED(TARGET) FORCED  // a part of one
#define LEAVE NAMED(leave)           // SSE code is slow while AVX registers are in use
#define ADD NAMED(add)
#define SUB NAMED(sub)
#define MUL NAMED(mul)
#define DIV NAMED(div)
#define LARGER NAMED(max)   // p > q ? p : q
#define SMALLER NAMED(min)  // p < q ? p : q
#define GREATER NAMED(greater)
#define CHOOSE NAMED(choose)  // test ? p : q, where the test is a comparison's result
#define SPLAT NAMED(splat)
#define LOAD NAMED(load)
#define STORE NAMED(store)
#define GATHER NAMED(gather)    // a row of four floats for each lane, as four vectors
#define SCATTER NAMED(scatter)  // and back

// `X(0), X(1), ...` for each lane. Not every compiler would unroll a loop.
#define EACH_LANE(X) NAMED(EACH_LANE)(X)
#define EACH_LANE_scalar(X) X(0)
#define EACH_LANE_four(X) X(0), X(1), X(2), X(3)
#define EACH_LANE_eight(X) X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7)
#define WIDTH ((int)(sizeof(VECTOR) / sizeof(float)))
