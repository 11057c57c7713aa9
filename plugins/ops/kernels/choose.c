/* Which builds of vector.c this processor can run. */
#include "kernels.h"

extern const kernel_table baseline_kernels, avx2_kernels, avx512_kernels;

const kernel_table *vector_kernels(size_t index)
{
#ifdef __x86_64__
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (avx2 && __builtin_cpu_supports("avx512f") && index-- == 0)
        return &avx512_kernels;
    if (avx2 && index-- == 0)
        return &avx2_kernels;
#endif
    return index == 0 ? &baseline_kernels : NULL;
}
