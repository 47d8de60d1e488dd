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
#define BYTE_OFFSET 0

TARGET INLINE __m256i dot_groups(__m256i inputs, __m256i weights, const int bits) {
    if (bits == 16) return _mm256_madd_epi16(inputs, weights);
    /* One side must be unsigned. With its sign moved over, no pair of products saturates. */
    __m256i pairs =
        _mm256_maddubs_epi16(_mm256_abs_epi8(inputs), _mm256_sign_epi8(weights, inputs));
    return _mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
}

TARGET INLINE void add_tile(const Matrix *matrix, int first, const int32_t *inputs,
                            const float *units, float *out, const int rows, const int bits) {
    const size_t groups = matrix->groups;
    const __m256i *weights = (const __m256i *)(matrix->weights + first * groups);
    __m256i sums[TILE_ROWS][VECTORS];
    for (int row = 0; row < rows; row++)
        for (int v = 0; v < VECTORS; v++) sums[row][v] = _mm256_setzero_si256();
    for (size_t group = 0; group < groups; group++, weights += VECTORS)
        for (int row = 0; row < rows; row++) {
            __m256i input = _mm256_set1_epi32(inputs[row * groups + group]);
            for (int v = 0; v < VECTORS; v++)
                sums[row][v] = _mm256_add_epi32(sums[row][v], dot_groups(input, weights[v], bits));
        }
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
