/* Vector kernels that pass over arrays element by element. */
#ifndef OPS_KERNELS_ELEMENTS_H
#define OPS_KERNELS_ELEMENTS_H

#include "functions.h"

#include <math.h>

#define MAP(name, expression)                                                              \
    static void name(float *out, const float *in, size_t count, float first, float second) \
    {                                                                                      \
        (void)first, (void)second;                                                         \
        size_t i = 0;                                                                      \
        for (; i + LANES <= count; i += LANES) {                                           \
            floats x = load(in + i);                                                       \
            store(out + i, expression);                                                    \
        }                                                                                  \
        if (i < count) {                                                                   \
            floats x = load_part(in + i, count - i);                                       \
            store_part(out + i, expression, count - i);                                    \
        }                                                                                  \
    }

MAP(map_negate, -x)
MAP(map_absolute, magnitude(x))
MAP(map_affine, (x * first) + second)
MAP(map_clip, clamp(x, first, second))
MAP(map_linear, x)
MAP(map_relu, relu(x))
MAP(map_leaky_relu, leaky_relu(x, first))
MAP(map_elu, elu(x, first))
MAP(map_selu, elu(x, SELU_ALPHA) * SELU_SCALE)
MAP(map_sigmoid, sigmoid(x))
MAP(map_tanh, hyperbolic_tangent(x))
MAP(map_swish, swish(x))
MAP(map_softplus, softplus(x))
MAP(map_softsign, softsign(x))
MAP(map_gelu, gelu(x))

INLINE floats load_operand(const float *from, size_t step, size_t index, size_t count)
{
    return step ? load_part(from + index, count) : splat(*from);
}

#define COMBINE(name, operator)                                                                \
    static void name(float *y, const float *a, size_t a_step, const float *b, size_t b_step,   \
                     size_t count)                                                             \
    {                                                                                          \
        size_t i = 0;                                                                          \
        for (; a_step && b_step && i + LANES <= count; i += LANES)                             \
            store(y + i, load(a + i) operator load(b + i));                                    \
        for (; a_step && i + LANES <= count; i += LANES)                                       \
            store(y + i, load(a + i) operator splat(*b));                                      \
        for (; i < count; i += LANES) {                                                        \
            floats left = load_operand(a, a_step, i, count - i);                               \
            store_part(y + i, left operator load_operand(b, b_step, i, count - i), count - i); \
        }                                                                                      \
    }

COMBINE(combine_add, +)
COMBINE(combine_subtract, -)
COMBINE(combine_multiply, *)
COMBINE(combine_divide, /)

static void from_uint8(float *y, const void *x, size_t count)
{
    const uint8_t *bytes = x;
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        store(y + i, __builtin_convertvector(load_bytes(bytes + i), floats));
    for (; i < count; i++)
        y[i] = bytes[i];
}

static void from_int32(float *y, const void *x, size_t count)
{
    const int32_t *values = x;
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        store(y + i, __builtin_convertvector((integers)load(values + i), floats));
    if (i < count)
        scalar_kernels.from_int32(y + i, values + i, count - i);
}

/* Of an array that fills whole vectors. */
INLINE bool fit_int32(const int64_t *values, size_t count)
{
    typedef VECTOR_OF(uint64_t, LANES / 2) longs;
    longs seen = {0};
    for (size_t i = 0; i < count; i += LANES / 2)
        seen |= (longs)load(values + i) + (UINT64_C(1) << 31);
    uint64_t any = 0;
    UNROLLED
    for (size_t lane = 0; lane < LANES / 2; lane++)
        any |= seen[lane];
    return any <= UINT32_MAX;
}

/* Few processors convert vectors of int64, but nearly all data fits int32. */
static void from_int64(float *y, const void *x, size_t count)
{
    const int64_t *values = x;
    size_t whole = count - count % LANES;
    if (!fit_int32(values, whole))
        whole = 0;
    for (size_t i = 0; i < whole; i += LANES) {
        VECTOR_OF(int64_t, LANES) wide;
        memcpy(&wide, values + i, sizeof wide);
        store(y + i, __builtin_convertvector(__builtin_convertvector(wide, integers), floats));
    }
    if (whole < count)
        scalar_kernels.from_int64(y + whole, values + whole, count - whole);
}

/* The lanes past the end hold -infinity, which softmax gives no weight. */
INLINE floats load_logits(const float *from, size_t count)
{
    if (count >= LANES)
        return load(from);
    return pick(first_lanes(count), load_part(from, count), splat(-INFINITY));
}

INLINE float largest_logit(const float *x, size_t count)
{
    floats peaks = splat(-INFINITY);
    for (size_t i = 0; i < count; i += LANES)
        peaks = at_least(peaks, load_logits(x + i, count - i));
    float peak = peaks[0];
    UNROLLED
    for (size_t lane = 1; lane < LANES; lane++)
        peak = peaks[lane] > peak ? peaks[lane] : peak;
    return peak;
}

INLINE float sum_lanes(floats x)
{
    float sum = x[0];
    UNROLLED
    for (size_t lane = 1; lane < LANES; lane++)
        sum += x[lane];
    return sum;
}

/* A NaN escapes the peak, but reaches the whole row through the total. The last vector waits in a
 * register, since a part of one is slow to load just after it is stored. */
static void softmax(float *y, const float *x, size_t rows, size_t columns)
{
    size_t last = (columns - 1) / LANES * LANES;
    for (size_t row = 0; row < rows; row++, x += columns, y += columns) {
        float peak = largest_logit(x, columns);
        floats tail = decay(load_logits(x + last, columns - last) - peak);
        floats totals = tail;
        floats lost = {0}; /* to rounding: Kahan's sum keeps long rows accurate */
        for (size_t i = 0; i < last; i += LANES) {
            floats weights = decay(load(x + i) - peak);
            store(y + i, weights);
            floats grown = totals + (weights + lost);
            lost = (weights + lost) - (grown - totals);
            totals = grown;
        }
        float total = sum_lanes(totals);
        for (size_t i = 0; i < last; i += LANES)
            store(y + i, load(y + i) / total);
        store_part(y + last, tail / total, columns - last);
    }
}

#endif
