#pragma once

// A body in the solver: two rows that each load as one vector.
typedef struct {
    float vx, vy, spin, unused;
    float x, y, angle, spare;  // how far it has gone in this tick
} BodyState;
