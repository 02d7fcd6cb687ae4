// Tests the four boxes of a node at once. A node is four lefts, tops, rights and bottoms.
#pragma once
#include "core/simd.h"

#pragma push_macro("NAMED")
#undef NAMED
#ifdef HAS_FOUR
#define NAMED FOUR
#else
#define NAMED SCALAR
#endif

// The squared distance from a point to each box.
FORCED void bvh_distances(const float *node, float x, float y, float *out) {
    for (int lane = 0; lane < 4; lane += WIDTH) {
        const float *box = node + lane;
        VECTOR across = LARGER(SUB(LOAD(box), SPLAT(x)), SUB(SPLAT(x), LOAD(box + 8)));
        VECTOR down = LARGER(SUB(LOAD(box + 4), SPLAT(y)), SUB(SPLAT(y), LOAD(box + 12)));
        across = LARGER(across, SPLAT(0)), down = LARGER(down, SPLAT(0));
        STORE(out + lane, ADD(MUL(across, across), MUL(down, down)));
    }
}

// When a moving box first meets each box, or 2 if it never does. `ray` is a BvhRay.
FORCED void bvh_times(const float *node, const float *ray, float *out) {
    const int flip_x = 8 * (ray[2] < 0), flip_y = 8 * (ray[5] < 0);
    for (int lane = 0; lane < 4; lane += WIDTH) {
        const float *box = node + lane;
        VECTOR first = LARGER(
            MUL(SUB(LOAD(box + flip_x), SPLAT(ray[0])), SPLAT(ray[2])),
            MUL(SUB(LOAD(box + 4 + flip_y), SPLAT(ray[3])), SPLAT(ray[5])));
        VECTOR last = SMALLER(
            MUL(SUB(LOAD(box + 8 - flip_x), SPLAT(ray[1])), SPLAT(ray[2])),
            MUL(SUB(LOAD(box + 12 - flip_y), SPLAT(ray[4])), SPLAT(ray[5])));
        first = LARGER(first, SPLAT(0));
        STORE(out + lane, CHOOSE(GREATER(first, MUL(last, SPLAT(1.00001f))), SPLAT(2), first));
    }
}

#pragma pop_macro("NAMED")
