/* The loops that take the time, in one version for each kind of processor. */
#ifndef MDRNN_ARITHMETIC_H
#define MDRNN_ARITHMETIC_H

#include <stddef.h>
#include <stdint.h>

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define MDRNN_X86 1
/* Older compilers do not know AVX-VNNI. */
#if __GNUC__ >= 11 || __clang_major__ >= 13 || _MSC_VER >= 1930
#define MDRNN_AVX_VNNI 1
#endif
#elif defined(__aarch64__) && (defined(__linux__) || defined(__APPLE__))
#define MDRNN_ARM 1
#endif

#define MOST_ROWS 12   /* that one product takes */
#define OUTPUT_STEP 64 /* a matrix's outputs are padded to a multiple of this */
#define MOST_WIDE_INPUT 2047 /* a 16-bit product scales each input row to this */
#define GATE_UNITS 512.0f    /* a cached gate is an int16 that counts 1 / GATE_UNITS */

/* A linear layer in integers. Each output has a scale of its own. */
typedef struct {
    int inputs, outputs;
    int stride; /* the outputs, padded */
    int bits;   /* 8 or 16 */
    int groups; /* of four bytes, in the weights of one output; an even number */
    const int32_t *weights; /* (stride / block, groups, block) */
    const int32_t *starts;  /* (stride) the opposite of what the inputs' offset adds */
    const float *scales;    /* (stride) */
    const float *bias;      /* (stride) */
} Matrix;

typedef struct {
    const char *name;
    int block; /* the outputs that lie side by side in a matrix's weights */
    int least_bits;
    int byte_offset; /* added to each 8-bit input */
    /* Adds the product of each of `count` rows to `out`, which is (count, stride). Each row
       is scaled by itself alone, so no result depends on the rows beside it. `scratch` has
       room for (MOST_ROWS, groups). */
    void (*add_product)(const Matrix *matrix, const float *const *rows, int count,
                        float *out, int32_t *scratch);
    /* One step of an LSTM, from its gates in torch's order: i, f, g, o. */
    void (*step_cell)(const float *gates, float *cell, float *state, size_t width);
    void (*pack_gates)(int16_t *cached, const float *gates, int size);
    /* gates = cached + extra */
    void (*unpack_gates)(float *gates, const int16_t *cached, const float *extra, int size);
    void (*gelu)(float *x, int size);
    float (*dot)(const float *x, const float *y, int size);
    /* out += scale * x */
    void (*add_scaled)(float *out, const float *x, float scale, int size);
} Arithmetic;

extern const Arithmetic portable_arithmetic, avx2_arithmetic, avx_vnni_arithmetic,
    avx512_arithmetic, arm_arithmetic;

#define MOST_ARITHMETICS 4

/* Those that this processor can run, the fastest first. Gives their number. */
int usable_arithmetics(const Arithmetic **found);

#if defined(_MSC_VER) && !defined(__clang__)
#define INLINE static __forceinline
#define WITH_INSTRUCTIONS(names)
#else
#define INLINE static inline __attribute__((always_inline))
#define WITH_INSTRUCTIONS(names) __attribute__((target(names)))
#endif

#endif
