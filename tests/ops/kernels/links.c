/* The kernel that follows links gives the very numbers of each link's own kernel. */
#include "arrays.h"

#include <fenv.h>
#include <math.h>

enum {
    LINKS = 6,
    LONGEST_CHAIN = 180 /* past the widest group and every kind of remainder */
};

static void follow_alone(const kernel_table *kernels, float *x, size_t count, chain_link link,
                         const float *other)
{
    map_kernel *maps[] = {kernels->negate, kernels->absolute, kernels->affine, kernels->clip};
    size_t bit = (size_t)__builtin_ctz(link.kind), step = !(link.kind & LINK_LONE);
    if (!(link.kind & LINK_PAIRS))
        maps[bit - ARITHMETIC_MAXIMUM - 1](x, x, count, link.first, link.second);
    else if (link.kind & LINK_SWAPPED)
        kernels->combine[bit](x, other, step, x, 1, count);
    else
        kernels->combine[bit](x, x, 1, other, step, count);
}

static void test_chain(const kernel_table *kernels, size_t count)
{
    chain_link links[LINKS + 1] = {0};
    const void *operands[LINKS] = {0};
    float *x = wild_floats(count), *expected = copy_floats(x, count);
    for (size_t i = 0; i < LINKS; i++) {
        links[i] = (chain_link){1U << random_below(10), .first = -0.7f, 1.5f};
        if (links[i].kind & LINK_PAIRS) {
            bool lone = random_below(3) == 0;
            links[i].kind |= (lone ? LINK_LONE : 0) | (random_below(2) ? LINK_SWAPPED : 0);
            links[i].operand = i;
            operands[i] = wild_floats(lone ? 1 : count);
        }
        follow_alone(kernels, expected, count, links[i], operands[i]);
    }
    kernels->follow(x, x, count, links, operands);
    expect_close(x, expected, count, 0);
    for (size_t i = 0; i < count; i++) {
        float sign = copysignf(1, x[i]), expected_sign = copysignf(1, expected[i]);
        expect_close(&sign, &expected_sign, !isnan(x[i]), 0);
    }
    release_arrays();
}

/* In a spare lane of zeros or of ones, x / x or x / (x − 1) would raise a flag. */
static void test_spare_lanes(const kernel_table *kernels, size_t count)
{
    float *x = random_floats(count, 1), *y = random_floats(count, 1);
    scalar_kernels.fill(x, 3, count);
    const chain_link links[] = {{LINK_DIVIDE, .operand = 0},
                                {LINK_MULTIPLY, .operand = 0},
                                {LINK_AFFINE, .first = 1, -1},
                                {LINK_DIVIDE | LINK_SWAPPED, .operand = 0},
                                {0}};
    feclearexcept(FE_ALL_EXCEPT);
    kernels->follow(y, x, count, links, (const void *[]){x});
    float raised = (float)fetestexcept(FE_INVALID | FE_DIVBYZERO);
    expect_close(&raised, &(float){0}, 1, 0);
    release_arrays();
}

void test_links(const kernel_table *kernels)
{
    testing("links");
    for (size_t count = 0; count <= LONGEST_CHAIN; count++) {
        for (size_t round = 0; round < 4; round++)
            test_chain(kernels, count);
        test_chain(&scalar_kernels, count);
        test_spare_lanes(kernels, count);
    }
}
