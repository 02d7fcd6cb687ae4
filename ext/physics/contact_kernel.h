// One pass over the contacts, WIDTH lanes at a time. contact_simd.h includes it for each width.

#define V VECTOR
#define Motion NAMED(Motion)
#define AT(field) LOAD(&batch->field[lane])
#define SET(field, value) STORE(&batch->field[lane], value)

typedef struct { V x, y, turn; } Motion;

// Three floats from the state of each lane's body: its velocity at 0, or its move so far at 4.
INLINE Motion NAMED(read_motion)(const BodyState *states, const uint32_t *body, int offset) {
#define ROW(i) (const float *)&states[body[i]] + offset
    const float *rows[] = {EACH_LANE(ROW)};
#undef ROW
    V columns[4];
    GATHER(rows, columns);
    Motion motion = {columns[0], columns[1], columns[2]};
    return motion;
}

INLINE void NAMED(write_motion)(BodyState *states, const uint32_t *body, Motion motion) {
#define ROW(i) (float *)&states[body[i]]
    float *rows[] = {EACH_LANE(ROW)};
#undef ROW
    V columns[4] = {motion.x, motion.y, motion.turn, SPLAT(0)};
    SCATTER(rows, columns);
}

// How fast `b` leaves `a` along (x, y), where cross(r, (x, y)) is rn_a and rn_b.
INLINE V NAMED(speed)(Motion a, Motion b, V x, V y, V rn_a, V rn_b) {
    V linear = ADD(MUL(SUB(b.x, a.x), x), MUL(SUB(b.y, a.y), y));
    return ADD(linear, SUB(MUL(b.turn, rn_b), MUL(a.turn, rn_a)));
}

#define APPLY(amount, along_x, along_y, moment_a, moment_b) do { \
    V size = (amount), push_x = MUL(size, along_x), push_y = MUL(size, along_y); \
    a.x = SUB(a.x, MUL(push_x, AT(inv_mass_a))), a.y = SUB(a.y, MUL(push_y, AT(inv_mass_a))); \
    b.x = ADD(b.x, MUL(push_x, AT(inv_mass_b))), b.y = ADD(b.y, MUL(push_y, AT(inv_mass_b))); \
    a.turn = SUB(a.turn, MUL(moment_a, AT(inv_inertia_a))); \
    b.turn = ADD(b.turn, MUL(moment_b, AT(inv_inertia_b))); \
} while (0)

// The velocity error at one of the two points, and k, the inverse of its normal mass.
#define MEASURE(i) do { \
    V gap = AT(separation[i]), bias = MUL(gap, SPLAT(inv_step)); \
    k[i] = AT(inverse_normal_mass[i]); \
    if (stage == SOLVE) { \
        V is_speculative = GREATER(gap, zero); \
        V push = LARGER(MUL(gap, AT(bias_rate)), SPLAT(0 - max_push)); \
        V soft = CHOOSE(is_speculative, zero, MUL(k[i], AT(compliance))); \
        bias = ADD(CHOOSE(is_speculative, bias, push), MUL(soft, AT(normal_impulse[i]))); \
        k[i] = ADD(k[i], soft); \
    } else if (stage == RELAX) { \
        bias = LARGER(bias, zero); \
    } else if (stage == PUSH) { \
        bias = AT(base_separation[i]); \
    } \
    error[i] = ADD(NAMED(speed)(a, b, x, y, AT(rn_a[i]), AT(rn_b[i])), bias); \
} while (0)

