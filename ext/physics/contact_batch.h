#pragma once
#include <stdint.h>

enum { LANES = 8 };

// Impulses are measured in the speed that they would give the pair, so the two inverse masses
// add up to 1. rn is cross(r, normal) and rt is cross(r, tangent), for a body's anchor r.
typedef struct {
    uint32_t a[LANES], b[LANES];
    float inv_mass_a[LANES], inv_mass_b[LANES], inv_inertia_a[LANES], inv_inertia_b[LANES];
    float normal_x[LANES], normal_y[LANES];
    float rn_a[2][LANES], rn_b[2][LANES], inverse_normal_mass[2][LANES], coupling[LANES];
    float base_separation[2][LANES], separation[2][LANES], normal_impulse[2][LANES];
    float rt_a[LANES], rt_b[LANES], tangent_mass[LANES], friction[LANES], tangent_impulse[LANES];
    float bias_rate[LANES], compliance[LANES];
    float total_impulse[LANES];
} ContactBatch;

// What a batch also has in a tick with a conveyor belt or rolling resistance. Zeros do nothing.
typedef struct {
    float speed[LANES];        // at which friction wants `b` to slide along the tangent
    float rolling_arm[LANES];  // the most rolling impulse for a unit of normal impulse
    float rolling_mass[LANES], rolling_impulse[LANES];
} SurfaceBatch;
