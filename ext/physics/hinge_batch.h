#pragma once

enum { HINGE_LANES = 8 };
typedef double HingeLanes[HINGE_LANES];

// Hinges with no spring that share no body which can move. They are kept here for a whole tick.
// An index of 0 or 1 is a joint's first or second body, unless it says otherwise.
typedef struct {
    float *states[2][HINGE_LANES];  // each a BodyState
    HingeLanes inverse_mass[2], inverse_inertia[2];
    HingeLanes low, high, motor_speed, max_impulse;
    HingeLanes impulse[2], motor_impulse, lower_impulse, upper_impulse;  // the first: along x and y
    HingeLanes applied[4];
    // As last measured. The factors are those of LDL^T, with the inverse of D.
    HingeLanes lever_x[2], lever_y[2], gap[2], angle, factor_xx, factor_yx, factor_yy;
    // At the start of the tick.
    HingeLanes arm_x[2], arm_y[2], start_angle[2], offset[2], relative_angle;
} HingeBatch;

enum HingeStage { MEASURE_HINGES, WARM_START_HINGES, SOLVE_HINGES };

typedef struct {
    int stage, has_motor, has_limits;
    double step, bias_rate, mass_scale;
} HingeJob;
