/* The inner loop of a crowd: what a run of neighbours does to each of four members.
 * The lanes never mix, so the bits are the same whether or not the compiler makes vectors of them.
 */
#include <math.h>
#include <stdint.h>

enum { SQUAD = 4 };

typedef struct {
    float x[SQUAD], y[SQUAD];
    float push_x[SQUAD], push_y[SQUAD];
    float on_the_spot[SQUAD]; /* how many are just where it is, itself included */
} Squad;

/* Places are measured in the room that each wants. Whoever is further off than that adds zero. */
static inline void push_squad(Squad *squad, const float *x, const float *y, uint32_t first,
                              uint32_t stop) {
    Squad own = *squad;
    for (uint32_t other = first; other < stop; other++) {
#ifdef __GNUC__
#pragma GCC unroll 1 /* unrolled, it would stay scalar */
#endif
        for (int lane = 0; lane < SQUAD; lane++) {
            float across = own.x[lane] - x[other], down = own.y[lane] - y[other];
            float square = across * across + down * down;
            float strength = 2 / sqrtf(square + 1e-30f) - 2;
            strength = strength > 0 ? strength : 0;
            own.push_x[lane] += across * strength;
            own.push_y[lane] += down * strength;
            own.on_the_spot[lane] += square == 0 ? 1.0f : 0.0f;
        }
    }
    *squad = own;
}
