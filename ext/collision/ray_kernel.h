// What cast_convex in sweep.pyx does for a ray, on several lanes and to the same bits. ray_simd.h
// includes it for each width.

#define V REALS
#define AT(field) D(load)(&batch->field[lane])
#define IF D(if_positive)
#define Gap D(Gap)

typedef struct { V distance, normal_x, normal_y; } Gap;

// As point_distance in convex.pyx.
PART Gap D(gap_to)(const RayBatch *batch, int lane, V x, V y) {
#define HEIGHT(i) \
    SUM(BY(AT(normal_x[i]), LESS(x, AT(x[i]))), BY(AT(normal_y[i]), LESS(y, AT(y[i]))))
    V heights[4] = {HEIGHT(0), HEIGHT(1), HEIGHT(2), HEIGHT(3)}, zero = ALL(0);
#undef HEIGHT
    V early = D(max)(heights[1], heights[0]), late = D(max)(heights[3], heights[2]);
    V second = LESS(heights[1], heights[0]), fourth = LESS(heights[3], heights[2]);
    V is_late = LESS(late, early), height = D(max)(late, early);
#define OF_SIDE(field, end) IF(is_late, IF(fourth, AT(field[(3 + end) % 4]), AT(field[2 + end])), \
                               IF(second, AT(field[1 + end]), AT(field[end])))
    V normal_x = OF_SIDE(normal_x, 0), normal_y = OF_SIDE(normal_y, 0);
    V start_x = OF_SIDE(x, 0), start_y = OF_SIDE(y, 0);
    V end_x = OF_SIDE(x, 1), end_y = OF_SIDE(y, 1);
#undef OF_SIDE
    V along = LESS(BY(normal_x, LESS(y, start_y)), BY(normal_y, LESS(x, start_x)));
    V length = LESS(BY(normal_x, LESS(end_y, start_y)), BY(normal_y, LESS(end_x, start_x)));
    V before = LESS(zero, along), beyond = D(max)(before, LESS(along, length));
    x = LESS(x, IF(before, start_x, end_x)), y = LESS(y, IF(before, start_y, end_y));
    V distance = D(root)(SUM(BY(x, x), BY(y, y))), least = ALL(1e-12);
    V at_corner = D(min)(D(min)(height, beyond), LESS(distance, least));
    distance = D(max)(distance, least);
    Gap gap = {
        LESS(IF(at_corner, distance, height), AT(radius)),
        IF(at_corner, D(div)(x, distance), normal_x), IF(at_corner, D(div)(y, distance), normal_y)};
    return gap;
}

PART void D(advance_rays)(RayBatch *batch, int lane) {
    V zero = ALL(0), miss = ALL(2), time = ALL(-1), now = zero, closing = zero;
    V x = AT(move_x), y = AT(move_y), rounding = AT(rounding);
    V start_x = ALL(batch->start_x), start_y = ALL(batch->start_y);
    for (int step = 0; step < RAY_STEPS; step++) {
        Gap gap = D(gap_to)(batch, lane, SUM(start_x, BY(x, now)), SUM(start_y, BY(y, now)));
        V fresh = LESS(zero, SUM(BY(x, gap.normal_x), BY(y, gap.normal_y)));
        V apart = LESS(gap.distance, rounding);
        // On a corner, or on a line with no thickness, the side that it came from counts.
        closing = IF(D(max)(apart, LESS(fresh, rounding)), fresh, closing);
        V closes = LESS(closing, rounding);
        V next = SUM(now, D(div)(gap.distance, D(max)(closing, rounding)));
        V outcome = IF(apart, IF(LESS(next, ALL(1)), miss, ALL(-1)), D(max)(zero, next));
        time = IF(LESS(zero, time), IF(closes, outcome, miss), time);
        now = IF(LESS(zero, time), next, now);
        D(store)(&batch->time[lane], time);
        int is_open = 0;
        for (int i = 0; i < REAL_COUNT; i++) is_open |= batch->time[lane + i] < 0;
        if (!is_open) return;
    }
}

#undef AT
#undef Gap
#undef IF
#undef IN_LANES
#undef V
