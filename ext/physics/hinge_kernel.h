// What joint_solver.pyx does for a hinge, in lanes. hinge_simd.h includes it for each width.
//
// It leaves out the products with the 0s and 1s in a hinge's rows. That can change the sign of a
// speed of zero, which the end of a tick drops, and no other bit.

#define V REALS
#define AT(field) D(load)(&batch->field[lane])
#define SET(field, value) D(store)(&batch->field[lane], value)
#define Work D(Work)

// The velocities (x, y and spin) of the two ends, and the sum of the impulses on them.
typedef struct { V a[3], b[3], applied[4]; } Work;

// As sincos_radians in trig.pxd. It keeps the quarter turns in doubles.
PART void D(sincos)(V radians, V *sine, V *cosine) {
    V angle = BY(radians, ALL(57.29577951308232)), zero = ALL(0);
    double each[REAL_COUNT];
    int is_small = 1;
    D(store)(each, angle);
    for (int i = 0; i < REAL_COUNT; i++) is_small &= fabs(each[i]) < 1e9;
    if (!is_small) {
        for (int i = 0; i < REAL_COUNT; i++)
            each[i] = fabs(each[i]) < 1e9 ? each[i] : fmod(each[i], 360);
        angle = D(load)(each);
    }
    V away = D(if_positive)(LESS(zero, angle), ALL(-0.5), ALL(0.5));
    V quarter = D(truncate)(SUM(BY(angle, ALL(1.0 / 90)), away));
    V x = BY(LESS(angle, BY(ALL(90), quarter)), ALL(0.017453292519943295)), q = BY(x, x);
#define TERM(factorial, rest) LESS(ALL(1.0 / factorial), BY(q, rest))
    V s = TERM(39916800, TERM(6227020800.0, ALL(1.0 / 1307674368000.0)));
    s = LESS(x, BY(BY(x, q), TERM(6, TERM(120, TERM(5040, TERM(362880, s))))));
    V c = TERM(3628800, TERM(479001600, TERM(87178291200.0, ALL(1.0 / 20922789888000.0))));
    c = TERM(1, TERM(2, TERM(24, TERM(720, TERM(40320, c)))));
#undef TERM
    V halves = BY(SUM(quarter, ALL(1 << 26)), ALL(0.5)), whole_halves = D(truncate)(halves);
    V turns = BY(whole_halves, ALL(0.5));
    V is_odd = LESS(halves, whole_halves), is_opposite = LESS(turns, D(truncate)(turns));
    V turned_s = D(if_positive)(is_odd, c, s), turned_c = D(if_positive)(is_odd, LESS(zero, s), c);
    *sine = D(if_positive)(is_opposite, LESS(zero, turned_s), turned_s);
    *cosine = D(if_positive)(is_opposite, LESS(zero, turned_c), turned_c);
}

// Loads how far that end has moved, and turns its arm.
PART void D(measure_end)(HingeBatch *batch, int lane, int end, V *moved) {
    const float *rows[REAL_COUNT];
    V sine, cosine;
    for (int i = 0; i < REAL_COUNT; i++) rows[i] = batch->states[end][lane + i] + 4;
    D(gather)(rows, moved);
    D(sincos)(SUM(AT(start_angle[end]), moved[2]), &sine, &cosine);
    SET(lever_x[end], LESS(BY(AT(arm_x[end]), cosine), BY(AT(arm_y[end]), sine)));
    SET(lever_y[end], SUM(BY(AT(arm_x[end]), sine), BY(AT(arm_y[end]), cosine)));
}

PART V D(inverse)(V pivot) { return D(if_positive)(pivot, D(div)(ALL(1), pivot), ALL(0)); }

PART void D(measure_hinges)(HingeBatch *batch, int lane) {
    V a[3], b[3];
    D(measure_end)(batch, lane, 0, a);
    D(measure_end)(batch, lane, 1, b);
    V ax = AT(lever_x[0]), ay = AT(lever_y[0]), bx = AT(lever_x[1]), by = AT(lever_y[1]);
    SET(gap[0], SUM(SUM(AT(offset[0]), LESS(b[0], a[0])), LESS(bx, ax)));
    SET(gap[1], SUM(SUM(AT(offset[1]), LESS(b[1], a[1])), LESS(by, ay)));
    SET(angle, SUM(AT(relative_angle), LESS(b[2], a[2])));
    V mass = SUM(AT(inverse_mass[0]), AT(inverse_mass[1]));
    V turn_a = AT(inverse_inertia[0]), turn_b = AT(inverse_inertia[1]);
    V xx = SUM(SUM(mass, BY(BY(turn_a, ay), ay)), BY(BY(turn_b, by), by));
    V yy = SUM(SUM(mass, BY(BY(turn_a, ax), ax)), BY(BY(turn_b, bx), bx));
    V yx = LESS(LESS(ALL(0), BY(BY(turn_a, ax), ay)), BY(BY(turn_b, bx), by));
    SET(factor_xx, D(inverse)(xx));
    yx = BY(yx, AT(factor_xx));
    SET(factor_yx, yx);
    SET(factor_yy, D(inverse)(LESS(yy, BY(BY(yx, yx), xx))));
}

// An impulse on `b` along an axis, 0 or 1, and the opposite on `a`.
PART void D(push)(const HingeBatch *batch, int lane, Work *work, int axis, V size) {
    work->a[axis] = D(round)(LESS(work->a[axis], BY(size, AT(inverse_mass[0]))));
    work->b[axis] = D(round)(SUM(work->b[axis], BY(size, AT(inverse_mass[1]))));
    work->applied[axis] = SUM(work->applied[axis], size);
}

