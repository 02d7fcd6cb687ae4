/* The inner loop for sprites that differ only in position: blend, cull and write pairs of floats.
 * `out` needs room for all `count` of them. Returns how many were in view.
 */
#include <math.h>
#include <stddef.h>

#if defined(__SSE2__) || defined(_M_X64)
#include <emmintrin.h>
#define GE_PACK_SSE2
#elif defined(__aarch64__)
#include <arm_neon.h>
#define GE_PACK_NEON
#endif

static inline int pack_positions(float *out, const double *now, const double *last, ptrdiff_t count,
                              double lag, double origin_x, double origin_y, float middle_x,
                              float middle_y, float half_x, float half_y) {
    float *to = out;
    ptrdiff_t i = 0;
#ifdef GE_PACK_SSE2
    const __m128d origin = _mm_set_pd(origin_y, origin_x), lags = _mm_set1_pd(lag);
    const __m128 middle = _mm_setr_ps(middle_x, middle_y, middle_x, middle_y);
    const __m128 half = _mm_setr_ps(half_x, half_y, half_x, half_y), sign = _mm_set1_ps(-0.0f);
    for (; i + 2 <= count; i += 2) {
        __m128d a = _mm_loadu_pd(now + 2 * i), b = _mm_loadu_pd(now + 2 * i + 2);
        __m128d a_back = _mm_mul_pd(_mm_sub_pd(_mm_loadu_pd(last + 2 * i), a), lags);
        __m128d b_back = _mm_mul_pd(_mm_sub_pd(_mm_loadu_pd(last + 2 * i + 2), b), lags);
        __m128 both = _mm_movelh_ps(_mm_cvtpd_ps(_mm_add_pd(_mm_sub_pd(a, origin), a_back)),
                                    _mm_cvtpd_ps(_mm_add_pd(_mm_sub_pd(b, origin), b_back)));
        int in = _mm_movemask_ps(_mm_cmplt_ps(_mm_andnot_ps(sign, _mm_sub_ps(both, middle)), half));
        _mm_storeu_ps(to, both);
        if (in == 15) { /* a branch, so that the next address need not wait for this test */
            to += 4;
            continue;
        }
        in &= in >> 1;
        to += (in & 1) * 2;
        _mm_storeh_pi((__m64 *)to, both);
        to += (in & 4) / 2;
    }
#elif defined(GE_PACK_NEON)
    const float64x2_t origin = {origin_x, origin_y};
    const float32x4_t middle = {middle_x, middle_y, middle_x, middle_y};
    const float32x4_t half = {half_x, half_y, half_x, half_y};
    for (; i + 2 <= count; i += 2) {
        float64x2_t a = vld1q_f64(now + 2 * i), b = vld1q_f64(now + 2 * i + 2);
        a = a - origin + (vld1q_f64(last + 2 * i) - a) * lag;
        b = b - origin + (vld1q_f64(last + 2 * i + 2) - b) * lag;
        float32x4_t both = vcvt_high_f32_f64(vcvt_f32_f64(a), b);
        uint64_t in = vget_lane_u64(
            vreinterpret_u64_u16(vmovn_u32(vcltq_f32(vabdq_f32(both, middle), half))), 0);
        vst1q_f32(to, both);
        if (in == UINT64_MAX) {
            to += 4;
            continue;
        }
        in &= in >> 16;
        to += in & 2;
        vst1_f32(to, vget_high_f32(both));
        to += in >> 32 & 2;
    }
#endif
    for (; i < count; i++) {
        float x = (float)(now[2 * i] - origin_x + (last[2 * i] - now[2 * i]) * lag);
        float y = (float)(now[2 * i + 1] - origin_y + (last[2 * i + 1] - now[2 * i + 1]) * lag);
        to[0] = x;
        to[1] = y;
        to += 2 * ((fabsf(x - middle_x) < half_x) & (fabsf(y - middle_y) < half_y));
    }
    return (int)((to - out) / 2);
}
