// One pass over the contacts, WIDTH lanes at a time. contact_lanes.h includes it for each width.

#define V NAMED(Vector)
#define Motion NAMED(Motion)

#if WIDTH == 1
typedef float V;
#define INLINE static inline
#define CHOOSE(test, yes, no) ((test) ? (yes) : (no))
#else
typedef float V __attribute__((vector_size(4 * WIDTH), aligned(4), may_alias));
typedef int32_t NAMED(Mask) __attribute__((vector_size(4 * WIDTH)));
#define INLINE static inline __attribute__((always_inline)) TARGET
#define BITS(value) ((NAMED(Mask))(value))
#define CHOOSE(test, yes, no) ((V)((BITS(test) & BITS(yes)) | (~BITS(test) & BITS(no))))

// The same shuffle in each group of four lanes. Indices from 4 on are of the second vector.
#if WIDTH == 4
#define ORDER(i, j, k, l) i, j, k, l
#else
#define LANE(i) ((i) + ((i) & 4))
#define ORDER(i, j, k, l) \
    LANE(i), LANE(j), LANE(k), LANE(l), LANE(i) + 4, LANE(j) + 4, LANE(k) + 4, LANE(l) + 4
#endif
#ifdef __clang__
#define SHUFFLE(p, q, ...) __builtin_shufflevector(p, q, ORDER(__VA_ARGS__))
#else
#define SHUFFLE(p, q, ...) __builtin_shuffle(p, q, (NAMED(Mask)){ORDER(__VA_ARGS__)})
#endif
#endif

#if WIDTH == 8  // the same as the comparisons below, in one instruction
#define LARGER(p, q) _mm256_max_ps(p, q)
#define SMALLER(p, q) _mm256_min_ps(p, q)
#else
#define LARGER(p, q) CHOOSE((p) > (q), p, q)
#define SMALLER(p, q) CHOOSE((p) < (q), p, q)
#endif

#define AT(field) (*(V *)&batch->field[lane])

typedef struct { V x, y, turn; } Motion;

// Three floats from the state of each lane's body: its velocity at 0, or its way so far at 4.
INLINE Motion NAMED(gather)(const State *states, const uint32_t *body, int offset) {
#define FROM(i) ((const float *)&states[body[i]] + offset)
#if WIDTH == 1
    Motion motion = {FROM(0)[0], FROM(0)[1], FROM(0)[2]};
#else
#if WIDTH == 4
#define ROW(i) (*(const Four *)FROM(i))
#else
#define ROW(i) _mm256_insertf128_ps( \
    _mm256_castps128_ps256(_mm_loadu_ps(FROM(i))), _mm_loadu_ps(FROM(i + 4)), 1)
#endif
    V p = ROW(0), q = ROW(1), r = ROW(2), s = ROW(3);
    V low = SHUFFLE(p, q, 0, 4, 1, 5), next_low = SHUFFLE(r, s, 0, 4, 1, 5);
    V high = SHUFFLE(p, q, 2, 6, 3, 7), next_high = SHUFFLE(r, s, 2, 6, 3, 7);
    Motion motion = {
        SHUFFLE(low, next_low, 0, 1, 4, 5), SHUFFLE(low, next_low, 2, 3, 6, 7),
        SHUFFLE(high, next_high, 0, 1, 4, 5),
    };
#undef ROW
#endif
#undef FROM
    return motion;
}

INLINE void NAMED(scatter)(State *states, const uint32_t *body, Motion motion) {
#if WIDTH == 1
    states[*body].vx = motion.x, states[*body].vy = motion.y, states[*body].spin = motion.turn;
#else
    V zero = {0};
    V low = SHUFFLE(motion.x, motion.y, 0, 4, 1, 5), high = SHUFFLE(motion.x, motion.y, 2, 6, 3, 7);
    V turn_low = SHUFFLE(motion.turn, zero, 0, 4, 1, 5);
    V turn_high = SHUFFLE(motion.turn, zero, 2, 6, 3, 7);
    V rows[4] = {
        SHUFFLE(low, turn_low, 0, 1, 4, 5), SHUFFLE(low, turn_low, 2, 3, 6, 7),
        SHUFFLE(high, turn_high, 0, 1, 4, 5), SHUFFLE(high, turn_high, 2, 3, 6, 7),
    };
    for (int i = 0; i < 4; i++) {
#if WIDTH == 4
        *(Four *)&states[body[i]] = rows[i];
#else
        *(Four *)&states[body[i]] = _mm256_castps256_ps128(rows[i]);
        *(Four *)&states[body[i + 4]] = _mm256_extractf128_ps(rows[i], 1);
#endif
    }
#endif
}

