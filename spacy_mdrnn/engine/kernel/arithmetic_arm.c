/* For ARM processors with integer dot products, such as Apple's and Graviton since its second
   generation. */

#include "arithmetic.h"

#ifdef MDRNN_ARM
#include <arm_neon.h>

#define ARITHMETIC arm_arithmetic
#define NAME "arm-dotprod"
#if defined(__ARM_FEATURE_DOTPROD)
#define TARGET
#elif defined(__clang__)
#define TARGET WITH_INSTRUCTIONS("dotprod")
#else
#define TARGET WITH_INSTRUCTIONS("arch=armv8.2-a+dotprod")
#endif
#define VECTORS 4
#define BLOCK (4 * VECTORS)
#define TILE_ROWS 4
#define LEAST_BITS 8
#define BYTE_OFFSET 0

/* Each lane gets the dot product of one group: four bytes, or two 16-bit numbers. */
TARGET INLINE int32x4_t add_group(int32x4_t sums, int32x4_t inputs, int32x4_t weights,
                                  const int bits) {
    if (bits == 8) {
        /* Before version 16, clang has the intrinsic only if the whole file may use it. */
        __asm__("sdot %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(inputs), "w"(weights));
        return sums;
    }
    const int16x8_t x = vreinterpretq_s16_s32(inputs), y = vreinterpretq_s16_s32(weights);
    return vaddq_s32(sums, vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)),
                                      vmull_high_s16(x, y)));
}

TARGET INLINE void add_tile(const Matrix *matrix, int first, const int32_t *inputs,
                            const float *units, float *out, const int rows, const int bits) {
    const size_t groups = matrix->groups;
    const int32_t *weights = matrix->weights + first * groups;
    int32x4_t sums[TILE_ROWS][VECTORS];
    for (int row = 0; row < rows; row++)
        for (int v = 0; v < VECTORS; v++) sums[row][v] = vdupq_n_s32(0);
    for (size_t group = 0; group < groups; group++, weights += BLOCK)
        for (int row = 0; row < rows; row++) {
            const int32x4_t input = vld1q_dup_s32(inputs + row * groups + group);
            for (int v = 0; v < VECTORS; v++)
                sums[row][v] = add_group(sums[row][v], input, vld1q_s32(weights + 4 * v), bits);
        }
    for (int row = 0; row < rows; row++)
        for (int v = 0; v < VECTORS; v++) {
            float *at = out + (size_t)row * matrix->stride + first + 4 * v;
            float32x4_t scales = vmulq_n_f32(vld1q_f32(matrix->scales + first + 4 * v), units[row]);
            vst1q_f32(at, vfmaq_f32(vld1q_f32(at), vcvtq_f32_s32(sums[row][v]), scales));
        }
}

#include "arithmetic_loops.h"
#endif
