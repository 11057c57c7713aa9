/* The ops of the standard "ops" plugin, for any plugin to emit by name. The core knows none of
 * them. Written NAME(inputs; attributes), with "?" for an input that may be absent. An axis counts
 * from 0, outer axes included. Arithmetic is on float32; NaN stays NaN.
 *
 * Elements
 *   cast(x; dtype)                 between numbers. Float to integer truncates; to bool is "not
 *                                  zero". NaN or out of range there fails the run
 *   negate(x)  abs(x)
 *   affine(x; scale, offset)       clip(x; low, high)
 *   activation(x; kind, alpha)     kind is a cgr_activation
 *   add(a, b)  subtract(a, b)  multiply(a, b)  divide(a, b)      as cgr_shape_broadcast joins them
 *
 * Axes
 *   concat(x...; axis)             any one dtype
 *   softmax(x)                     over the last axis; -infinity gets 0, and a row of it NaN
 *   argmax(x)                      of any numbers over the last axis: int64, the first of equals;
 *                                  NaN fails the run
 *
 * Products
 *   dense(x, kernel, bias?; kind, alpha)     activation(x·kernel + bias) over the last axis */
#ifndef CGRAPH_OPS_H
#define CGRAPH_OPS_H

#include <cgraph/emit.h>

CGR_BEGIN_DECLS

/* Those that act on each element alone. */
typedef enum cgr_activation {
    CGR_LINEAR,
    CGR_RELU,
    CGR_LEAKY_RELU, /* alpha is the slope below zero */
    CGR_ELU,        /* alpha·(eˣ − 1) below zero */
    CGR_SELU,
    CGR_SIGMOID,
    CGR_TANH,
    CGR_SWISH,
    CGR_SOFTPLUS,
    CGR_SOFTSIGN,
    CGR_GELU
} cgr_activation;

/* The tensor in this dtype, with a step only if it needs one. */
static inline const cgr_tensor *cgr_cast(cgr_call *call, const cgr_tensor *tensor, cgr_dtype dtype)
{
    const cgr_shape *shape = cgr_tensor_shape(tensor);
    if (shape && shape->dtype == dtype)
        return tensor;
    return cgr_emit(call, "cast", CGR_INPUTS(tensor), CGR_ATTRIBUTES(dtype));
}

/* An op of one input and no attributes, or of two, on any numbers. */
static inline const cgr_tensor *cgr_unary(cgr_call *call, const char *op, const cgr_tensor *x)
{
    return cgr_emit(call, op, CGR_INPUTS(cgr_cast(call, x, CGR_FLOAT32)), CGR_NO_ATTRIBUTES);
}

static inline const cgr_tensor *cgr_binary(cgr_call *call, const char *op, const cgr_tensor *a,
                                           const cgr_tensor *b)
{
    return cgr_emit(call, op,
                    CGR_INPUTS(cgr_cast(call, a, CGR_FLOAT32), cgr_cast(call, b, CGR_FLOAT32)),
                    CGR_NO_ATTRIBUTES);
}

CGR_END_DECLS

#endif
