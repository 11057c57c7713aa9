/* Functions of each lane, within about 1e-6 of the truth, absolute plus relative. NaN gives NaN,
 * and an infinity gives the limit. */
#ifndef OPS_KERNELS_FUNCTIONS_H
#define OPS_KERNELS_FUNCTIONS_H

#include "lanes.h"

#include <float.h>

/* Coefficients start with the constant term. */
#define POLYNOMIAL(x, ...) \
    polynomial(x, (const float[]){__VA_ARGS__}, sizeof((float[]){__VA_ARGS__}) / sizeof(float))

INLINE floats polynomial(floats x, const float *coefficients, size_t count)
{
    floats sum = splat(coefficients[count - 1]);
    UNROLLED
    for (size_t i = 2; i <= count; i++)
        sum = sum * x + coefficients[count - i];
    return sum;
}

INLINE floats magnitude(floats x)
{
    return (floats)((integers)x & INT32_MAX);
}

INLINE floats clamp(floats x, float low, float high)
{
    return at_most(at_least(x, splat(low)), splat(high));
}

/* Unlike at_least and at_most, these keep a NaN on either side. */
INLINE floats maximum(floats a, floats b)
{
    return pick(b <= INFINITY, at_least(a, b), b);
}

INLINE floats minimum(floats a, floats b)
{
    return pick(b <= INFINITY, at_most(a, b), b);
}

INLINE floats sign(floats x)
{
    return pick(x > 0, splat(1), pick(x < 0, splat(-1), x));
}

/* From 2²³ on every float is whole. */
INLINE floats round_to_even(floats x)
{
    floats size = magnitude(x);
    floats whole = pick(size < 0x1p23f, (size + 0x1p23f) - 0x1p23f, size);
    return (floats)((integers)whole | ((integers)x & INT32_MIN));
}

INLINE floats round_down(floats x)
{
    floats nearest = round_to_even(x);
    return pick(nearest > x, nearest - 1, nearest);
}

/* eˣ = power·(1 + excess), with a power of two. */
typedef struct exponential {
    floats power, excess;
} exponential;

/* ln 2 in two parts, so that the first one's product with an exponent is exact. */
#define LN2_HIGH 0x1.62e4p-1f
#define LN2_LOW 1.42860682e-6f

/* Adding this rounds to a whole number, and leaves it in the low bits with the bias of an exponent.
 */
#define ROUNDER (0x1.8p23f + 127)

/* eˣ/2ʷʰᵒˡᵉ − 1, where that power is the nearest. */
INLINE floats excess_over(floats x, floats whole)
{
    floats rest = x - whole * LN2_HIGH - whole * LN2_LOW;
    return rest * POLYNOMIAL(rest, 1, 1 / 2.f, 1 / 6.f, 1 / 24.f, 1 / 120.f, 1 / 720.f);
}

/* For x up to 88. Where eˣ would be subnormal, the power is zero. */
INLINE exponential split_exponential(floats x)
{
    x = at_least(x, splat(-88));
    floats biased = x * 1.44269504f + ROUNDER;
    return (exponential){(floats)((words)biased << 23), excess_over(x, biased - ROUNDER)};
}

/* eˣ for any x. The power comes in two halves, since it may be beyond a float's range. */
INLINE floats growth(floats x)
{
    x = clamp(x, -105, 89);
    floats whole = (x * 1.44269504f + ROUNDER) - ROUNDER;
    floats half = whole * 0.5f + ROUNDER;
    floats first = (floats)((words)half << 23);
    floats second = (floats)((words)(whole - (half - ROUNDER) + ROUNDER) << 23);
    return (first * excess_over(x, whole) + first) * second;
}

/* ln((1 + x)/(1 − x)), for x within ±1/3. */
INLINE floats log_of_ratio(floats x)
{
    return x * POLYNOMIAL(x * x, 2, 2 / 3.f, 2 / 5.f, 2 / 7.f, 2 / 9.f, 2 / 11.f);
}

/* As x = fraction·2ᵉˣᵖᵒⁿᵉⁿᵗ, with a fraction between √½ and √2. */
INLINE floats logarithm(floats x)
{
    const uint32_t root_of_half = 0x3f3504f3;
    integers subnormal = x < FLT_MIN;
    words bits = (words)(x * pick(subnormal, splat(0x1p23f), splat(1))) - root_of_half;
    floats exponent = __builtin_convertvector(((integers)bits >> 23) - (subnormal & 23), floats);
    floats fraction = (floats)((bits & 0x7fffff) + root_of_half);
    floats y =
        exponent * LN2_HIGH + (exponent * LN2_LOW + log_of_ratio((fraction - 1) / (fraction + 1)));
    y = pick(x < INFINITY, y, x);
    return pick(x > 0, y, pick(x == 0, splat(-INFINITY), splat(NAN)));
}

