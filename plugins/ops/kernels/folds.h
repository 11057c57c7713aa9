/* Vector kernels that reduce, along rows or down columns. */
#ifndef OPS_KERNELS_FOLDS_H
#define OPS_KERNELS_FOLDS_H

#include "functions.h"

/* The sums are of terms measured from a centre. */
typedef enum fold {
    FOLD_MAX,
    FOLD_MIN,
    FOLD_PEAK,    /* for fold_lanes: a quicker maximum, which may miss a NaN */
    FOLD_SUM,     /* x − centre */
    FOLD_SQUARES, /* (x − centre)² */
    FOLD_WEIGHTS  /* e^(x − centre), where no x is above the centre */
} fold;

/* A sum of more vectors than this is taken in blocks, whose totals add up as doubles. */
enum {
    FOLD_BLOCK = 32
};

INLINE floats fold_start(fold kind)
{
    if (kind == FOLD_MAX)
        return splat(-INFINITY);
    return splat(kind == FOLD_MIN ? INFINITY : 0);
}

/* `offset` is x − centre. */
INLINE floats fold_term(fold kind, floats offset)
{
    if (kind == FOLD_WEIGHTS)
        return decay(offset);
    return kind == FOLD_SQUARES ? offset * offset : offset;
}

/* The offset whose term changes nothing. */
INLINE floats fold_spare(fold kind)
{
    return kind == FOLD_WEIGHTS ? splat(-INFINITY) : fold_start(kind);
}

INLINE floats fold_pair(fold kind, floats a, floats b)
{
    if (kind == FOLD_PEAK)
        return at_least(a, b);
    if (kind == FOLD_MAX)
        return maximum(a, b);
    return kind == FOLD_MIN ? minimum(a, b) : a + b;
}

/* The result is in every lane. */
INLINE floats fold_lanes(fold kind, floats x)
{
#if LANES > 8
    x = fold_pair(kind, x, TRADE(x, 8));
#endif
#if LANES > 4
    x = fold_pair(kind, x, TRADE(x, 4));
#endif
    x = fold_pair(kind, x, TRADE(x, 2));
    return fold_pair(kind, x, TRADE(x, 1));
}

/* `length` vectors, `stride` floats apart, of which the first `lanes` lanes exist. */
typedef struct strip {
    const float *x;
    size_t length, stride, lanes;
} strip;

INLINE floats fold_block(fold kind, strip in, size_t first, size_t end, floats centre)
{
    floats even = fold_start(kind), odd = even;
    const float *x = in.x + first * in.stride;
    size_t i = 0, count = end - first;
    for (; in.lanes >= LANES && i + 2 <= count; i += 2) {
        even = fold_pair(kind, even, fold_term(kind, load(x + i * in.stride) - centre));
        odd = fold_pair(kind, odd, fold_term(kind, load(x + (i + 1) * in.stride) - centre));
    }
    even = fold_pair(kind, even, odd);
    for (; i < count; i++)
        even =
            fold_pair(kind, even, fold_term(kind, load_part(x + i * in.stride, in.lanes) - centre));
    return even;
}

INLINE floats fold_strip(fold kind, strip in, floats centre)
{
    if (kind == FOLD_MAX || kind == FOLD_MIN || in.length <= FOLD_BLOCK)
        return fold_block(kind, in, 0, in.length, centre);
    typedef VECTOR_OF(double, LANES) doubles;
    doubles total = {0};
    for (size_t i = 0; i < in.length; i += FOLD_BLOCK)
        total += __builtin_convertvector(
            fold_block(kind, in, i, smaller(i + FOLD_BLOCK, in.length), centre), doubles);
    return __builtin_convertvector(total, floats);
}

/* The result is in every lane. */
INLINE floats fold_row(fold kind, const float *x, size_t count, floats centre)
{
    size_t rest = count % LANES;
    floats result = fold_start(kind);
    if (rest) {
        floats offset = load_part(x + count - rest, rest) - centre;
        result = fold_term(kind, pick(first_lanes(rest), offset, fold_spare(kind)));
    }
    if (count >= LANES)
        result = fold_pair(kind, result,
                           fold_strip(kind, (strip){x, count / LANES, LANES, LANES}, centre));
    return fold_lanes(kind, result);
}

/* A strip of stride 1 is a row. */
INLINE floats fold_any(fold kind, strip in, floats centre)
{
    return in.stride == 1 ? fold_row(kind, in.x, in.length, centre) : fold_strip(kind, in, centre);
}

INLINE floats log_sum_exp(strip in)
{
    floats peak = fold_any(FOLD_MAX, in, splat(0));
    return pick(magnitude(peak) < INFINITY, peak + logarithm(fold_any(FOLD_WEIGHTS, in, peak)),
                peak);
}

#define REDUCE(name, expression)                                                           \
    INLINE floats name##_strip(strip in)                                                   \
    {                                                                                      \
        return expression;                                                                 \
    }                                                                                      \
    static void name(float *y, const float *x, size_t groups, size_t length, size_t width) \
    {                                                                                      \
        for (size_t group = 0; width == 1 && group < groups; group++)                      \
            y[group] = name##_strip((strip){x + group * length, length, 1, 1})[0];         \
        for (size_t group = 0; width > 1 && group < groups; group++) {                     \
            for (size_t i = 0; i < width; i += LANES) {                                    \
                strip in = {x + group * length * width + i, length, width, width - i};     \
                store_part(y + group * width + i, name##_strip(in), in.lanes);             \
            }                                                                              \
        }                                                                                  \
    }

REDUCE(reduce_sum, fold_any(FOLD_SUM, in, splat(0)))
REDUCE(reduce_mean, fold_any(FOLD_SUM, in, splat(0)) / (float)in.length)
REDUCE(reduce_max, fold_any(FOLD_MAX, in, splat(0)))
REDUCE(reduce_min, fold_any(FOLD_MIN, in, splat(0)))
REDUCE(reduce_log_sum_exp, log_sum_exp(in))

#endif