// How fast `b` leaves `a` along (x, y), at a point with those levers.
INLINE V NAMED(speed)(Motion a, Motion b, V x, V y, V lever_a, V lever_b) {
    return ((b.x - a.x) * x + (b.y - a.y) * y) + (b.turn * lever_b - a.turn * lever_a);
}

#define APPLY(amount, along_x, along_y, moment_a, moment_b) do { \
    V size = (amount), push_x = size * (along_x), push_y = size * (along_y); \
    a.x -= push_x * AT(share_a), a.y -= push_y * AT(share_a), a.turn -= (moment_a) * AT(turn_a); \
    b.x += push_x * AT(share_b), b.y += push_y * AT(share_b), b.turn += (moment_b) * AT(turn_b); \
} while (0)

INLINE void NAMED(solve)(
    Batch *batch, int lane, State *states, const int stage, float per_step, float most_push
) {
    const V zero = {0}, fastest = zero - most_push;
    Motion a = NAMED(gather)(states, &batch->a[lane], 0);
    Motion b = NAMED(gather)(states, &batch->b[lane], 0);
    V x = AT(normal_x), y = AT(normal_y);
    if (stage == RELAX) {
        Motion way_a = NAMED(gather)(states, &batch->a[lane], 4);
        Motion way_b = NAMED(gather)(states, &batch->b[lane], 4);
        for (int i = 0; i < 2; i++) {
            AT(separation[i]) =
                AT(start[i]) + NAMED(speed)(way_a, way_b, x, y, AT(lever_a[i]), AT(lever_b[i]));
        }
    }
    V first = AT(impulse[0]), second = AT(impulse[1]);
    if (stage != WARM) {
        V error[2], give[2], shared = AT(coupling);
        for (int i = 0; i < 2; i++) {
            V gap = AT(separation[i]), bias = gap * per_step;
            give[i] = AT(give[i]);
            if (stage == PUSH) {
                V push = gap * AT(rate), soft = CHOOSE(gap > zero, zero, give[i] * AT(softness));
                bias = CHOOSE(gap > zero, bias, LARGER(push, fastest)) + soft * AT(impulse[i]);
                give[i] += soft;
            } else if (stage == RELAX) {
                bias = LARGER(bias, zero);
            }
            error[i] = NAMED(speed)(a, b, x, y, AT(lever_a[i]), AT(lever_b[i])) + bias;
        }
        // Both points at once, so that neither is favoured: one round of Gauss-Seidel from the
        // unclamped answer solves a complementarity problem of two unknowns exactly.
        V whole = give[0] * give[1], determinant = whole - shared * shared, least = whole * 1e-3f;
        V guess = (shared * error[0] - give[0] * error[1]) / LARGER(determinant, least);
        V none_first = zero - first, none_second = zero - second;
        second = LARGER(guess, none_second);
        first = (zero - error[0] - shared * second) / give[0];
        first = LARGER(first, none_first);
        second = (zero - error[1] - shared * first) / give[1];
        second = LARGER(second, none_second);
        AT(impulse[0]) += first, AT(impulse[1]) += second;
        if (stage == RELAX) AT(total) += AT(impulse[0]) + AT(impulse[1]);
        if (stage == REBOUND) AT(total) += first + second;
    }
    APPLY(
        first + second, x, y, first * AT(lever_a[0]) + second * AT(lever_a[1]),
        first * AT(lever_b[0]) + second * AT(lever_b[1]));
    V change = AT(rub);
    if (stage != WARM) {
        V most = AT(friction) * (AT(impulse[0]) + AT(impulse[1])), least = zero - most;
        V rub = change - AT(grip_mass) * NAMED(speed)(a, b, zero - y, x, AT(grip_a), AT(grip_b));
        rub = LARGER(rub, least);
        AT(rub) = rub = SMALLER(rub, most);
        change = rub - change;
    }
    APPLY(change, zero - y, x, change * AT(grip_a), change * AT(grip_b));
    NAMED(scatter)(states, &batch->a[lane], a);
    NAMED(scatter)(states, &batch->b[lane], b);
}

static TARGET void NAMED(pass)(
    Batch *batches, int count, State *states, int stage, float per_step, float most_push
) {
#define EACH(stage) case stage: \
    for (int i = 0; i < count; i++) \
        for (int lane = 0; lane < LANES; lane += WIDTH) \
            NAMED(solve)(&batches[i], lane, states, stage, per_step, most_push); \
    break
    switch (stage) { EACH(WARM); EACH(PUSH); EACH(RELAX); EACH(REBOUND); }
#undef EACH
}

#undef APPLY
#undef AT
#undef BITS
#undef CHOOSE
#undef INLINE
#undef LANE
#undef LARGER
#undef Motion
#undef NAMED
#undef ORDER
#undef SHUFFLE
#undef SMALLER
#undef TARGET
#undef V
#undef WIDTH
