/* The vector kernel that takes numbers through a list of links, and keeps them in registers. */
#ifndef OPS_KERNELS_LINKS_H
#define OPS_KERNELS_LINKS_H

#include "functions.h"

enum {
    LINK_VECTORS = REGISTERS / 4
};

/* Elements that go through all links together: `vectors` of them, the last with `lanes` in use. */
typedef struct link_group {
    size_t first, vectors, lanes;
} link_group;

/* Spare lanes repeat a lane in use, so they raise no exception that it does not. */
INLINE floats load_member(const float *from, link_group group, size_t index)
{
    from += group.first + index * LANES;
    return index + 1 < group.vectors ? load(from) : load_padded(from, group.lanes, *from);
}

#define EACH_VECTOR(statement)                     \
    do {                                           \
        UNROLLED                                   \
        for (size_t i = 0; i < group.vectors; i++) \
            statement;                             \
    } while (0)

INLINE void follow_map(floats *x, const chain_link *link, link_group group)
{
    float first = link->first, second = link->second;
    if (link->kind & LINK_NEGATE)
        EACH_VECTOR(x[i] = -x[i]);
    else if (link->kind & LINK_ABSOLUTE)
        EACH_VECTOR(x[i] = magnitude(x[i]));
    else if (link->kind & LINK_AFFINE)
        EACH_VECTOR(x[i] = x[i] * first + second);
    else
        EACH_VECTOR(x[i] = clamp(x[i], first, second));
}

INLINE void follow_pair(floats *x, const floats *a, const floats *b, unsigned kind,
                        link_group group)
{
    if (kind & (LINK_ADD | LINK_SUBTRACT | LINK_MULTIPLY)) {
        if (kind & LINK_ADD)
            EACH_VECTOR(x[i] = a[i] + b[i]);
        else if (kind & LINK_SUBTRACT)
            EACH_VECTOR(x[i] = a[i] - b[i]);
        else
            EACH_VECTOR(x[i] = a[i] * b[i]);
    } else if (kind & LINK_MINIMUM)
        EACH_VECTOR(x[i] = minimum(a[i], b[i]));
    else if (kind & LINK_MAXIMUM)
        EACH_VECTOR(x[i] = maximum(a[i], b[i]));
    else
        EACH_VECTOR(x[i] = a[i] / b[i]);
}

/* Tests of bits and not a switch: some processors predict a jump through a table by its last target
 * alone, and a miss costs several links. */
INLINE void follow_group(float *y, const float *from, const chain_link *link,
                         const void *const *operands, link_group group)
{
    floats x[LINK_VECTORS], other[LINK_VECTORS];
    EACH_VECTOR(x[i] = load_member(from, group, i));
    for (; link->kind; link++) {
        if (!(link->kind & LINK_PAIRS)) {
            follow_map(x, link, group);
            continue;
        }
        const float *operand = operands[link->operand];
        if (link->kind & LINK_LONE)
            EACH_VECTOR(other[i] = splat(*operand));
        else
            EACH_VECTOR(other[i] = load_member(operand, group, i));
        if (link->kind & LINK_SWAPPED)
            follow_pair(x, other, x, link->kind, group);
        else
            follow_pair(x, x, other, link->kind, group);
    }
    EACH_VECTOR(
        store_part(y + group.first + i * LANES, x[i], i + 1 < group.vectors ? LANES : group.lanes));
}

/* What is left after the last whole pair of vectors. */
static void follow_rest(float *y, const float *x, size_t count, const chain_link *links,
                        const void *const *operands)
{
    size_t lanes = count % LANES, rest = count % ((size_t)2 * LANES), first = count - rest;
    if (rest > LANES)
        follow_group(y, x, links, operands, (link_group){first, 2, lanes});
    else if (lanes)
        follow_group(y, x, links, operands, (link_group){first, 1, lanes});
    else if (rest)
        follow_group(y, x, links, operands, (link_group){first, 1, LANES});
}

/* Not inlined, so that a dozen numbers do not pay for saving its registers. */
static __attribute__((noinline)) void follow_many(float *y, const float *x, size_t count,
                                                  const chain_link *links,
                                                  const void *const *operands)
{
    const size_t most = (size_t)LINK_VECTORS * LANES, two = (size_t)2 * LANES;
    size_t i = 0;
    for (; i + most <= count; i += most)
        follow_group(y, x, links, operands, (link_group){i, LINK_VECTORS, LANES});
    for (; i + two <= count; i += two)
        follow_group(y, x, links, operands, (link_group){i, 2, LANES});
    if (i < count)
        follow_rest(y, x, count, links, operands);
}

static void follow(float *y, const float *x, size_t count, const chain_link *links,
                   const void *const *operands)
{
    if (count >= (size_t)2 * LANES)
        follow_many(y, x, count, links, operands);
    else
        follow_rest(y, x, count, links, operands);
}

#endif
