/* The ops tan, asin, acos, atan, sinh, cosh, asinh, acosh and atanh. They are rare in policies, so
 * libm serves in place of vector kernels. */
#include "map.h"

#include <math.h>

static cgr_status prepare(cgr_setup *setup)
{
    return keep_plan(setup, setup->node->data, sizeof(map_plan));
}

/* scale·x² + offset */
static const cgr_tensor *parabola(cgr_call *call, const cgr_tensor *x, double scale, double offset)
{
    return cgr_emit(call, "affine", CGR_INPUTS(cgr_binary(call, "multiply", x, x)),
                    CGR_ATTRIBUTES(scale, offset));
}

static const cgr_tensor *over(cgr_call *call, float number, const cgr_tensor *x)
{
    return cgr_binary(call, "divide", cgr_scalar(call, number), x);
}

static const cgr_tensor *over_root(cgr_call *call, float number, const cgr_tensor *x)
{
    return over(call, number, cgr_unary(call, "sqrt", x));
}

static const char *const anywhere[] = {USE("[3, 7]", ""), NULL};
static const char *const below_one[] = {
    USE(TENSOR("float32", "2, 3", "-0.7, -0.4, 0, 0.1, 0.5, 0.75"), ""), NULL};
static const char *const above_one[] = {USE(TENSOR("float32", "3", "1.5, 2, 9"), ""), NULL};

/* `slope` is an expression of `call`, and of the op's input x or its result y. */
#define LIBM_OP(name, text, uses, slope)                                                      \
    static void name##_map(float *y, const float *x, size_t count, float first, float second) \
    {                                                                                         \
        (void)first, (void)second;                                                            \
        for (size_t i = 0; i < count; i++)                                                    \
            y[i] = name##f(x[i]);                                                             \
    }                                                                                         \
    static cgr_status name##_gradient(cgr_call *call, const cgr_backward *backward)           \
    {                                                                                         \
        const cgr_tensor *x = backward->inputs[0], *y = backward->outputs[0];                 \
        (void)x, (void)y;                                                                     \
        return chain(call, backward, slope);                                                  \
    }                                                                                         \
    const cgr_op name##_op =                                                                  \
        MAP_OP(#name, .help = (text), .data = &(const map_plan){.kernel = name##_map},        \
               .prepare = prepare, .gradient = name##_gradient, .examples = (uses))

LIBM_OP(tan, "The tangent", below_one, parabola(call, y, 1, 1));
LIBM_OP(asin, "The inverse sine", below_one, over_root(call, 1, parabola(call, x, -1, 1)));
LIBM_OP(acos, "The inverse cosine", below_one, over_root(call, -1, parabola(call, x, -1, 1)));
LIBM_OP(atan, "The inverse tangent", anywhere, over(call, 1, parabola(call, x, 1, 1)));
LIBM_OP(sinh, "The hyperbolic sine", anywhere, cgr_unary(call, "cosh", x));
LIBM_OP(cosh, "The hyperbolic cosine", anywhere, cgr_unary(call, "sinh", x));
LIBM_OP(asinh, "The inverse hyperbolic sine", anywhere, over(call, 1, cgr_unary(call, "cosh", y)));
LIBM_OP(acosh, "The inverse hyperbolic cosine", above_one,
        over(call, 1, cgr_unary(call, "sinh", y)));
LIBM_OP(atanh, "The inverse hyperbolic tangent", below_one,
        over(call, 1, parabola(call, x, -1, 1)));
