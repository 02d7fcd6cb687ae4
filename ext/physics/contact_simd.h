// The contact solver's inner loops, for each width of vector that the compiler and CPU have.
//
// A batch is eight contacts that share no body which can move. Its lanes never mix, and each
// does the same IEEE operations in the same order, so every width gives the same bits.
#include <stdint.h>

#include "core/simd.h"
#include "physics/body_state.h"

enum { LANES = 8 };

// Impulses are measured in the speed that they would give the pair, so masses are shares of 1.
typedef struct {
    uint32_t a[LANES], b[LANES];
    float share_a[LANES], share_b[LANES], turn_a[LANES], turn_b[LANES];
    float normal_x[LANES], normal_y[LANES];
    float lever_a[2][LANES], lever_b[2][LANES], give[2][LANES], coupling[LANES];
    float start[2][LANES], separation[2][LANES], impulse[2][LANES];
    float grip_a[LANES], grip_b[LANES], grip_mass[LANES], friction[LANES], rub[LANES];
    float rate[LANES], softness[LANES];
    float total[LANES];
} Batch;

enum Stage {
    WARM,     // applies the impulses that the batch starts with
    PUSH,     // solves softly, with a push out of overlaps
    RELAX,    // measures the separations, and solves rigidly, which takes that push back
    REBOUND,  // solves for an opening speed of -separation * per_step
};

typedef void (*Pass)(Batch *, int count, State *, int stage, float per_step, float most_push);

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