INLINE void NAMED(solve)(
    ContactBatch *batch, SurfaceBatch *surface, const int has_surface, int lane, BodyState *states,
    const int stage, float inv_step, float max_push
) {
    const V zero = SPLAT(0);
    Motion a = NAMED(read_motion)(states, &batch->a[lane], 0);
    Motion b = NAMED(read_motion)(states, &batch->b[lane], 0);
    V x = AT(normal_x), y = AT(normal_y), tangent_x = SUB(zero, y);
    if (stage == RELAX) {
        Motion delta_a = NAMED(read_motion)(states, &batch->a[lane], 4);
        Motion delta_b = NAMED(read_motion)(states, &batch->b[lane], 4);
        for (int i = 0; i < 2; i++) {
            V change_in_gap = NAMED(speed)(delta_a, delta_b, x, y, AT(rn_a[i]), AT(rn_b[i]));
            SET(separation[i], ADD(AT(base_separation[i]), change_in_gap));
        }
    }
    V first = AT(normal_impulse[0]), second = AT(normal_impulse[1]);
    if (stage != WARM_START) {
        V error[2], k[2], k12 = AT(coupling);
        MEASURE(0);
        MEASURE(1);
        // Both points at once, so that neither is favoured: one round of Gauss-Seidel from the
        // unclamped answer solves a complementarity problem of two unknowns exactly.
        V diagonal = MUL(k[0], k[1]);
        V determinant = LARGER(SUB(diagonal, MUL(k12, k12)), MUL(diagonal, SPLAT(1e-3f)));
        V guess = DIV(SUB(MUL(k12, error[0]), MUL(k[0], error[1])), determinant);
        V none_first = SUB(zero, first), none_second = SUB(zero, second);
        second = LARGER(guess, none_second);
        first = LARGER(DIV(SUB(SUB(zero, error[0]), MUL(k12, second)), k[0]), none_first);
        second = LARGER(DIV(SUB(SUB(zero, error[1]), MUL(k12, first)), k[1]), none_second);
        SET(normal_impulse[0], ADD(AT(normal_impulse[0]), first));
        SET(normal_impulse[1], ADD(AT(normal_impulse[1]), second));
        if (stage == RELAX) {
            V both = ADD(AT(normal_impulse[0]), AT(normal_impulse[1]));
            SET(total_impulse, ADD(AT(total_impulse), both));
        }
        if (stage == RESTITUTION) SET(total_impulse, ADD(AT(total_impulse), ADD(first, second)));
    }
    APPLY(
        ADD(first, second), x, y, ADD(MUL(first, AT(rn_a[0])), MUL(second, AT(rn_a[1]))),
        ADD(MUL(first, AT(rn_b[0])), MUL(second, AT(rn_b[1]))));
    if (stage == PUSH) {
        NAMED(write_motion)(states, &batch->a[lane], a);
        NAMED(write_motion)(states, &batch->b[lane], b);
        return;
    }
    V load = ADD(AT(normal_impulse[0]), AT(normal_impulse[1]));
    if (has_surface) {
        V turn = LOAD(&surface->rolling_impulse[lane]);
        if (stage != WARM_START) {
            V most = MUL(LOAD(&surface->rolling_arm[lane]), load);
            V wanted = SUB(turn, MUL(LOAD(&surface->rolling_mass[lane]), SUB(b.turn, a.turn)));
            V rolling_impulse = SMALLER(LARGER(wanted, SUB(zero, most)), most);
            STORE(&surface->rolling_impulse[lane], rolling_impulse);
            turn = SUB(rolling_impulse, turn);
        }
        a.turn = SUB(a.turn, MUL(turn, AT(inv_inertia_a)));
        b.turn = ADD(b.turn, MUL(turn, AT(inv_inertia_b)));
    }
    V change = AT(tangent_impulse);
    if (stage != WARM_START) {
        V max_friction = MUL(AT(friction), load);
        V slip = NAMED(speed)(a, b, tangent_x, x, AT(rt_a), AT(rt_b));
        if (has_surface) slip = SUB(slip, LOAD(&surface->speed[lane]));
        V wanted = SUB(change, MUL(AT(tangent_mass), slip));
        V tangent_impulse = SMALLER(LARGER(wanted, SUB(zero, max_friction)), max_friction);
        SET(tangent_impulse, tangent_impulse);
        change = SUB(tangent_impulse, change);
    }
    APPLY(change, tangent_x, x, MUL(change, AT(rt_a)), MUL(change, AT(rt_b)));
    NAMED(write_motion)(states, &batch->a[lane], a);
    NAMED(write_motion)(states, &batch->b[lane], b);
}

KERNEL void NAMED(pass)(
    ContactBatch *batches, SurfaceBatch *surfaces, int count, BodyState *states, int stage,
    float inv_step, float max_push
) {
#define LOOP(stage, surface, has_surface) \
    for (int i = 0; i < count; i++) \
        for (int lane = 0; lane < LANES; lane += WIDTH) \
            NAMED(solve)(&batches[i], surface, has_surface, lane, states, stage, inv_step, max_push)
#define EACH(stage) case stage: \
    if (surfaces) LOOP(stage, &surfaces[i], 1); else LOOP(stage, 0, 0); \
    break
    switch (stage) { EACH(WARM_START); EACH(SOLVE); EACH(RELAX); EACH(RESTITUTION); }
    for (int i = 0; stage == PUSH && i < count; i++)
        if (!is_undisturbed(&batches[i], states))
            for (int lane = 0; lane < LANES; lane += WIDTH)
                NAMED(solve)(&batches[i], 0, 0, lane, states, PUSH, inv_step, max_push);
#undef EACH
#undef LOOP
    LEAVE();
}

#undef APPLY
#undef AT
#undef MEASURE
#undef Motion
#undef NAMED
#undef SET
#undef V
