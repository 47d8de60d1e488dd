/* For x86 processors with AVX-512 and its integer dot products (VNNI). */

#include "arithmetic.h"

#ifdef MDRNN_X86
#include <immintrin.h>

#define ARITHMETIC avx512_arithmetic
#define NAME "avx512-vnni"
#define TARGET WITH_INSTRUCTIONS("avx2,fma,avx512f,avx512bw,avx512vl,avx512vnni")
#define VECTORS 4
#define BLOCK (16 * VECTORS)
#define TILE_ROWS 6
#define LEAST_BITS 8
#define BYTE_OFFSET 128 /* the instruction takes unsigned inputs */

#ifdef _MSC_VER
#define ADD_DOTS(name, instruction, sums, x, y) (sums = name(sums, x, y))
#else
/* Given the intrinsic, gcc 12 copies every sum to memory in each round of the loop. */
#define ADD_DOTS(name, instruction, sums, x, y) \
    __asm__(instruction " %2, %1, %0" : "+v"(sums) : "v"(x), "v"(y))
#endif

TARGET INLINE void add_vectors(const Matrix *matrix, int first, const int32_t *inputs,
                               const float *units, float *out, const int rows, const int bits,
                               const int vectors) {
    const size_t groups = matrix->groups;
    const __m512i *weights = (const __m512i *)(matrix->weights + first * groups);
    __m512i sums[TILE_ROWS][VECTORS];
    for (int v = 0; v < vectors; v++) {
        __m512i start = _mm512_loadu_si512(matrix->starts + first + 16 * v);
        for (int row = 0; row < rows; row++) sums[row][v] = start;
    }
    for (size_t group = 0; group < groups; group++, weights += VECTORS)
        for (int row = 0; row < rows; row++) {
            __m512i input = _mm512_set1_epi32(inputs[row * groups + group]);
            for (int v = 0; v < vectors; v++) {
                __m512i sum = sums[row][v];
                if (bits == 8) ADD_DOTS(_mm512_dpbusd_epi32, "vpdpbusd", sum, input, weights[v]);
                else ADD_DOTS(_mm512_dpwssd_epi32, "vpdpwssd", sum, input, weights[v]);
                sums[row][v] = sum;
            }
        }
    for (int row = 0; row < rows; row++)
        for (int v = 0; v < vectors; v++) {
            float *at = out + (size_t)row * matrix->stride + first + 16 * v;
            __m512 scales = _mm512_mul_ps(_mm512_loadu_ps(matrix->scales + first + 16 * v),
                                          _mm512_set1_ps(units[row]));
            __m512 sum = _mm512_cvtepi32_ps(sums[row][v]);
            _mm512_storeu_ps(at, _mm512_fmadd_ps(sum, scales, _mm512_loadu_ps(at)));
        }
}

/* A matrix's last block may be mostly padding. */
TARGET INLINE void add_tile(const Matrix *matrix, int first, const int32_t *inputs,
                            const float *units, float *out, const int rows, const int bits) {
    if (matrix->outputs - first <= BLOCK / 2)
        add_vectors(matrix, first, inputs, units, out, rows, bits, VECTORS / 2);
    else
        add_vectors(matrix, first, inputs, units, out, rows, bits, VECTORS);
}

#include "arithmetic_loops.h"
#endif