PART void D(turn)(const HingeBatch *batch, int lane, Work *work, V on_a, V on_b) {
    work->a[2] = D(round)(LESS(work->a[2], BY(on_a, AT(inverse_inertia[0]))));
    work->b[2] = D(round)(SUM(work->b[2], BY(on_b, AT(inverse_inertia[1]))));
    work->applied[2] = SUM(work->applied[2], on_a);
    work->applied[3] = SUM(work->applied[3], on_b);
}

PART void D(push_at_anchor)(const HingeBatch *batch, int lane, Work *work, V x, V y) {
    V back = LESS(ALL(0), x);
    D(push)(batch, lane, work, 0, x);
    D(turn)(batch, lane, work, BY(AT(lever_y[0]), back), BY(AT(lever_y[1]), back));
    D(push)(batch, lane, work, 1, y);
    D(turn)(batch, lane, work, BY(AT(lever_x[0]), y), BY(AT(lever_x[1]), y));
}

PART void D(warm_start_hinges)(const HingeBatch *batch, int lane, Work *work) {
    V zero = ALL(0), limits = SUM(AT(lower_impulse), AT(upper_impulse));
    D(push)(batch, lane, work, 0, LESS(zero, work->applied[0]));
    D(push)(batch, lane, work, 1, LESS(zero, work->applied[1]));
    D(turn)(batch, lane, work, LESS(zero, work->applied[2]), LESS(zero, work->applied[3]));
    D(push_at_anchor)(batch, lane, work, AT(impulse[0]), AT(impulse[1]));
    D(turn)(batch, lane, work, limits, limits);
    D(turn)(batch, lane, work, AT(motor_impulse), AT(motor_impulse));
}

// The accumulated impulse that would bring the speed of turning to -bias.
PART V D(rigid_impulse)(const HingeBatch *batch, int lane, const Work *work, V impulse, V bias) {
    V speed = SUM(LESS(work->b[2], work->a[2]), bias);
    return LESS(impulse, D(div)(speed, SUM(AT(inverse_inertia[0]), AT(inverse_inertia[1]))));
}

PART void D(set_impulse)(const HingeBatch *batch, int lane, Work *work, double *kept, V impulse) {
    V change = LESS(impulse, D(load)(kept + lane));
    D(store)(kept + lane, impulse);
    D(turn)(batch, lane, work, change, change);
}

PART void D(solve_hinges)(HingeBatch *batch, int lane, Work *work, const HingeJob *job) {
    V zero = ALL(0), bias_rate = ALL(job->bias_rate), mass_scale = ALL(job->mass_scale), impulse;
    if (job->has_motor) {
        V most = AT(max_impulse), bias = LESS(zero, AT(motor_speed));
        impulse = D(rigid_impulse)(batch, lane, work, AT(motor_impulse), bias);
        impulse = D(min)(most, D(max)(LESS(zero, most), impulse));
        D(set_impulse)(batch, lane, work, batch->motor_impulse, impulse);
    }
    if (job->has_limits) {  // where there is room, a joint may come as far as its limit
        V per_step = ALL(1 / job->step), one = ALL(1), error = LESS(AT(angle), AT(low));
        V bias = BY(D(if_positive)(error, per_step, bias_rate), error);
        impulse = D(rigid_impulse)(batch, lane, work, AT(lower_impulse), bias);
        impulse = D(max)(zero, BY(D(if_positive)(error, one, mass_scale), impulse));
        D(set_impulse)(batch, lane, work, batch->lower_impulse, impulse);
        error = LESS(AT(angle), AT(high));
        bias = BY(D(if_positive)(error, bias_rate, per_step), error);
        impulse = D(rigid_impulse)(batch, lane, work, AT(upper_impulse), bias);
        impulse = D(min)(zero, BY(D(if_positive)(error, mass_scale, one), impulse));
        D(set_impulse)(batch, lane, work, batch->upper_impulse, impulse);
    }
    V x = LESS(LESS(work->b[0], work->a[0]), BY(AT(lever_y[1]), work->b[2]));
    V y = SUM(LESS(work->b[1], work->a[1]), BY(AT(lever_x[1]), work->b[2]));
    x = SUM(SUM(x, BY(AT(lever_y[0]), work->a[2])), BY(bias_rate, AT(gap[0])));
    y = SUM(LESS(y, BY(AT(lever_x[0]), work->a[2])), BY(bias_rate, AT(gap[1])));
    y = BY(LESS(y, BY(AT(factor_yx), x)), AT(factor_yy));
    x = LESS(BY(x, AT(factor_xx)), BY(AT(factor_yx), y));
    x = BY(mass_scale, LESS(AT(impulse[0]), x)), y = BY(mass_scale, LESS(AT(impulse[1]), y));
    D(push_at_anchor)(batch, lane, work, LESS(x, AT(impulse[0])), LESS(y, AT(impulse[1])));
    SET(impulse[0], x), SET(impulse[1], y);
}

PART void D(run_hinges)(HingeBatch *batch, int lane, const HingeJob *job) {
    Work work;
    if (job->stage == MEASURE_HINGES) {
        D(measure_hinges)(batch, lane);
        return;
    }
    D(gather)((const float *const *)batch->states[0] + lane, work.a);
    D(gather)((const float *const *)batch->states[1] + lane, work.b);
    for (int i = 0; i < 4; i++) work.applied[i] = AT(applied[i]);
    if (job->stage == WARM_START_HINGES) D(warm_start_hinges)(batch, lane, &work);
    else D(solve_hinges)(batch, lane, &work, job);
    for (int i = 0; i < 4; i++) SET(applied[i], work.applied[i]);
    D(scatter)(batch->states[0] + lane, work.a);
    D(scatter)(batch->states[1] + lane, work.b);
}

#undef AT
#undef IN_LANES
#undef SET
#undef V
#undef Work
