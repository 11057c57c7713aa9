/* Steps on values, by ONNX's rules and in the order that their axes already have. Each takes a
 * NULL value as an earlier failure. */
#ifndef ONNX_COMPUTE_H
#define ONNX_COMPUTE_H

#include "value.h"

/* An op on each element of one value, or of several that broadcast. */
const value *compute_unary(cgr_call *call, const char *op, const value *x);
const value *compute_affine(cgr_call *call, const value *x, double scale, double offset);
const value *compute_clip(cgr_call *call, const value *x, double low, double high);
const value *compute_binary(cgr_call *call, const char *op, const value *a, const value *b);
const value *compute_where(cgr_call *call, const value *condition, const value *a, const value *b);

/* Broadcast with these sizes. */
const value *compute_expand(cgr_call *call, const value *x, const cgr_shape *sizes);

const value *compute_slice(cgr_call *call, const value *x, size_t axis, size_t start, size_t count,
                           int64_t step);
const value *compute_concat(cgr_call *call, size_t count, const value *const *parts, size_t axis);

/* Over the marked axes, or those from `first` on. They become 1. */
const value *compute_reduce(cgr_call *call, const value *x, cgr_reduction kind,
                            const bool marked[CGR_MAX_RANK]);
const value *compute_reduce_from(cgr_call *call, const value *x, cgr_reduction kind, size_t first);

/* NumPy's matmul. */
const value *compute_product(cgr_call *call, const value *a, const value *b);

#endif
