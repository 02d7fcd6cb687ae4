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

// Ranks the boxes of up to 32 nodes by when a ray meets them, four to each of `ranks`. A rank is a
// whole number: that time in RANK_SCALEths, to the nearest 128, plus the box's place in the list.
enum { MAX_RANKED = 32, RANK_SCALE = 1 << 22 };
FORCED void bvh_rank(const float *const *nodes, int count, const float *ray, float *ranks) {
    static const float lanes[4] = {0, 1, 2, 3};
    const VECTOR coarse = SPLAT(1 << 30);
    for (int i = 0; i < count; i++) {
        float times[4];
        bvh_times(nodes[i], ray, times);
        for (int lane = 0; lane < 4; lane += WIDTH) {
            VECTOR rank = SUB(ADD(MUL(LOAD(times + lane), SPLAT(RANK_SCALE)), coarse), coarse);
            STORE(ranks + 4 * i + lane, ADD(rank, ADD(LOAD(lanes + lane), SPLAT((float)(4 * i)))));
        }
    }
}

// The least of those ranks that is above `last`.
FORCED float bvh_next_rank(const float *ranks, int count, float last) {
    VECTOR least = SPLAT(1e30f);
    float each[4];
    for (int i = 0; i < 4 * count; i += WIDTH) {
        VECTOR rank = LOAD(ranks + i);
        least = SMALLER(CHOOSE(GREATER(rank, SPLAT(last)), rank, SPLAT(1e30f)), least);
    }
    STORE(each, least);
    for (int lane = 1; lane < WIDTH; lane++) each[0] = each[lane] < each[0] ? each[lane] : each[0];
    return each[0];
}

#pragma pop_macro("NAMED")
