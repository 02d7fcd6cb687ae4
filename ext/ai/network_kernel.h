// The loops of a fully connected network, in doubles.
//
// A sum starts from its bias and adds its inputs in order. Vectors go across a layer's outputs,
// which never mix, so the bits are the same whatever a compiler makes of these loops.
#include <stddef.h>

#include "core/simd.h"

enum Activation { LINEAR, RELU, TANH, SIGMOID };

// One layer, for some rows. A step is the doubles from one row to the next, and may be 0.
typedef struct {
    const double *inputs, *weights;
    double *outputs;
    ptrdiff_t input_step, weight_step;
    int rows, input_count, output_count, activation;
} LayerRun;

// The [7/6] Pade approximant at x / 8, and then the double-angle formula three times on its
// numerator and denominator. It is within 1e-15, has no branch, and keeps a NaN.
FORCED double portable_tanh(double x) {
    x = x > 20 ? 20 : x;
    x = x < -20 ? -20 : x;
    double y = x * 0.125, square = y * y;
    double p = y * (135135 + square * (17325 + square * (378 + square)));
    double q = 135135 + square * (62370 + square * (3150 + square * 28));
    double p2 = 2 * p * q, q2 = p * p + q * q;
    double p4 = 2 * p2 * q2, q4 = p2 * p2 + q2 * q2;
    double result = 2 * p4 * q4 / (p4 * p4 + q4 * q4);
    result = result > 1 ? 1 : result;
    return result < -1 ? -1 : result;
}

FORCED void activate(double *values, int count, int activation) {
    if (activation == RELU)
        for (int i = 0; i < count; i++) values[i] = values[i] < 0 ? 0 : values[i];
    if (activation == TANH)
        for (int i = 0; i < count; i++) values[i] = portable_tanh(values[i]);
    if (activation == SIGMOID)
        for (int i = 0; i < count; i++) values[i] = 0.5 + 0.5 * portable_tanh(0.5 * values[i]);
}

// Sums for `WIDE` outputs from `first`, which stay in registers. `Lanes` holds `LANES` of them.
#define SUM_OUTPUTS(Lanes, LANES, WIDE) \
    for (; first + WIDE <= width; first += WIDE) { \
        for (int row = 0; row < run.rows; row++) { \
            const double *x = run.inputs + row * run.input_step; \
            const double *w = run.weights + row * run.weight_step + first; \
            const double *biases = w + (ptrdiff_t)run.input_count * width; \
            Lanes sums[WIDE / LANES]; \
            for (int j = 0; j < WIDE / LANES; j++) sums[j] = ((const Lanes *)biases)[j]; \
            for (int i = 0; i < run.input_count; i++, w += width) \
                for (int j = 0; j < WIDE / LANES; j++) sums[j] += x[i] * ((const Lanes *)w)[j]; \
            for (int j = 0; j < WIDE / LANES; j++) \
                ((Lanes *)(run.outputs + row * width + first))[j] = sums[j]; \
        } \
    }

#if defined(__GNUC__) || defined(__clang__)
typedef double TwoDoubles __attribute__((vector_size(16), aligned(8)));
typedef double FourDoubles __attribute__((vector_size(32), aligned(8)));
enum { TWO_DOUBLES = 2, FOUR_DOUBLES = 4 };
#else  // MSVC has no operators for vectors, and is left to find them itself
typedef double TwoDoubles, FourDoubles;
enum { TWO_DOUBLES = 1, FOUR_DOUBLES = 1 };
#endif

#define LAYER_FUNCTION(name, Lanes, LANES) \
    static void name(LayerRun run) { \
        int first = 0, width = run.output_count; \
        SUM_OUTPUTS(Lanes, LANES, 16) \
        SUM_OUTPUTS(Lanes, LANES, 8) \
        SUM_OUTPUTS(Lanes, LANES, 4) \
        SUM_OUTPUTS(TwoDoubles, TWO_DOUBLES, 2) \
        SUM_OUTPUTS(double, 1, 1) \
        activate(run.outputs, run.rows * width, run.activation); \
    }

LAYER_FUNCTION(run_layer_narrow, TwoDoubles, TWO_DOUBLES)
#ifdef HAS_EIGHT
TARGET_eight LAYER_FUNCTION(run_layer_wide, FourDoubles, FOUR_DOUBLES)
#endif

// With AVX2, if it is `allowed` and the CPU has it.
static inline void run_layer(const LayerRun *run, int allowed) {
#ifdef HAS_EIGHT
    if (allowed && has_avx2()) {
        run_layer_wide(*run);
        return;
    }
#endif
    run_layer_narrow(*run);
}
