/* For x86 processors with AVX2 and FMA. */

#include "arithmetic.h"

#ifdef MDRNN_X86
#include <immintrin.h>

#define ARITHMETIC avx2_arithmetic
#define NAME "avx2"
#define TARGET WITH_INSTRUCTIONS("avx2,fma")
#define VECTORS 2
#define BLOCK (8 * VECTORS)
#define TILE_ROWS 4
#define LEAST_BITS 8
#define BYTE_OFFSET 128 /* the instruction takes unsigned inputs */

TARGET INLINE __m256i add_in_place(__m256i sums, __m256i more) {
#ifdef _MSC_VER
    return _mm256_add_epi32(sums, more);
#else
    /* Given the intrinsic, gcc 12 copies every sum in each round of the loop. */
    __asm__("vpaddd %1, %0, %0" : "+x"(sums) : "x"(more));
    return sums;
#endif
}

/* Two groups at once. matrix.c scales 8-bit weights so that these 16-bit sums cannot overflow. */
TARGET INLINE __m256i dot_groups(const int32_t *inputs, const __m256i *weights, const int bits) {
    __m256i first = _mm256_set1_epi32(inputs[0]), second = _mm256_set1_epi32(inputs[1]);
    if (bits == 16)
        return _mm256_add_epi32(_mm256_madd_epi16(first, weights[0]),
                                _mm256_madd_epi16(second, weights[VECTORS]));
    __m256i sums = _mm256_add_epi16(_mm256_maddubs_epi16(first, weights[0]),
                                    _mm256_maddubs_epi16(second, weights[VECTORS]));
    return _mm256_madd_epi16(sums, _mm256_set1_epi16(1));
}

TARGET INLINE void add_tile(const Matrix *matrix, int first, const int32_t *inputs,
                            const float *units, float *out, const int rows, const int bits) {
    const size_t groups = matrix->groups;
    const __m256i *weights = (const __m256i *)(matrix->weights + first * groups);
    __m256i sums[TILE_ROWS][VECTORS];
    for (int v = 0; v < VECTORS; v++) {
        __m256i start = _mm256_loadu_si256((const __m256i *)(matrix->starts + first) + v);
        for (int row = 0; row < rows; row++) sums[row][v] = start;
    }
    for (size_t group = 0; group < groups; group += 2, weights += 2 * VECTORS)
        for (int row = 0; row < rows; row++)
            for (int v = 0; v < VECTORS; v++)
                sums[row][v] = add_in_place(
                    sums[row][v], dot_groups(inputs + row * groups + group, weights + v, bits));
    for (int row = 0; row < rows; row++)
        for (int v = 0; v < VECTORS; v++) {
            float *at = out + (size_t)row * matrix->stride + first + 8 * v;
            __m256 scales = _mm256_mul_ps(_mm256_loadu_ps(matrix->scales + first + 8 * v),
                                          _mm256_set1_ps(units[row]));
            __m256 sum = _mm256_cvtepi32_ps(sums[row][v]);
            _mm256_storeu_ps(at, _mm256_fmadd_ps(sum, scales, _mm256_loadu_ps(at)));
        }
}

#include "arithmetic_loops.h"
#endif
