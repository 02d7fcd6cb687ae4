// One pass over the contacts, WIDTH lanes at a time. contact_simd.h includes it for each width.

#define V VECTOR
#define Motion NAMED(Motion)
#define AT(field) LOAD(&batch->field[lane])
#define SET(field, value) STORE(&batch->field[lane], value)

typedef struct { V x, y, turn; } Motion;

// Three floats from the state of each lane's body: its velocity at 0, or its way so far at 4.
INLINE Motion NAMED(read_motion)(const State *states, const uint32_t *body, int offset) {
#define ROW(i) (const float *)&states[body[i]] + offset
    const float *rows[] = {EACH_LANE(ROW)};
#undef ROW
    V columns[4];
    GATHER(rows, columns);
    Motion motion = {columns[0], columns[1], columns[2]};
    return motion;
}

INLINE void NAMED(write_motion)(State *states, const uint32_t *body, Motion motion) {
#define ROW(i) (float *)&states[body[i]]
    float *rows[] = {EACH_LANE(ROW)};
#undef ROW
    V columns[4] = {motion.x, motion.y, motion.turn, SPLAT(0)};
    SCATTER(rows, columns);
}

// How fast `b` leaves `a` along (x, y), at a point with those levers.
INLINE V NAMED(speed)(Motion a, Motion b, V x, V y, V lever_a, V lever_b) {
    V linear = ADD(MUL(SUB(b.x, a.x), x), MUL(SUB(b.y, a.y), y));
    return ADD(linear, SUB(MUL(b.turn, lever_b), MUL(a.turn, lever_a)));
}

#define APPLY(amount, along_x, along_y, moment_a, moment_b) do { \
    V size = (amount), push_x = MUL(size, along_x), push_y = MUL(size, along_y); \
    a.x = SUB(a.x, MUL(push_x, AT(share_a))), a.y = SUB(a.y, MUL(push_y, AT(share_a))); \
    b.x = ADD(b.x, MUL(push_x, AT(share_b))), b.y = ADD(b.y, MUL(push_y, AT(share_b))); \
    a.turn = SUB(a.turn, MUL(moment_a, AT(turn_a))); \
    b.turn = ADD(b.turn, MUL(moment_b, AT(turn_b))); \
} while (0)

// What is wrong with the speed at one of the two points, and how much an impulse there changes it.
#define MEASURE(i) do { \
    V gap = AT(separation[i]), bias = MUL(gap, SPLAT(per_step)); \
    give[i] = AT(give[i]); \
    if (stage == PUSH) { \
        V is_open = GREATER(gap, zero), push = LARGER(MUL(gap, AT(rate)), SPLAT(0 - most_push)); \
        V soft = CHOOSE(is_open, zero, MUL(give[i], AT(softness))); \
        bias = ADD(CHOOSE(is_open, bias, push), MUL(soft, AT(impulse[i]))); \
        give[i] = ADD(give[i], soft); \
    } else if (stage == RELAX) { \
        bias = LARGER(bias, zero); \
    } \
    error[i] = ADD(NAMED(speed)(a, b, x, y, AT(lever_a[i]), AT(lever_b[i])), bias); \
} while (0)

INLINE void NAMED(solve)(
    Batch *batch, int lane, State *states, const int stage, float per_step, float most_push
) {
    const V zero = SPLAT(0);
    Motion a = NAMED(read_motion)(states, &batch->a[lane], 0);
    Motion b = NAMED(read_motion)(states, &batch->b[lane], 0);
    V x = AT(normal_x), y = AT(normal_y), across = SUB(zero, y);
    if (stage == RELAX) {
        Motion way_a = NAMED(read_motion)(states, &batch->a[lane], 4);
        Motion way_b = NAMED(read_motion)(states, &batch->b[lane], 4);
        for (int i = 0; i < 2; i++) {
            V opened = NAMED(speed)(way_a, way_b, x, y, AT(lever_a[i]), AT(lever_b[i]));
            SET(separation[i], ADD(AT(start[i]), opened));
        }
    }
    V first = AT(impulse[0]), second = AT(impulse[1]);
    if (stage != WARM) {
        V error[2], give[2], shared = AT(coupling);
        MEASURE(0);
        MEASURE(1);
        // Both points at once, so that neither is favoured: one round of Gauss-Seidel from the
        // unclamped answer solves a complementarity problem of two unknowns exactly.
        V whole = MUL(give[0], give[1]);
        V determinant = LARGER(SUB(whole, MUL(shared, shared)), MUL(whole, SPLAT(1e-3f)));
        V guess = DIV(SUB(MUL(shared, error[0]), MUL(give[0], error[1])), determinant);
        V none_first = SUB(zero, first), none_second = SUB(zero, second);
        second = LARGER(guess, none_second);
        first = LARGER(DIV(SUB(SUB(zero, error[0]), MUL(shared, second)), give[0]), none_first);
        second = LARGER(DIV(SUB(SUB(zero, error[1]), MUL(shared, first)), give[1]), none_second);
        SET(impulse[0], ADD(AT(impulse[0]), first));
        SET(impulse[1], ADD(AT(impulse[1]), second));
        if (stage == RELAX) SET(total, ADD(AT(total), ADD(AT(impulse[0]), AT(impulse[1]))));
        if (stage == REBOUND) SET(total, ADD(AT(total), ADD(first, second)));
    }
    APPLY(
        ADD(first, second), x, y, ADD(MUL(first, AT(lever_a[0])), MUL(second, AT(lever_a[1]))),
        ADD(MUL(first, AT(lever_b[0])), MUL(second, AT(lever_b[1]))));
    V change = AT(rub);
    if (stage != WARM) {
        V most = MUL(AT(friction), ADD(AT(impulse[0]), AT(impulse[1])));
        V slip = NAMED(speed)(a, b, across, x, AT(grip_a), AT(grip_b));
        V rub = SMALLER(LARGER(SUB(change, MUL(AT(grip_mass), slip)), SUB(zero, most)), most);
        SET(rub, rub);
        change = SUB(rub, change);
    }
    APPLY(change, across, x, MUL(change, AT(grip_a)), MUL(change, AT(grip_b)));
    NAMED(write_motion)(states, &batch->a[lane], a);
    NAMED(write_motion)(states, &batch->b[lane], b);
}

KERNEL void NAMED(pass)(
    Batch *batches, int count, State *states, int stage, float per_step, float most_push
) {
#define EACH(stage) case stage: \
    for (int i = 0; i < count; i++) \
        for (int lane = 0; lane < LANES; lane += WIDTH) \
            NAMED(solve)(&batches[i], lane, states, stage, per_step, most_push); \
    break
    switch (stage) { EACH(WARM); EACH(PUSH); EACH(RELAX); EACH(REBOUND); }
#undef EACH
    LEAVE();
}

#undef APPLY
#undef AT
#undef MEASURE
#undef Motion
#undef NAMED
#undef SET
#undef V
