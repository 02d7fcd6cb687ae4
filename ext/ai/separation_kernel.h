// The inner loop of a crowd: what a run of neighbours does to each of four members.
#include <stdint.h>

#include "core/simd.h"

enum { GROUP_SIZE = 4 };

typedef struct {
    float x[GROUP_SIZE], y[GROUP_SIZE];
    float push_x[GROUP_SIZE], push_y[GROUP_SIZE];
    float coincident[GROUP_SIZE];  // how many are just where it is, itself included
} AgentGroup;

#ifdef HAS_FOUR
#define NAMED FOUR
#else
#define NAMED SCALAR
#endif

// Positions are measured in units of the spacing. Whoever is further off than that adds zero.
static inline void push_group(AgentGroup *group, const float *x, const float *y, uint32_t first,
                              uint32_t stop) {
    const VECTOR zero = SPLAT(0), one = SPLAT(1), two = SPLAT(2);
    for (int lane = 0; lane < GROUP_SIZE; lane += WIDTH) {
        VECTOR own_x = LOAD(group->x + lane), own_y = LOAD(group->y + lane);
        VECTOR push_x = LOAD(group->push_x + lane), push_y = LOAD(group->push_y + lane);
        VECTOR coincident = LOAD(group->coincident + lane);
        for (uint32_t other = first; other < stop; other++) {
            VECTOR across = SUB(own_x, SPLAT(x[other])), down = SUB(own_y, SPLAT(y[other]));
            VECTOR square = ADD(MUL(across, across), MUL(down, down));
            VECTOR distance = NAMED(root)(ADD(square, SPLAT(1e-30f)));
            VECTOR strength = LARGER(SUB(DIV(two, distance), two), zero);
            push_x = ADD(push_x, MUL(across, strength));
            push_y = ADD(push_y, MUL(down, strength));
            coincident = ADD(coincident, CHOOSE(NAMED(equal)(square, zero), one, zero));
        }
        STORE(group->push_x + lane, push_x);
        STORE(group->push_y + lane, push_y);
        STORE(group->coincident + lane, coincident);
    }
}

#undef NAMED