/* eˣ for x ≤ 0. */
INLINE floats decay(floats x)
{
    exponential parts = split_exponential(x);
    return parts.power * parts.excess + parts.power;
}

INLINE floats relu(floats x)
{
    return at_least(x, splat(0));
}

INLINE floats leaky_relu(floats x, float slope)
{
    return slope == 0 ? relu(x) : x * pick(x < 0, splat(slope), splat(1));
}

INLINE floats elu(floats x, float alpha)
{
    exponential parts = split_exponential(at_most(x, splat(0)));
    return pick(x < 0, (parts.power * parts.excess + (parts.power - 1)) * alpha, x);
}

INLINE floats sigmoid(floats x)
{
    floats small = decay(-magnitude(x));
    return pick(x < 0, small, splat(1)) / (small + 1);
}

/* A minimax fit on [0, 9], of relative error 2e-8. By 10 it has passed 1. */
INLINE floats hyperbolic_tangent(floats x)
{
    x = clamp(x, -10, 10);
    floats square = x * x;
    floats above =
        POLYNOMIAL(square, 1, 0.133839174f, 3.49892112e-3f, 2.06600126e-5f, 1.3418048e-8f);
    floats below =
        POLYNOMIAL(square, 1, 0.467172389f, 0.025889922f, 3.29091514e-4f, 7.80401287e-7f);
    return clamp(x * above / below, -1, 1);
}

INLINE floats swish(floats x)
{
    return at_least(x, splat(-FLT_MAX)) * sigmoid(x);
}

/* max(x, 0) + ln(1 + e^-|x|) */
INLINE floats softplus(floats x)
{
    floats small = decay(-magnitude(x));
    return relu(x) + log_of_ratio(small / (small + 2));
}

/* eˣ, up to where mish has long been x itself. */
INLINE floats mish_growth(floats x)
{
    exponential parts = split_exponential(at_most(x, splat(20)));
    return parts.power * parts.excess + parts.power;
}

/* tanh(ln(1 + eˣ)) is n/(n + 2), for n = eˣ·(eˣ + 2). */
INLINE floats mish(floats x)
{
    floats grown = mish_growth(x), n = grown * (grown + 2);
    return at_least(x, splat(-FLT_MAX)) * (n / (n + 2));
}

INLINE floats hard_swish(floats x)
{
    return at_least(x, splat(-3)) * clamp(x * (1 / 6.f) + 0.5f, 0, 1);
}

INLINE floats softsign(floats x)
{
    x = clamp(x, -FLT_MAX, FLT_MAX);
    return x / (magnitude(x) + 1);
}

/* |x|, but no more than where the bell curve has long been zero, so that its powers are finite. */
INLINE floats bell_distance(floats x)
{
    return at_most(magnitude(x), splat(20));
}

/* erfc(x/√2)/2 for x ≥ 0: the bell curve times a minimax fit in 1/(1 + x/4). */
INLINE floats normal_tail(floats x)
{
    floats t = 4 / (x + 4);
    return decay(x * x * -0.5f) * t *
           POLYNOMIAL(t, 0.0985369489f, 0.114663846f, 0.016076731f, 0.297198028f, -0.283186338f,
                      0.350162768f, -0.0934519818f);
}

/* Near zero the tail would cancel, so there it is Taylor's series. */
INLINE floats error_function(floats x)
{
    floats distance = bell_distance(x);
    floats near =
        distance * 1.12837917f *
        POLYNOMIAL(distance * distance, 1, -1 / 3.f, 1 / 10.f, -1 / 42.f, 1 / 216.f, -1 / 1320.f);
    floats far = 1 - 2 * normal_tail(distance * 1.41421356f);
    return (floats)((integers)pick(distance < 0.5f, near, far) | ((integers)x & INT32_MIN));
}

INLINE floats gelu(floats x)
{
    floats distance = bell_distance(x);
    return relu(x) - distance * normal_tail(distance);
}

/* Beyond these bounds the gate of the tanh form has long been 0 or 1. */
INLINE floats gelu_tanh_range(floats x)
{
    return clamp(x, -12, 12);
}

INLINE floats gelu_tanh(floats x)
{
    floats near = gelu_tanh_range(x);
    return at_least(x, splat(-FLT_MAX)) * sigmoid(near * (near * near * GELU_CUBIC + GELU_LINEAR));
}

#endif
