/* Plain C, for any processor. */

#include "arithmetic.h"

#define ARITHMETIC portable_arithmetic
#define NAME "portable"
#define TARGET
#define BLOCK 1
#define TILE_ROWS 6
#define BYTE_OFFSET 0
#define LEAST_BITS 16 /* bytes pay only where one instruction sums their products */

/* Dot products, which compilers know how to vectorise. */
#define ADD_DOTS(Integer)                                                     \
    for (int i = 0; i < size / (int)sizeof(Integer); i++)                     \
        for (int row = 0; row < rows; row++)                                  \
            sums[row] += ((const Integer *)weights)[i] *                      \
                         ((const Integer *)(inputs + (size_t)row * matrix->groups))[i];

INLINE void add_tile(const Matrix *matrix, int output, const int32_t *inputs,
                     const float *units, float *out, const int rows, const int bits) {
    const int32_t *weights = matrix->weights + (size_t)output * matrix->groups;
    const int size = 4 * matrix->groups;
    int32_t sums[TILE_ROWS] = {0};
    if (bits == 8) {
        ADD_DOTS(int8_t)
    } else {
        ADD_DOTS(int16_t)
    }
    for (int row = 0; row < rows; row++)
        out[(size_t)row * matrix->stride + output] +=
            sums[row] * (matrix->scales[output] * units[row]);
}

#include "arithmetic_loops.h"
