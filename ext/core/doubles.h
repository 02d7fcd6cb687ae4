// Four doubles as two vectors of SSE2 or NEON, which every 64-bit CPU has, so Cython can use them.
// With AVX2, a kernel in C can also have eight: the same operations with `wide_` for `doubles_`.
// Each lane does the same IEEE operation as scalar code, and so gives the same bits.
#pragma once
#include <stddef.h>
#include <string.h>

#include "core/simd.h"

#if !defined(HAS_FOUR)
typedef struct { double first, second; } Half;
#define BOTH(result) { Half made = {result(first), result(second)}; return made; }
#define HALF(name, result) FORCED Half name(Half p, Half q) BOTH(result)
#define PLUS(i) p.i + q.i
#define MINUS(i) p.i - q.i
#define TIMES(i) p.i * q.i
#define OVER(i) p.i / q.i
#define MOST(i) p.i > q.i ? p.i : q.i
#define LEAST(i) p.i < q.i ? p.i : q.i
#define PICK(i) test.i > 0 ? p.i : q.i
#define ROUND(i) through_float(p.i)
#define WHOLE(i) trunc(p.i)
#define ROOT(i) sqrt(p.i)
FORCED double through_float(double value) { volatile float rounded = (float)value; return rounded; }
HALF(half_add, PLUS) HALF(half_sub, MINUS) HALF(half_mul, TIMES) HALF(half_div, OVER)
HALF(half_max, MOST) HALF(half_min, LEAST)
FORCED Half half_if_positive(Half test, Half p, Half q) BOTH(PICK)
FORCED Half half_round(Half p) BOTH(ROUND)
FORCED Half half_truncate(Half p) BOTH(WHOLE)
FORCED Half half_root(Half p) BOTH(ROOT)
FORCED Half half_of(double first, double second) { Half made = {first, second}; return made; }
#define half_first(p) (p).first
#define half_second(p) (p).second
#elif defined(__aarch64__) || defined(_M_ARM64)
typedef float64x2_t Half;
#define half_add vaddq_f64
#define half_sub vsubq_f64
#define half_mul vmulq_f64
#define half_div vdivq_f64
#define half_max(p, q) vbslq_f64(vcgtq_f64(p, q), p, q)
#define half_min(p, q) vbslq_f64(vcltq_f64(p, q), p, q)
#define half_if_positive(test, p, q) vbslq_f64(vcgtzq_f64(test), p, q)
#define half_round(p) vcvt_f64_f32(vcvt_f32_f64(p))
#define half_truncate vrndq_f64
#define half_root vsqrtq_f64
#define half_of(first, second) vsetq_lane_f64(second, vdupq_n_f64(first), 1)
#define half_first(p) vgetq_lane_f64(p, 0)
#define half_second(p) vgetq_lane_f64(p, 1)
#else
typedef __m128d Half;
#define half_add _mm_add_pd
#define half_sub _mm_sub_pd
#define half_mul _mm_mul_pd
#define half_div _mm_div_pd
#define half_max _mm_max_pd
#define half_min _mm_min_pd
FORCED Half half_if_positive(Half test, Half p, Half q) {
    Half mask = _mm_cmpgt_pd(test, _mm_setzero_pd());
    return _mm_or_pd(_mm_and_pd(mask, p), _mm_andnot_pd(mask, q));
}
#define half_round(p) _mm_cvtps_pd(_mm_cvtpd_ps(p))
#define half_truncate(p) _mm_cvtepi32_pd(_mm_cvttpd_epi32(p))
#define half_root _mm_sqrt_pd
#define half_of _mm_setr_pd
#define half_first _mm_cvtsd_f64
#define half_second(p) _mm_cvtsd_f64(_mm_unpackhi_pd(p, p))
#endif

typedef struct { Half low, high; } Doubles;

#define DOUBLES(low, high) { Doubles made = {low, high}; return made; }
#define OF_TWO_DOUBLES(name) FORCED Doubles doubles_##name(Doubles p, Doubles q) \
    DOUBLES(half_##name(p.low, q.low), half_##name(p.high, q.high))
OF_TWO_DOUBLES(add) OF_TWO_DOUBLES(sub) OF_TWO_DOUBLES(mul) OF_TWO_DOUBLES(div)
OF_TWO_DOUBLES(max) OF_TWO_DOUBLES(min)
FORCED Doubles doubles_if_positive(Doubles test, Doubles p, Doubles q)
    DOUBLES(half_if_positive(test.low, p.low, q.low), half_if_positive(test.high, p.high, q.high))
FORCED Doubles doubles_round(Doubles p) DOUBLES(half_round(p.low), half_round(p.high))
FORCED Doubles doubles_root(Doubles p) DOUBLES(half_root(p.low), half_root(p.high))
// For what fits in an int.
FORCED Doubles doubles_truncate(Doubles p) DOUBLES(half_truncate(p.low), half_truncate(p.high))
FORCED Doubles doubles_splat(double value) DOUBLES(half_of(value, value), half_of(value, value))

// `field` is in the first of four structs. These reach the same field in each.
#define IN(Type, i) *(Type *)((char *)structs[i] + ((const char *)field - (const char *)structs[0]))
#define GATHER_AND_SCATTER(name, Type) \
    FORCED Doubles gather_##name(void *const *structs, const Type *field) \
        DOUBLES(half_of(IN(Type, 0), IN(Type, 1)), half_of(IN(Type, 2), IN(Type, 3))) \
    FORCED void scatter_##name(void *const *structs, const Type *field, Doubles p) { \
        IN(Type, 0) = (Type)half_first(p.low), IN(Type, 1) = (Type)half_second(p.low); \
        IN(Type, 2) = (Type)half_first(p.high), IN(Type, 3) = (Type)half_second(p.high); \
    }
