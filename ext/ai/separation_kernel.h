// The inner loop of a crowd: what a run of neighbours does to each of four members.
#include <stdint.h>

#include "core/simd.h"

enum { SQUAD = 4 };

typedef struct {
    float x[SQUAD], y[SQUAD];
    float push_x[SQUAD], push_y[SQUAD];
    float on_the_spot[SQUAD];  // how many are just where it is, itself included
} Squad;

#ifdef HAS_FOUR
#define NAMED FOUR
#else
#define NAMED SCALAR
#endif

// Places are measured in the room that each wants. Whoever is further off than that adds zero.
static inline void push_squad(Squad *squad, const float *x, const float *y, uint32_t first,
                              uint32_t stop) {
    const VECTOR zero = SPLAT(0), one = SPLAT(1), two = SPLAT(2);
    for (int lane = 0; lane < SQUAD; lane += WIDTH) {
        VECTOR own_x = LOAD(squad->x + lane), own_y = LOAD(squad->y + lane);
        VECTOR push_x = LOAD(squad->push_x + lane), push_y = LOAD(squad->push_y + lane);
        VECTOR on_the_spot = LOAD(squad->on_the_spot + lane);
        for (uint32_t other = first; other < stop; other++) {
            VECTOR across = SUB(own_x, SPLAT(x[other])), down = SUB(own_y, SPLAT(y[other]));
            VECTOR square = ADD(MUL(across, across), MUL(down, down));
            VECTOR distance = NAMED(root)(ADD(square, SPLAT(1e-30f)));
            VECTOR strength = LARGER(SUB(DIV(two, distance), two), zero);
            push_x = ADD(push_x, MUL(across, strength));
            push_y = ADD(push_y, MUL(down, strength));
            on_the_spot = ADD(on_the_spot, CHOOSE(NAMED(equal)(square, zero), one, zero));
        }
        STORE(squad->push_x + lane, push_x);
        STORE(squad->push_y + lane, push_y);
        STORE(squad->on_the_spot + lane, on_the_spot);
    }
}

#undef NAMED
