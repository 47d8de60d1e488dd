/* Asks the processor, at run time, which instructions it has. */

#include "arithmetic.h"

#if defined(MDRNN_X86) && defined(_MSC_VER)
#include <intrin.h>

static int has_bits(unsigned long long value, unsigned long long bits) {
    return (value & bits) == bits;
}

/* The bits are those of Intel's manual for CPUID and XCR0. */
static int has_avx2(void) {
    int basic[4], extended[4];
    __cpuid(basic, 0);
    if (basic[0] < 7) return 0;
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    return has_bits(basic[2], 1u << 12 | 1u << 27) && has_bits(extended[1], 1u << 5) &&
           has_bits(_xgetbv(0), 0x6);
}

static int has_vnni(void) {
    int extended[4];
    __cpuidex(extended, 7, 0);
    return has_bits(extended[1], 1u << 16 | 1u << 30 | 1u << 31) &&
           has_bits(extended[2], 1u << 11) && has_bits(_xgetbv(0), 0xe6);
}
#elif defined(MDRNN_X86)
static int has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

static int has_vnni(void) {
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vnni");
}
#endif

int usable_arithmetics(const Arithmetic **found) {
    int count = 0;
#ifdef MDRNN_X86
    if (has_avx2() && has_vnni()) found[count++] = &vnni_arithmetic;
    if (has_avx2()) found[count++] = &avx2_arithmetic;
#endif
    found[count++] = &portable_arithmetic;
    return count;
}
