/* The body of an Arithmetic, which the compiler vectorises for the file that includes it.

   That file defines ARITHMETIC, NAME, TARGET, BLOCK, TILE_ROWS, LEAST_BITS, BYTE_OFFSET
   (which is added to each 8-bit input), and `add_tile` for up to TILE_ROWS rows and BLOCK
   outputs. */

#include <math.h>
#include <string.h>

/* Adding this leaves the nearest integer in a float's low bits. */
#define ROUNDER 12582912.0f

TARGET INLINE int32_t rounded_bits(float x) {
    int32_t bits;
    x += ROUNDER;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

TARGET INLINE float clipped(float x, float limit) {
    x = x < limit ? x : limit;
    return x > -limit ? x : -limit;
}

/* Writes a row as integers, and gives the size of their unit. */
TARGET INLINE float quantise(const float *__restrict row, int size, int bits,
                             void *__restrict out) {
    int32_t most_bits = 0; /* floats without a sign are in the order of their bits */
    for (int i = 0; i < size; i++) {
        int32_t value;
        memcpy(&value, row + i, sizeof value);
        value &= INT32_MAX;
        most_bits = value > most_bits ? value : most_bits;
    }
    float most;
    memcpy(&most, &most_bits, sizeof most);
    float unit = (most > 1e-20f ? most : 1e-20f) / (bits == 8 ? INT8_MAX : MOST_WIDE_INPUT);
    float scale = 1 / unit;
    if (bits == 8)
        for (int i = 0; i < size; i++)
            ((uint8_t *)out)[i] = (uint8_t)(rounded_bits(row[i] * scale) ^ BYTE_OFFSET);
    else
        for (int i = 0; i < size; i++)
            ((int16_t *)out)[i] = (int16_t)rounded_bits(row[i] * scale);
    return unit;
}

/* With constants for `rows` and `bits`, a tile's sums stay in registers. */
#define TILE(rows)                                                   \
    case rows:                                                       \
        if (rows <= TILE_ROWS && matrix->bits == 8)                  \
            add_tile(matrix, first, inputs, units + row, sums, rows, 8);  \
        else if (rows <= TILE_ROWS)                                  \
            add_tile(matrix, first, inputs, units + row, sums, rows, 16); \
        break;

TARGET static void add_product(const Matrix *matrix, const float *const *rows, int count,
                               float *out, int32_t *scratch) {
    float units[MOST_ROWS];
    for (int row = 0; row < count; row++) {
        int32_t *integers = scratch + (size_t)row * matrix->groups;
        units[row] = quantise(rows[row], matrix->inputs, matrix->bits, integers);
    }
    for (int first = 0; first < matrix->outputs; first += BLOCK)
        for (int row = 0; row < count; row += TILE_ROWS) {
            const int32_t *inputs = scratch + (size_t)row * matrix->groups;
            float *sums = out + (size_t)row * matrix->stride;
            switch (count - row < TILE_ROWS ? count - row : TILE_ROWS) {
                TILE(1) TILE(2) TILE(3) TILE(4) TILE(5) TILE(6)
            }
        }
}

typedef struct {
    float over, under;
} Fraction;

/* Volatile, or gcc would give the clipped values a branch of their own, which is slower. */
static const volatile float tanh_limit = 4.97f;

/* Lambert's continued fraction, cut where it is within 1e-4. */
TARGET INLINE Fraction tanh_fraction(float x, float limit) {
    x = clipped(x, limit);
    float square = x * x;
    float over = 1 + square * (5.0f / 39 + square * (2.0f / 715 + square * (1.0f / 135135)));
    float under = 1 + square * (6.0f / 13 + square * (10.0f / 429 + square * (4.0f / 19305)));
    return (Fraction){x * over, under};
}

TARGET INLINE Fraction sigmoid_fraction(float x, float limit) {
    Fraction half = tanh_fraction(0.5f * x, limit);
    return (Fraction){0.5f * (half.over + half.under), half.under};
}

/* c = f c + i g, and h = o tanh(c). Over common denominators, they take two divisions. */
TARGET static void step_cell(const float *__restrict gates, float *__restrict cell,
                             float *__restrict state, size_t width) {
    const float limit = tanh_limit;
    for (size_t unit = 0; unit < width; unit++) {
        Fraction i = sigmoid_fraction(gates[unit], limit);
        Fraction f = sigmoid_fraction(gates[width + unit], limit);
        Fraction g = tanh_fraction(gates[2 * width + unit], limit);
        float under = i.under * g.under;
        cell[unit] = (f.over * cell[unit] * under + i.over * g.over * f.under) / (f.under * under);
    }
    for (size_t unit = 0; unit < width; unit++) {
        Fraction o = sigmoid_fraction(gates[3 * width + unit], limit);
        Fraction c = tanh_fraction(cell[unit], limit);
        state[unit] = o.over * c.over / (o.under * c.under);
    }
}

TARGET static void pack_gates(int16_t *__restrict cached, const float *__restrict gates, int size) {
    for (int i = 0; i < size; i++)
        cached[i] = (int16_t)rounded_bits(clipped(gates[i] * GATE_UNITS, INT16_MAX));
}

TARGET static void unpack_gates(float *__restrict gates, const int16_t *__restrict cached,
                                const float *__restrict extra, int size) {
    for (int i = 0; i < size; i++) gates[i] = cached[i] * (1 / GATE_UNITS) + extra[i];
}

/* x (1 + erf(x / sqrt 2)) / 2, with formula 7.1.28 of Abramowitz and Stegun for erf. */
TARGET static void gelu(float *x, int size) {
    for (int i = 0; i < size; i++) {
        float a = clipped(fabsf(x[i]) * 0.70710678f, 5.0f);
        float p = 0.0001520143f + a * (0.0002765672f + a * 0.0000430638f);
        p = 1 + a * (0.0705230784f + a * (0.0422820123f + a * (0.0092705272f + a * p)));
        p *= p, p *= p, p *= p, p *= p;
        x[i] = 0.5f * (x[i] + fabsf(x[i]) * (1 - 1 / p));
    }
}

/* Left to itself, gcc would add up the lanes of a vector one after another. */
TARGET static float dot(const float *x, const float *y, int size) {
    enum { LANES = 16 };
    float sums[LANES] = {0}, half[LANES / 2], quarter[LANES / 4], rest = 0;
    for (; size >= LANES; size -= LANES, x += LANES, y += LANES)
#pragma omp simd
        for (int i = 0; i < LANES; i++) sums[i] += x[i] * y[i];
    for (int i = 0; i < size; i++) rest += x[i] * y[i];
#pragma omp simd
    for (int i = 0; i < LANES / 2; i++) half[i] = sums[i] + sums[LANES / 2 + i];
#pragma omp simd
    for (int i = 0; i < LANES / 4; i++) quarter[i] = half[i] + half[LANES / 4 + i];
    return (quarter[0] + quarter[2]) + (quarter[1] + quarter[3]) + rest;
}

TARGET static void add_scaled(float *__restrict out, const float *__restrict x, float scale,
                              int size) {
    for (int i = 0; i < size; i++) out[i] += scale * x[i];
}

const Arithmetic ARITHMETIC = {
    NAME, BLOCK, LEAST_BITS, BYTE_OFFSET,
    add_product, step_cell, pack_gates, unpack_gates, gelu, dot, add_scaled,
};
