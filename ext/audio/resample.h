// Adds a resampled run of a sound to the mix. Interpolation is by Catmull-Rom splines.
#include <stdint.h>

#include "core/prefetch.h"
#include "core/simd.h"

typedef struct {
    float *out[2];
    const float *in[2];  // at the sample before the first one wanted; the same twice for mono
    uint64_t at, step;   // 32.32 fixed point
    float gain[2], slope[2];
} Run;

#define NAMED SCALAR
#include "audio/resample_kernel.h"
#ifdef HAS_FOUR
#define NAMED FOUR
#include "audio/resample_kernel.h"
#endif
#ifdef HAS_EIGHT
#define NAMED EIGHT
#include "audio/resample_kernel.h"
#endif

static inline void add_run(Run run, int count) {
    int done = 0;
#ifdef HAS_EIGHT
    if (count >= 8 && has_avx2()) done = add_frames_eight(&run, done, count);
#endif
#ifdef HAS_FOUR
    if (count - done >= 4) done = add_frames_four(&run, done, count);
#endif
    if (done < count) add_frames_scalar(&run, done, count);
}
