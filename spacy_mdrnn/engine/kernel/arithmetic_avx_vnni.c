/* For x86 processors with integer dot products but without AVX-512, such as Intel's Core
   since its 12th generation. */

#include "arithmetic.h"

#ifdef MDRNN_AVX_VNNI
#include <immintrin.h>

#define ARITHMETIC avx_vnni_arithmetic
#define NAME "avx-vnni"
#define TARGET WITH_INSTRUCTIONS("avx2,fma,avxvnni")
#define VECTORS 2
#define BLOCK (8 * VECTORS)
#define TILE_ROWS 6
#define LEAST_BITS 8
#define BYTE_OFFSET 128 /* the instruction takes unsigned inputs */

TARGET INLINE __m256i add_groups(__m256i sums, const int32_t *inputs, const __m256i *weights,
                                 const int bits) {
    for (int group = 0; group < 2; group++, weights += VECTORS) {
        const __m256i input = _mm256_set1_epi32(inputs[group]);
        sums = bits == 8 ? _mm256_dpbusd_avx_epi32(sums, input, *weights)
                         : _mm256_dpwssd_avx_epi32(sums, input, *weights);
    }
    return sums;
}

#include "tile_256.h"

#include "arithmetic_loops.h"
#endif
