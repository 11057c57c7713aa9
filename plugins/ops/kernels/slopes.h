/* Vector kernels for the gradients of activations. At a kink the slope is that on its left, except
 * that a capped relu has none at its cap. */
#ifndef OPS_KERNELS_SLOPES_H
#define OPS_KERNELS_SLOPES_H

#include "functions.h"

#define SLOPE(name, expression)                                                                \
    INLINE floats name##_lanes(floats dy, floats y, floats x, float alpha)                     \
    {                                                                                          \
        (void)y, (void)x, (void)alpha;                                                         \
        return expression;                                                                     \
    }                                                                                          \
    static void name(float *dx, const float *dy, const float *y, const float *x, size_t count, \
                     float alpha)                                                              \
    {                                                                                          \
        size_t i = 0;                                                                          \
        for (; i + LANES <= count; i += LANES)                                                 \
            store(dx + i, name##_lanes(load(dy + i), load(y + i), load(x + i), alpha));        \
        size_t rest = count - i;                                                               \
        if (rest)                                                                              \
            store_part(dx + i,                                                                 \
                       name##_lanes(load_part(dy + i, rest), load_part(y + i, rest),           \
                                    load_part(x + i, rest), alpha),                            \
                       rest);                                                                  \
    }

INLINE floats swish_slope(floats x)
{
    x = clamp(x, -FLT_MAX, FLT_MAX);
    floats small = decay(-magnitude(x)), large = 1 / (small + 1);
    return pick(x < 0, small, splat(1)) * large + x * small * large * large;
}

INLINE floats gelu_slope(floats x)
{
    floats distance = bell_distance(x);
    floats below =
        normal_tail(distance) - distance * decay(distance * distance * -0.5f) * BELL_PEAK;
    return pick(x < 0, below, 1 - below);
}

INLINE floats gelu_tanh_slope(floats x)
{
    x = gelu_tanh_range(x);
    floats small = decay(-magnitude(x * (x * x * GELU_CUBIC + GELU_LINEAR))),
           large = 1 / (small + 1);
    return pick(x < 0, small, splat(1)) * large +
           x * (x * x * (3 * GELU_CUBIC) + GELU_LINEAR) * small * large * large;
}

INLINE floats mish_slope(floats x)
{
    floats grown = mish_growth(x), n = grown * (grown + 2), share = 1 / (n + 2);
    return n * share + clamp(x, -FLT_MAX, 20) * (4 * grown * (grown + 1) * share * share);
}

INLINE floats hard_swish_slope(floats x)
{
    return pick(x <= -3, splat(0), pick(x > 3, splat(1), x * (1 / 3.f) + 0.5f));
}

SLOPE(slope_linear, dy)
SLOPE(slope_relu, pick(x <= 0, splat(0), dy))
SLOPE(slope_leaky_relu, pick(x <= 0, splat(alpha), splat(1)) * dy)
SLOPE(slope_elu, pick(x <= 0, y + alpha, splat(1)) * dy)
SLOPE(slope_selu, pick(x <= 0, y + SELU_SCALE * SELU_ALPHA, splat(SELU_SCALE)) * dy)
SLOPE(slope_sigmoid, (1 - y) * y * dy)
SLOPE(slope_tanh, (1 - y * y) * dy)
SLOPE(slope_swish, swish_slope(x) * dy)
SLOPE(slope_softplus, elu(-y, -1) * dy)
SLOPE(slope_softsign, (1 - magnitude(y)) * (1 - magnitude(y)) * dy)
SLOPE(slope_gelu, gelu_slope(x) * dy)
SLOPE(slope_gelu_tanh, gelu_tanh_slope(x) * dy)
SLOPE(slope_mish, mish_slope(x) * dy)
SLOPE(slope_hard_swish, hard_swish_slope(x) * dy)
SLOPE(slope_capped_relu, pick((x <= 0) | (x >= alpha), splat(0), dy))

#endif
