// The hinge kernel, for each width of vector that the compiler and CPU have.
#include "core/doubles.h"
#include "physics/hinge_batch.h"

typedef void (*HingePass)(HingeBatch *, int count, const HingeJob *);

#define IN_LANES NARROW
#include "physics/hinge_kernel.h"
#ifdef HAS_EIGHT
#define IN_LANES BROAD
#include "physics/hinge_kernel.h"

TARGET_eight static void hinges_by_eight(HingeBatch *batch, int count, const HingeJob *job) {
    wide_run_hinges(batch, 0, job);
    leave_eight();
}
#endif

static void hinges_by_four(HingeBatch *batch, int count, const HingeJob *job) {
    for (int lane = 0; lane < count; lane += 4) doubles_run_hinges(batch, lane, job);
}

// The pass with the widest vectors that this machine has, up to that width.
static HingePass hinge_pass_of_width(int width) {
#ifdef HAS_EIGHT
    if (width >= 8 && has_avx2()) return hinges_by_eight;
#endif
    return hinges_by_four;
}
