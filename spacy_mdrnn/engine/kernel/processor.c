/* Asks the processor, at run time, which instructions it has. */

#include "arithmetic.h"

#ifdef MDRNN_X86
#ifdef _MSC_VER
#include <intrin.h>
#else
#include <cpuid.h>
#endif

enum { EAX, EBX, ECX, EDX };

/* The leaves and the bits are those of Intel's manual for CPUID and XCR0. */
static unsigned ask(int leaf, int part, int name) {
    int registers[4];
#ifdef _MSC_VER
    __cpuidex(registers, leaf, part);
#else
    __cpuid_count(leaf, part, registers[EAX], registers[EBX], registers[ECX], registers[EDX]);
#endif
    return (unsigned)registers[name];
}

/* The registers that the operating system saves. */
static unsigned saved_registers(void) {
#if defined(_MSC_VER) && !defined(__clang__)
    return (unsigned)_xgetbv(0);
#else
    unsigned low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
#endif
}

static int has_bits(unsigned value, unsigned bits) { return (value & bits) == bits; }

static int has_avx2(void) {
    return ask(0, 0, EAX) >= 7 && has_bits(ask(1, 0, ECX), 1u << 12 | 1u << 27) &&
           has_bits(ask(7, 0, EBX), 1u << 5) && has_bits(saved_registers(), 0x6);
}

static int has_avx512_vnni(void) {
    return has_bits(ask(7, 0, EBX), 1u << 16 | 1u << 30 | 1u << 31) &&
           has_bits(ask(7, 0, ECX), 1u << 11) && has_bits(saved_registers(), 0xe6);
}

#elif defined(MDRNN_ARM) && defined(__APPLE__)
static int has_dot_product(void) { return 1; } /* as every Mac with such a processor has */

#elif defined(MDRNN_ARM)
#include <sys/auxv.h>

static int has_dot_product(void) { return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0; }
#endif

int usable_arithmetics(const Arithmetic **found) {
    int count = 0;
#ifdef MDRNN_X86
    if (has_avx2()) {
        if (has_avx512_vnni()) found[count++] = &avx512_arithmetic;
#ifdef MDRNN_AVX_VNNI
        if (ask(7, 0, EAX) >= 1 && has_bits(ask(7, 1, EAX), 1u << 4))
            found[count++] = &avx_vnni_arithmetic;
#endif
        found[count++] = &avx2_arithmetic;
    }
#elif defined(MDRNN_ARM)
    if (has_dot_product()) found[count++] = &arm_arithmetic;
#endif
    found[count++] = &portable_arithmetic;
    return count;
}
