// The ray kernel, for each width of vector that the compiler and CPU have.
#include "core/doubles.h"

enum { RAY_LANES = 8, RAY_STEPS = 8 };
typedef double RayLanes[RAY_LANES];

// Rays from one point, each with a convex shape of four corners.
typedef struct {
    double start_x, start_y;
    RayLanes move_x, move_y, rounding, radius, x[4], y[4], normal_x[4], normal_y[4];
    RayLanes time;  // the result: above 1 for a miss, and below 0 if RAY_STEPS were too few to tell
} RayBatch;

#define IN_LANES NARROW
#include "collision/ray_kernel.h"
#ifdef HAS_EIGHT
#define IN_LANES BROAD
#include "collision/ray_kernel.h"

TARGET_eight static void rays_by_eight(RayBatch *batch) {
    wide_advance_rays(batch, 0);
    leave_eight();
}
#endif

// With vectors of at most that width. Spare lanes must hold finite numbers, and a move of 0.
static void advance_rays(RayBatch *batch, int count, int width) {
#ifdef HAS_EIGHT
    if (width >= 8 && has_avx2()) {
        rays_by_eight(batch);
        return;
    }
#endif
    for (int lane = 0; lane < count; lane += 4) doubles_advance_rays(batch, lane);
}
