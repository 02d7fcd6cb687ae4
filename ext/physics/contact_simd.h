// The contact solver's inner loops, for each width of vector that the compiler and CPU have.
//
// A batch is eight contacts that share no body which can move. Its lanes never mix, and each
// does the same IEEE operations in the same order, so every width gives the same bits.
#include <stdint.h>
#include <string.h>

#include "core/simd.h"
#include "physics/body_state.h"
#include "physics/contact_batch.h"

enum Stage {
    WARM_START,   // applies the impulses that the batch starts with
    SOLVE,        // solves softly, with a push out of overlaps
    RELAX,        // measures the separations, and solves rigidly, which takes that push back
    RESTITUTION,  // solves for an opening speed of -separation * inv_step
    PUSH,         // solves for moves that close by at most base_separation, with no friction
};

// Whether a PUSH has nothing to do. In a pile, few bodies are pushed.
static inline int is_undisturbed(const ContactBatch *batch, const BodyState *moves) {
    uint64_t moved = 0, move;
    int opens = 0;
    for (int lane = 0; lane < LANES; lane++)
        opens |= (batch->base_separation[0][lane] < 0) | (batch->base_separation[1][lane] < 0);
    for (int lane = 0; lane < LANES; lane++) {
        memcpy(&move, &moves[batch->a[lane]], sizeof move), moved |= move;
        memcpy(&move, &moves[batch->b[lane]], sizeof move), moved |= move;
    }
    return !opens && !moved;
}

// The surfaces may be NULL.
typedef void (*Pass)(
    ContactBatch *, SurfaceBatch *, int count, BodyState *, int stage, float inv_step,
    float max_push);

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
