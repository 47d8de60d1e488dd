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

TARGET INLINE __m256i add_groups(__m256i sums, const int32_t *inputs, const __m256i *weights,
                                 const int bits) {
    return add_in_place(sums, dot_groups(inputs, weights, bits));
}

#include "tile_256.h"

#include "arithmetic_loops.h"
#endif
