/* Linear layers: turning their weights into integers, and applying them. */

#include <math.h>
#include <string.h>

#include "network.h"

/* AVX2 adds the products of four weights in 16 bits: those at 0, 1, 4 and 5 of every eight, and
   the other four. Inputs go up to 255, so the weights of one sign must not add up to more
   than 128, even if all four are rounded up. */
#define MOST_SHORT_SUM 126

static float largest_short_sum(const float *weights, int inputs) {
    float most = 0;
    for (int first = 0; first < inputs; first += 8) {
        float sums[2][2] = {{0}}; /* by the set of four, and by the sign */
        for (int i = first; i < first + 8 && i < inputs; i++) {
            float sum = sums[i / 2 % 2][weights[i] < 0] += fabsf(weights[i]);
            most = sum > most ? sum : most;
        }
    }
    return most;
}

/* The size of one output's unit, which is large enough that no sum overflows. */
static float weight_unit(const float *weights, int inputs, int bits) {
    float most = 1e-20f, total = 0;
    for (int i = 0; i < inputs; i++) {
        float size = fabsf(weights[i]);
        most = size > most ? size : most;
        total += size;
    }
    if (bits == 8) return fmaxf(most, largest_short_sum(weights, inputs)) / MOST_SHORT_SUM;
    return fmaxf(most / INT16_MAX, total / (INT32_MAX / MOST_WIDE_INPUT - inputs));
}

void make_matrix(Network *network, Matrix *matrix, const float *weights, const float *bias,
                 int outputs, int inputs, int bits) {
    if (bits < network->arithmetic->least_bits) bits = network->arithmetic->least_bits;
    const int in_group = 32 / bits, block = network->arithmetic->block;
    const int groups = (inputs + 2 * in_group - 1) / (2 * in_group) * 2;
    const int stride = (outputs + OUTPUT_STEP - 1) / OUTPUT_STEP * OUTPUT_STEP;
    int32_t *packed = allocate(&network->arena, (size_t)stride * groups, sizeof(int32_t));
    int32_t *starts = allocate(&network->arena, stride, sizeof(int32_t));
    float *scales = allocate(&network->arena, stride, sizeof(float));
    float *padded_bias = allocate(&network->arena, stride, sizeof(float));
    if (network->arena.failed) return;
    for (int output = 0; output < outputs; output++, weights += inputs) {
        int32_t *column = packed + (size_t)(output - output % block) * groups + output % block;
        scales[output] = weight_unit(weights, inputs, bits);
        padded_bias[output] = bias ? bias[output] : 0;
        for (int i = 0; i < inputs; i++) {
            int32_t *group = column + (size_t)(i / in_group) * block;
            long value = lrintf(weights[i] / scales[output]);
            if (bits == 8) {
                ((int8_t *)group)[i % in_group] = (int8_t)value;
                starts[output] -= (int8_t)value * network->arithmetic->byte_offset;
            } else {
                ((int16_t *)group)[i % in_group] = (int16_t)value;
            }
        }
    }
    *matrix = (Matrix){inputs, outputs, stride, bits, groups, packed, starts, scales, padded_bias};
    if (groups > network->most_groups) network->most_groups = groups;
    if (stride > network->most_stride) network->most_stride = stride;
}

void open_workspace(Workspace *space, const Network *network) {
    *space = (Workspace){.network = network};
    space->integers = allocate(&space->arena, network->most_groups, MOST_ROWS * sizeof(int32_t));
    space->rows = allocate(&space->arena, network->most_stride, MOST_ROWS * sizeof(float));
}

void apply(Workspace *space, const Matrix *matrix, const float *const *rows, int count,
           float *out) {
    for (int row = 0; row < count; row++)
        memcpy(out + (size_t)row * matrix->stride, matrix->bias, matrix->stride * sizeof(float));
    space->network->arithmetic->add_product(matrix, rows, count, out, space->integers);
}

void apply_to_all(Workspace *space, const Matrix *matrix, const float *rows,
                  size_t row_stride, size_t count, float *out) {
    for (size_t first = 0; first < count; first += MOST_ROWS) {
        const float *chosen[MOST_ROWS];
        int size = at_most(count - first, MOST_ROWS);
        for (int row = 0; row < size; row++) chosen[row] = rows + (first + row) * row_stride;
        apply(space, matrix, chosen, size, out + first * matrix->stride);
    }
}
