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

/* eˣ = power·(1 + excess), with a power of two. */
typedef struct exponential {
    floats power, excess;
} exponential;

/* For x ≤ 0. Where eˣ would be subnormal, the power is zero. */
INLINE exponential split_exponential(floats x)
{
    /* Adding 1.5·2²³ rounds to a whole number, and leaves it in the low bits with the bias of an
     * exponent. ln 2 comes in two parts, so that the first product is exact. */
    const float rounder = 0x1.8p23f + 127;
    x = at_least(x, splat(-88));
    floats biased = x * 1.44269504f + rounder;
    floats whole = biased - rounder;
    floats rest = x - whole * 0x1.62e4p-1f - whole * 1.42860682e-6f;
    floats series = POLYNOMIAL(rest, 1, 1 / 2.f, 1 / 6.f, 1 / 24.f, 1 / 120.f, 1 / 720.f);
    return (exponential){(floats)((words)biased << 23), rest * series};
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
    return slope == 0 ? relu(x) : pick(x < 0, x * slope, x);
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

/* A minimax fit on [0, 9], of relative error 2e-8. Beyond, it grows with x and meets the clamp. */
INLINE floats hyperbolic_tangent(floats x)
{
    floats square = at_most(x * x, splat(81));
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

/* max(x, 0) + ln(1 + u) with u = e^-|x|, by the series of ln(1 + u) = 2·atanh(u/(2 + u)). */
INLINE floats softplus(floats x)
{
    floats small = decay(-magnitude(x));
    floats ratio = small / (small + 2);
    return relu(x) +
           ratio * POLYNOMIAL(ratio * ratio, 2, 2 / 3.f, 2 / 5.f, 2 / 7.f, 2 / 9.f, 2 / 11.f);
}

INLINE floats softsign(floats x)
{
    x = clamp(x, -FLT_MAX, FLT_MAX);
    return x / (magnitude(x) + 1);
}

/* erfc(x/√2)/2 for x ≥ 0: the bell curve times a minimax fit in 1/(1 + x/4). */
INLINE floats normal_tail(floats x)
{
    floats t = 4 / (x + 4);
    return decay(x * x * -0.5f) * t *
           POLYNOMIAL(t, 0.0985369489f, 0.114663846f, 0.016076731f, 0.297198028f, -0.283186338f,
                      0.350162768f, -0.0934519818f);
}

INLINE floats gelu(floats x)
{
    floats distance = at_most(magnitude(x), splat(FLT_MAX));
    return relu(x) - distance * normal_tail(distance);
}

#endif
