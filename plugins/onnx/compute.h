/* Steps for translators, on tensors that have ONNX's axes and no outer ones, and so broadcast as in
 * ONNX. Each takes a NULL tensor as an earlier failure, and may hand back one that it would not
 * change. */
#ifndef ONNX_COMPUTE_H
#define ONNX_COMPUTE_H

#include <cgraph/graph.h>
#include <cgraph/ops.h>

static inline size_t tensor_rank(const cgr_tensor *x)
{
    return cgr_tensor_shape(x)->rank;
}

static inline cgr_dtype tensor_dtype(const cgr_tensor *x)
{
    return cgr_tensor_shape(x)->dtype;
}

/* Whether cgr_evaluate would give its numbers. Asking computes nothing. */
static inline bool tensor_is_constant(const cgr_tensor *x)
{
    const cgr_value *value = cgr_value_of(x);
    return cgr_tensor_data(x) || (value && value->role == CGR_ROLE_CONSTANT);
}

/* A tensor of the file. Weights become a cgr_constant, whose numbers only cgr_evaluate shows. */
const cgr_tensor *constant_of(cgr_call *call, const char *name, const cgr_tensor *tensor);

/* Of rank 0. */
const cgr_tensor *constant_integer(cgr_call *call, int64_t number, cgr_dtype dtype);

/* In int64: these numbers, or 0, 1, ..., count − 1. */
const cgr_tensor *constant_list(cgr_call *call, size_t count, const int64_t *numbers);
const cgr_tensor *constant_range(cgr_call *call, size_t count);

/* An op on each element. Unlike cgr_unary and cgr_binary, they cast nothing. */
const cgr_tensor *compute_unary(cgr_call *call, const char *op, const cgr_tensor *x);
const cgr_tensor *compute_binary(cgr_call *call, const char *op, const cgr_tensor *a,
                                 const cgr_tensor *b);
const cgr_tensor *compute_where(cgr_call *call, const cgr_tensor *condition, const cgr_tensor *a,
                                const cgr_tensor *b);
const cgr_tensor *compute_not(cgr_call *call, const cgr_tensor *x);
const cgr_tensor *compute_affine(cgr_call *call, const cgr_tensor *x, double scale, double offset);
const cgr_tensor *compute_clip(cgr_call *call, const cgr_tensor *x, double low, double high);
const cgr_tensor *compute_activation(cgr_call *call, const cgr_tensor *x, cgr_activation kind,
                                     double alpha);

/* With leading axes of 1 up to this rank, with one more at this place, or without that one. */
const cgr_tensor *compute_widen(cgr_call *call, const cgr_tensor *x, size_t rank);
const cgr_tensor *compute_unsqueeze(cgr_call *call, const cgr_tensor *x, size_t axis);
const cgr_tensor *compute_squeeze(cgr_call *call, const cgr_tensor *x, size_t axis);

/* With the axes from this one on as one. */
const cgr_tensor *compute_flatten(cgr_call *call, const cgr_tensor *x, size_t axis);

#define ORDER(...) ((const size_t[CGR_MAX_RANK]){__VA_ARGS__})

/* The result's axis i is axis order[i] of x. */
const cgr_tensor *compute_transpose(cgr_call *call, const cgr_tensor *x, const size_t *order);

/* The other axes keep their order. */
const cgr_tensor *compute_move_axis(cgr_call *call, const cgr_tensor *x, size_t from, size_t to);

/* Broadcast with these sizes. */
const cgr_tensor *compute_expand(cgr_call *call, const cgr_tensor *x, const cgr_shape *sizes);

const cgr_tensor *compute_slice(cgr_call *call, const cgr_tensor *x, size_t axis, size_t start,
                                size_t count, int64_t step);
const cgr_tensor *compute_concat(cgr_call *call, size_t count, const cgr_tensor *const *parts,
                                 size_t axis);

typedef enum triangle {
    BELOW_DIAGONAL,
    ON_DIAGONAL,
    ABOVE_DIAGONAL
} triangle;

/* Bool [rows,columns], true in this part. The diagonal starts at column `k`, an int64 of rank 0. */
const cgr_tensor *compute_triangle(cgr_call *call, size_t rows, size_t columns, const cgr_tensor *k,
                                   triangle part);

/* Over the marked axes, or those from `first` on. They become 1. */
const cgr_tensor *compute_reduce(cgr_call *call, const cgr_tensor *x, cgr_reduction kind,
                                 const bool marked[CGR_MAX_RANK]);
const cgr_tensor *compute_reduce_from(cgr_call *call, const cgr_tensor *x, cgr_reduction kind,
                                      size_t first);

/* x·kernel + bias, where the bias may be none. A `transposed` kernel has a row for each unit. */
const cgr_tensor *compute_dense(cgr_call *call, const cgr_tensor *x, const cgr_tensor *kernel,
                                const cgr_tensor *bias, bool transposed);

/* NumPy's matmul. */
const cgr_tensor *compute_product(cgr_call *call, const cgr_tensor *a, const cgr_tensor *b);

#endif