GATHER_AND_SCATTER(doubles, double)
GATHER_AND_SCATTER(floats, float)
#undef IN

// Three floats from the start of each lane's row, which has four.
FORCED void doubles_gather(const float *const *rows, Doubles *columns) {
    for (int i = 0; i < 3; i++) columns[i] = gather_floats((void *const *)rows, rows[0] + i);
}
FORCED void doubles_scatter(float *const *rows, const Doubles *columns) {
    for (int i = 0; i < 3; i++) scatter_floats((void *const *)rows, rows[0] + i, columns[i]);
}
FORCED Doubles doubles_load(const double *place)
    DOUBLES(half_of(place[0], place[1]), half_of(place[2], place[3]))
FORCED void doubles_store(double *place, Doubles p) { memcpy(place, &p, sizeof p); }

#ifdef HAS_EIGHT
typedef struct { __m256d low, high; } Wide;

#define WIDE(name, parameters, low, high) \
    TARGET_eight FORCED Wide wide_##name parameters { Wide made = {low, high}; return made; }
#define OF_TWO_WIDES(name) WIDE( \
    name, (Wide p, Wide q), _mm256_##name##_pd(p.low, q.low), _mm256_##name##_pd(p.high, q.high))
OF_TWO_WIDES(add) OF_TWO_WIDES(sub) OF_TWO_WIDES(mul) OF_TWO_WIDES(div)
OF_TWO_WIDES(max) OF_TWO_WIDES(min)
#define PICKED(half) \
    _mm256_blendv_pd(q.half, p.half, _mm256_cmp_pd(test.half, _mm256_setzero_pd(), _CMP_GT_OQ))
WIDE(if_positive, (Wide test, Wide p, Wide q), PICKED(low), PICKED(high))
#undef PICKED
WIDE(round, (Wide p), _mm256_cvtps_pd(_mm256_cvtpd_ps(p.low)),
     _mm256_cvtps_pd(_mm256_cvtpd_ps(p.high)))
WIDE(truncate, (Wide p), _mm256_round_pd(p.low, _MM_FROUND_TRUNC),
     _mm256_round_pd(p.high, _MM_FROUND_TRUNC))
WIDE(root, (Wide p), _mm256_sqrt_pd(p.low), _mm256_sqrt_pd(p.high))
WIDE(splat, (double value), _mm256_set1_pd(value), _mm256_set1_pd(value))
WIDE(load, (const double *place), _mm256_loadu_pd(place), _mm256_loadu_pd(place + 4))
WIDE(of_floats, (Vector_eight p), _mm256_cvtps_pd(_mm256_castps256_ps128(p.v)),
     _mm256_cvtps_pd(_mm256_extractf128_ps(p.v, 1)))
MAKER(EIGHT, of_wide, (Wide p), _mm256_insertf128_ps(
    _mm256_castps128_ps256(_mm256_cvtpd_ps(p.low)), _mm256_cvtpd_ps(p.high), 1))
TARGET_eight FORCED void wide_store(double *place, Wide p) {
    _mm256_storeu_pd(place, p.low), _mm256_storeu_pd(place + 4, p.high);
}
TARGET_eight FORCED void wide_gather(const float *const *rows, Wide *columns) {
    Vector_eight floats[4];
    gather_eight(rows, floats);
    for (int i = 0; i < 3; i++) columns[i] = wide_of_floats(floats[i]);
}
// It sets the fourth float of each row to 0.
TARGET_eight FORCED void wide_scatter(float *const *rows, const Wide *columns) {
    Vector_eight floats[4] = {of_wide_eight(columns[0]), of_wide_eight(columns[1]),
                              of_wide_eight(columns[2]), splat_eight(0)};
    scatter_eight(rows, floats);
}
#endif

// A kernel is written once with these, and included with IN_LANES set to NARROW and then to BROAD.
#define NARROW(narrow, broad) narrow
#define BROAD(narrow, broad) broad
#define D(name) IN_LANES(doubles_##name, wide_##name)
#define REALS IN_LANES(Doubles, Wide)
#define REAL_COUNT IN_LANES(4, 8)
#define PART IN_LANES(, TARGET_eight) FORCED
#define ALL D(splat)
#define SUM D(add)
#define LESS D(sub)
#define BY D(mul)
