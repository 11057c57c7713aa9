/* Vector kernels that pass over arrays element by element. */
#ifndef OPS_KERNELS_ELEMENTS_H
#define OPS_KERNELS_ELEMENTS_H

#include "functions.h"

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
MAP(map_gelu_tanh, gelu_tanh(x))
MAP(map_mish, mish(x))
MAP(map_hard_swish, hard_swish(x))
MAP(map_capped_relu, clamp(x, 0, first))
MAP(map_exp, growth(x))
MAP(map_log, logarithm(x))
MAP(map_sqrt, square_root(x))
MAP(map_erf, error_function(x))
MAP(map_sign, sign(x))
MAP(map_floor, round_down(x))
MAP(map_round, round_to_even(x))

INLINE floats load_operand(const float *from, size_t step, size_t index, size_t count)
{
    return step ? load_part(from + index, count) : splat(*from);
}

/* The spare lanes of b hold `spare`, and those of a hold zero. */
#define COMBINE(name, spare, expression)                                                     \
    INLINE floats name##_lanes(floats a, floats b)                                           \
    {                                                                                        \
        return expression;                                                                   \
    }                                                                                        \
    static void name(float *y, const float *a, size_t a_step, const float *b, size_t b_step, \
                     size_t count)                                                           \
    {                                                                                        \
        size_t i = 0;                                                                        \
        for (; a_step && b_step && i + LANES <= count; i += LANES)                           \
            store(y + i, name##_lanes(load(a + i), load(b + i)));                            \
        for (; a_step && i + LANES <= count; i += LANES)                                     \
            store(y + i, name##_lanes(load(a + i), splat(*b)));                              \
        for (; i < count; i += LANES) {                                                      \
            floats left = load_operand(a, a_step, i, count - i);                             \
            floats right = (spare) && b_step ? load_padded(b + i, count - i, spare)          \
                                             : load_operand(b, b_step, i, count - i);        \
            store_part(y + i, name##_lanes(left, right), count - i);                         \
        }                                                                                    \
    }

COMBINE(combine_add, 0, a + b)
COMBINE(combine_subtract, 0, a - b)
COMBINE(combine_multiply, 0, (a) * (b))
COMBINE(combine_divide, 1, a / b)
COMBINE(combine_minimum, 0, minimum(a, b))
COMBINE(combine_maximum, 0, maximum(a, b))
COMBINE(combine_lead, 0, pick(a < b, splat(0), pick(a == b, splat(0.5f), splat(1))))

/* Squares are common, and so their gradients' first powers. */
static void combine_power(float *y, const float *a, size_t a_step, const float *b, size_t b_step,
                          size_t count)
{
    if (!b_step && *b == 2)
        combine_multiply(y, a, a_step, a, a_step, count);
    else if (!b_step && *b == 1)
        combine_multiply(y, a, a_step, b, 0, count);
    else
        scalar_kernels.combine[ARITHMETIC_POWER](y, a, a_step, b, b_step, count);
}

static void combine_remainder(float *y, const float *a, size_t a_step, const float *b,
                              size_t b_step, size_t count)
{
    scalar_kernels.combine[ARITHMETIC_REMAINDER](y, a, a_step, b, b_step, count);
}

#define COMPARE(name, operator)                                                             \
    static void name(bool *y, const float *a, size_t a_step, const float *b, size_t b_step, \
                     size_t count)                                                          \
    {                                                                                       \
        size_t i = 0;                                                                       \
        for (; i + LANES <= count; i += LANES) {                                            \
            floats left = load_operand(a, a_step, i, LANES);                                \
            store_bools(y + i, left operator load_operand(b, b_step, i, LANES));            \
        }                                                                                   \
        for (; i < count; i++)                                                              \
            y[i] = a[i * a_step] operator b[i * b_step];                                    \
    }

COMPARE(compare_equal, ==)
COMPARE(compare_less, <)

static void fill_floats(float *y, float value, size_t count)
{
    for (size_t i = 0; i < count; i += LANES)
        store_part(y + i, splat(value), count - i);
}

static void select_floats(float *y, const uint8_t *condition, const float *a, size_t a_step,
                          const float *b, size_t b_step, size_t count)
{
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        store(y + i, pick(load_bytes(condition + i) != 0, load_operand(a, a_step, i, LANES),
                          load_operand(b, b_step, i, LANES)));

    /* An index and not a branch, since a mask is hard to predict. */
    for (; i < count; i++)
        y[i] = (const float[]){b[i * b_step], a[i * a_step]}[condition[i] != 0];
}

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

#endif
