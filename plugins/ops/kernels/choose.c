/* Which builds of vector.c this processor can run. */
#include "quantized.h"

extern const kernel_table baseline_kernels, avx2_kernels, avx512_kernels;
extern const quantized_table baseline_quantized, avx2_quantized, avx512_quantized;

/* Every processor with AVX2 has F16C, which not every compiler can ask for. */
const kernel_table *vector_kernels(size_t index)
{
#ifdef __x86_64__
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        index-- == 0)
        return &avx512_kernels;
    if (avx2 && index-- == 0)
        return &avx2_kernels;
#endif
    return index == 0 ? &baseline_kernels : NULL;
}

const quantized_table *quantized_kernels(const kernel_table *kernels)
{
#ifdef __x86_64__
    if (kernels == &avx512_kernels)
        return &avx512_quantized;
    if (kernels == &avx2_kernels)
        return &avx2_quantized;
#endif
    return kernels == &baseline_kernels ? &baseline_quantized : &scalar_quantized;
}
