/* Linear layers: turning their weights into integers, and applying them. */

#include <math.h>
#include <string.h>

#include "network.h"

/* The size of one output's unit. In 16 bits, it is large enough that no sum overflows. */
static float weight_unit(const float *weights, int inputs, int bits) {
    float most = 1e-20f, total = 0;
    for (int i = 0; i < inputs; i++) {
        float size = fabsf(weights[i]);
        most = size > most ? size : most;
        total += size;
    }
    if (bits == 8) return most / INT8_MAX;
    return fmaxf(most / INT16_MAX, total / (INT32_MAX / MOST_WIDE_INPUT - inputs));
}

void make_matrix(Network *network, Matrix *matrix, const float *weights, const float *bias,
                 int outputs, int inputs, int bits) {
    const int in_group = 32 / bits, block = network->arithmetic->block;
    const int groups = (inputs + in_group - 1) / in_group;
    const int stride = (outputs + OUTPUT_STEP - 1) / OUTPUT_STEP * OUTPUT_STEP;
    int32_t *packed = allocate(&network->arena, (size_t)stride * groups, sizeof(int32_t));
    int32_t *sums = allocate(&network->arena, stride, sizeof(int32_t));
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
                sums[output] += (int8_t)value;
            } else {
                ((int16_t *)group)[i % in_group] = (int16_t)value;
            }
        }
    }
    *matrix = (Matrix){inputs, outputs, stride, bits, groups, packed, sums, scales, padded_bias};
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
