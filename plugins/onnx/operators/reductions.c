/* Reductions and ArgMax. */
#include "../compute.h"
#include "../translator.h"

#include <math.h>

/* What a maximum or a log-sum-exp of no elements is. */
static const value *lowest(cgr_call *call, cgr_dtype dtype)
{
    static const int64_t integers_from[CGR_STRING] = {
        [CGR_INT64] = INT64_MIN, [CGR_INT32] = INT32_MIN, [CGR_INT16] = INT16_MIN};
    if (cgr_dtype_is_float(dtype))
        return value_cast(call, value_real(call, -HUGE_VAL), dtype);
    return value_integer(call, integers_from[dtype], dtype);
}

/* The op reduce has only some kinds for integers, and none for bool. */
static const value *reduce_any(cgr_call *call, const value *x, cgr_reduction kind,
                               const bool *marked)
{
    cgr_dtype dtype = x->shape.dtype;
    cgr_shape reduced = x->shape;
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
        const value *sum = compute_reduce(call, value_cast(call, x, CGR_INT64), CGR_SUM, marked);
        return value_cast(
            call,
            compute_binary(call, "divide", sum, value_integer(call, (int64_t)count, CGR_INT64)),
            dtype);
    }
    if (kind == CGR_LOG_SUM_EXP || dtype == CGR_BOOL)
        x = value_cast(call, x, CGR_FLOAT32);
    return value_cast(call, compute_reduce(call, x, kind, marked), dtype);
}

static const value *reduce(const translation *self)
{
    const value *x = self->inputs[0];
    size_t rank = x->shape.rank;
    integers axes;
    bool marked[CGR_MAX_RANK];
    if (read_integers(self, 1, "axes", &axes) || read_axes(self, axes, rank, marked))
        return NULL;
    if (!axes.count && attribute_integer(self, "noop_with_empty_axes", 0))
        return x;
    for (size_t axis = 0; !axes.count && axis < rank; axis++)
        marked[axis] = true;
    x = reduce_any(self->call, x, (cgr_reduction)self->node->translator->kind, marked);
    for (size_t axis = rank; axis-- > 0;)
        if (marked[axis] && !attribute_integer(self, "keepdims", 1))
            x = value_squeeze(self->call, x, axis);
    return x;
}

/* The last of equals is the first when the axis is turned around. */
static const value *argmax(const translation *self)
{
    cgr_call *call = self->call;
    const value *x = self->inputs[0];
    size_t axis;
    if (read_axis(self, attribute_integer(self, "axis", 0), x->shape.rank, &axis))
        return NULL;
    size_t size = x->shape.dims[axis];
    bool backward = attribute_integer(self, "select_last_index", 0) && size > 1;
    order axes = order_ending_with(x, axis);
    if (backward)
        x = compute_slice(call, x, axis, size - 1, size, -1);
    const cgr_tensor *found =
        cgr_emit(call, "argmax", CGR_INPUTS(value_arrange(call, x, axes)), CGR_NO_ATTRIBUTES);
    if (!found)
        return NULL;
    cgr_shape kept = *cgr_tensor_shape(found);
    kept.dims[kept.rank++] = 1;
    const value *result = value_ordered(call, cgr_reshape(call, found, &kept), axes);
    if (backward)
        result = compute_binary(call, "subtract", value_integer(call, (int64_t)size - 1, CGR_INT64),
                                result);
    return attribute_integer(self, "keepdims", 1) ? result : value_squeeze(call, result, axis);
}

static const value *global_average_pool(const translation *self)
{
    const value *x = self->inputs[0];
    if (x->shape.rank < 3)
        return CGR_REFUSE(self->call, "needs [batch,channels,...], but got %s",
                          cgr_shape_label(&x->shape).text);
    return compute_reduce_from(self->call, x, CGR_MEAN, 2);
}

#define REDUCTION(name, reduction)                                                        \
    TRANSLATOR(name, reduce, 1, 2, CGR_NAMES("axes", "keepdims", "noop_with_empty_axes"), \
               .kind = reduction)

const translator reduction_translators[] = {
    TRANSLATOR("ArgMax", argmax, 1, 1, CGR_NAMES("axis", "keepdims", "select_last_index")),
    TRANSLATOR("GlobalAveragePool", global_average_pool, 1, 1, NULL),
    REDUCTION("ReduceLogSumExp", CGR_LOG_SUM_EXP),
    REDUCTION("ReduceMax", CGR_MAX),
    REDUCTION("ReduceMean", CGR_MEAN),
    REDUCTION("ReduceSum", CGR_SUM),
    {0},
};
