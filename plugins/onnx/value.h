/* ONNX's tensors while a program is built. A value keeps its axes in whatever order the step that
 * made it left them, so a transposition costs a step only when a reader needs another order.
 *
 * Every function takes a NULL value or tensor as an earlier failure. */
#ifndef ONNX_VALUE_H
#define ONNX_VALUE_H

#include <cgraph/ops.h>

/* ONNX's axes, from the outermost in memory to the innermost. */
typedef struct order {
    uint8_t axes[CGR_MAX_RANK];
} order;

#define ORDER(...) ((order){{__VA_ARGS__}})

typedef struct value {
    cgr_shape shape; /* as ONNX sees it */
    order order;
    const cgr_tensor *stored; /* the elements in that order, under any shape */

    const struct open_step *step;    /* what gave `stored`, if it can take on more work */
    const struct value *unflattened; /* what this is a reshape of, if that took a transposition */
    size_t readers;                  /* nodes that read `stored`; 0 within one node's work */
} value;

order order_plain(void);

/* Where this axis stands. */
size_t order_position(order of, size_t axis);

/* The value's own order, but with this axis innermost. */
order order_ending_with(const value *x, size_t axis);

/* A value over a tensor whose axes are ONNX's, or are those in some order. */
const value *value_of(cgr_call *call, const cgr_tensor *tensor);
const value *value_ordered(cgr_call *call, const cgr_tensor *tensor, order axes);

/* Laid out as `x`, with these elements in place of the stored ones. */
const value *value_like(cgr_call *call, const value *x, const cgr_tensor *stored);

/* The way back to a tensor, with ONNX's axes or with those in some order. */
const cgr_tensor *value_tensor(cgr_call *call, const value *x);
const cgr_tensor *value_arrange(cgr_call *call, const value *x, order axes);

/* Whether that takes no step. */
bool value_lies_in(const value *x, order axes);

/* The result's axis i is axis i of the permutation. */
const value *value_transpose(cgr_call *call, const value *x, order permutation);
const value *value_reshape(cgr_call *call, const value *x, const cgr_shape *shape);

/* With leading axes of 1 up to this rank, or with one more at this place. */
const value *value_widen(cgr_call *call, const value *x, size_t rank);
const value *value_unsqueeze(cgr_call *call, const value *x, size_t axis);

/* Without this axis of 1. */
const value *value_squeeze(cgr_call *call, const value *x, size_t axis);

const value *value_cast(cgr_call *call, const value *x, cgr_dtype dtype);

/* Constants of rank 0. */
const value *value_real(cgr_call *call, double number);
const value *value_integer(cgr_call *call, int64_t number, cgr_dtype dtype);

/* The int64 constant 0, 1, ..., count − 1. */
const value *value_range(cgr_call *call, size_t count);

static inline bool value_is_constant(const value *x)
{
    return cgr_tensor_data(x->stored) != NULL;
}

/* The number in a float32 constant of one element; NaN for any other value. */
double value_number(const value *x);

#endif
