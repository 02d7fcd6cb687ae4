// The contact solver's inner loops, for each width of vector that the compiler and CPU have.
//
// A batch is eight contacts that share no body which can move. Its lanes never mix, and each
// does the same IEEE operations in the same order, so every width gives the same bits.
#include <stdint.h>

#include "core/simd.h"
#include "physics/body_state.h"

enum { LANES = 8 };

// Impulses are measured in the speed that they would give the pair, so the two inverse masses
// add up to 1. rn is cross(r, normal) and rt is cross(r, tangent), for a body's anchor r.
typedef struct {
    uint32_t a[LANES], b[LANES];
    float inv_mass_a[LANES], inv_mass_b[LANES], inv_inertia_a[LANES], inv_inertia_b[LANES];
    float normal_x[LANES], normal_y[LANES];
    float rn_a[2][LANES], rn_b[2][LANES], inverse_normal_mass[2][LANES], coupling[LANES];
    float base_separation[2][LANES], separation[2][LANES], normal_impulse[2][LANES];
    float rt_a[LANES], rt_b[LANES], tangent_mass[LANES], friction[LANES], tangent_impulse[LANES];
    float bias_rate[LANES], compliance[LANES];
    float total_impulse[LANES];
} ContactBatch;

enum Stage {
    WARM_START,   // applies the impulses that the batch starts with
    SOLVE,        // solves softly, with a push out of overlaps
    RELAX,        // measures the separations, and solves rigidly, which takes that push back
    RESTITUTION,  // solves for an opening speed of -separation * inv_step
};

typedef void (*Pass)(
    ContactBatch *, int count, BodyState *, int stage, float inv_step, float max_push);

#define NAMED SCALAR
#include "physics/contact_kernel.h"
#ifdef HAS_FOUR
#define NAMED FOUR
#include "physics/contact_kernel.h"
#endif
#ifdef HAS_EIGHT
#define NAMED EIGHT
#include "physics/contact_kernel.h"
#endif

// The pass with vectors of that width, or NULL if this machine has none.
static Pass pass_of_width(int width) {
#ifdef HAS_EIGHT
    if (width == 8 && has_avx2()) return pass_eight;
#endif
#ifdef HAS_FOUR
    if (width == 4) return pass_four;
#endif
    return width == 1 ? pass_scalar : 0;
}
