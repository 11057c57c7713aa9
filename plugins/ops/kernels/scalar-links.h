/* The scalar twin of the kernel that follows links. */
#ifndef OPS_KERNELS_SCALAR_LINKS_H
#define OPS_KERNELS_SCALAR_LINKS_H

#include "scalar-elements.h"

static float follow_link(float x, const chain_link *link, const void *const *operands, size_t index)
{
    static map_kernel *const maps[] = {negate, absolute, affine, clip};
    int bit = __builtin_ctz(link->kind);
    if (!(link->kind & LINK_PAIRS)) {
        maps[bit - __builtin_ctz(LINK_NEGATE)](&x, &x, 1, link->first, link->second);
        return x;
    }
    const float *other = operands[link->operand];
    other += link->kind & LINK_LONE ? 0 : index;
    bool swapped = link->kind & LINK_SWAPPED;
    scalar_kernels.combine[bit](&x, swapped ? other : &x, 1, swapped ? &x : other, 1, 1);
    return x;
}

static void follow(float *y, const float *x, size_t count, const chain_link *links,
                   const void *const *operands)
{
    for (size_t i = 0; i < count; i++) {
        float value = x[i];
        for (const chain_link *link = links; link->kind; link++)
            value = follow_link(value, link, operands, i);
        y[i] = value;
    }
}

#endif
