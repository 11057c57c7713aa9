/* Reductions and ArgMax. */
#include "../compute.h"
#include "../translator.h"

#include <math.h>

/* What a maximum or a log-sum-exp of no elements is. */
static const cgr_tensor *lowest(cgr_call *call, cgr_dtype dtype)
{
    static const int64_t integers_from[CGR_STRING] = {
        [CGR_INT64] = INT64_MIN, [CGR_INT32] = INT32_MIN, [CGR_INT16] = INT16_MIN};
    if (cgr_dtype_is_float(dtype))
        return cgr_cast(call, cgr_scalar(call, -HUGE_VALF), dtype);
    return constant_integer(call, integers_from[dtype], dtype);
}

/* The op reduce has only some kinds for integers, and none for bool. */
static const cgr_tensor *reduce_any(cgr_call *call, const cgr_tensor *x, cgr_reduction kind,
                                    const bool *marked)
{
    cgr_dtype dtype = tensor_dtype(x);
    cgr_shape reduced = *cgr_tensor_shape(x);
    size_t count = 1;
    for (size_t axis = 0; axis < reduced.rank; axis++) {
        count *= marked[axis] ? reduced.dims[axis] : 1;
        reduced.dims[axis] = marked[axis] ? 1 : reduced.dims[axis];
    }
    if (!count && (kind == CGR_MAX || kind == CGR_LOG_SUM_EXP))
        return compute_expand(call, lowest(call, dtype), &reduced);
    if (cgr_dtype_is_float(dtype) || kind == CGR_SUM)
        return compute_reduce(call, x, kind, marked);
    if (kind == CGR_MEAN) {
        const cgr_tensor *sum = compute_reduce(call, cgr_cast(call, x, CGR_INT64), CGR_SUM, marked);
        return cgr_cast(
            call,
            compute_binary(call, "divide", sum, constant_integer(call, (int64_t)count, CGR_INT64)),
            dtype);
    }
    if (kind == CGR_LOG_SUM_EXP || dtype == CGR_BOOL)
        x = cgr_cast(call, x, CGR_FLOAT32);
    return cgr_cast(call, compute_reduce(call, x, kind, marked), dtype);
}

static const cgr_tensor *reduce(const translation *self)
{
    const cgr_tensor *x = self->inputs[0];
    size_t rank = tensor_rank(x);
    integers axes;
    bool marked[CGR_MAX_RANK];
    if (read_integers(self, 1, "axes", &axes) || read_axes(self, axes, rank, marked))
        return NULL;
    if (!axes.count && attribute_integer(self, "noop_with_empty_axes", 0))
        return x;
    for (size_t axis = 0; !axes.count && axis < rank; axis++)
        marked[axis] = true;
    x = reduce_any(self->call, x, (cgr_reduction)self->node->translator->kind, marked);
    if (!x || attribute_integer(self, "keepdims", 1))
        return x;
    cgr_shape shape = *cgr_tensor_shape(x);
    for (size_t axis = rank; axis-- > 0;)
        if (marked[axis])
            cgr_shape_remove(&shape, axis);
    return cgr_reshape(self->call, x, &shape);
}

/* The last of equals is the first when the axis is turned around. */
static const cgr_tensor *argmax(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *x = self->inputs[0];
    size_t axis;
    if (read_axis(self, attribute_integer(self, "axis", 0), tensor_rank(x), &axis))
        return NULL;
    size_t size = cgr_tensor_shape(x)->dims[axis];
    bool backward = attribute_integer(self, "select_last_index", 0) && size > 1;
    size_t last = tensor_rank(x) - 1;
    if (backward)
        x = compute_slice(call, x, axis, size - 1, size, -1);
    const cgr_tensor *result =
        compute_unary(call, "argmax", compute_move_axis(call, x, axis, last));
    if (backward)
        result = compute_binary(call, "subtract",
                                constant_integer(call, (int64_t)size - 1, CGR_INT64), result);
    return attribute_integer(self, "keepdims", 1) ? compute_unsqueeze(call, result, axis) : result;
}

static const cgr_tensor *global_average_pool(const translation *self)
{
    const cgr_tensor *x = self->inputs[0];
    if (tensor_rank(x) < 3)
        return CGR_REFUSE(self->call, "needs [batch,channels,...], but got %s",
                          cgr_shape_label(cgr_tensor_shape(x)).text);
    return compute_reduce_from(self->call, x, CGR_MEAN, 2);
}

#define REDUCTION(name, reduction)                                                            \
    TRANSLATOR(name, reduce, 1, 2,                                                            \
               TAKES(INTEGERS("axes"), INTEGER("keepdims"), INTEGER("noop_with_empty_axes")), \
               .kind = reduction)

const translator reduction_translators[] = {
    TRANSLATOR("ArgMax", argmax, 1, 1,
               TAKES(INTEGER("axis"), INTEGER("keepdims"), INTEGER("select_last_index"))),
    TRANSLATOR("GlobalAveragePool", global_average_pool, 1, 1, NULL),
    REDUCTION("ReduceLogSumExp", CGR_LOG_SUM_EXP),
    REDUCTION("ReduceMax", CGR_MAX),
    REDUCTION("ReduceMean", CGR_MEAN),
    REDUCTION("ReduceSum", CGR_SUM),
    {0},
};
