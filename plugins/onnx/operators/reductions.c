/* Reductions and running sums. */
#include "../compute.h"
#include "../translator.h"

#include <math.h>

/* Beside the cgr_reductions: those that are made of several steps. */
enum {
    PRODUCT = -1,
    L1_NORM = -2,
    L2_NORM = -3,
    SUM_OF_SQUARES = -4,
    LOG_OF_SUM = -5
};

/* An end of the dtype's range, which is the minimum or maximum of no elements. */
static const cgr_tensor *extreme(cgr_call *call, cgr_dtype dtype, bool highest)
{
    static const int64_t ranges[CGR_STRING][2] = {[CGR_INT64] = {INT64_MIN, INT64_MAX},
                                                  [CGR_INT32] = {INT32_MIN, INT32_MAX},
                                                  [CGR_INT16] = {INT16_MIN, INT16_MAX},
                                                  [CGR_UINT8] = {0, UINT8_MAX},
                                                  [CGR_BOOL] = {false, true}};
    if (cgr_dtype_is_float(dtype))
        return cgr_cast(call, cgr_scalar(call, highest ? HUGE_VALF : -HUGE_VALF), dtype);
    return constant_integer(call, ranges[dtype][highest], dtype);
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
    if (!count && kind != CGR_SUM && kind != CGR_MEAN)
        return compute_expand(call, extreme(call, dtype, kind == CGR_MIN), &reduced);
    if (count == 1)
        return x;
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

/* One half of the axis times the other, until one element is left. */
static const cgr_tensor *multiply_along(cgr_call *call, const cgr_tensor *x, size_t axis)
{
    cgr_shape shape = *cgr_tensor_shape(x);
    size_t size = shape.dims[axis];
    shape.dims[axis] = 1;
    if (!size)
        return compute_expand(call, constant_integer(call, 1, shape.dtype), &shape);
    for (; x && size > 1; size -= size / 2) {
        size_t half = size / 2;
        const cgr_tensor *parts[2] = {compute_slice(call, x, axis, 0, half, 1)};
        parts[0] =
            compute_binary(call, "multiply", parts[0], compute_slice(call, x, axis, half, half, 1));
        if (size % 2)
            parts[1] = compute_slice(call, x, axis, size - 1, 1, 1);
        x = compute_concat(call, 1 + size % 2, parts, axis);
    }
    return x;
}

static const cgr_tensor *sum_of_squares(cgr_call *call, const cgr_tensor *x, const bool *marked)
{
    return compute_reduce(call, compute_binary(call, "multiply", x, x), CGR_SUM, marked);
}

/* The root of an integer is taken in float64, so that a whole one is exact. */
static const cgr_tensor *length(cgr_call *call, const cgr_tensor *x, const bool *marked)
{
    if (!cgr_dtype_is_integer(tensor_dtype(x)))
        return compute_unary(call, "sqrt", sum_of_squares(call, x, marked));
    const cgr_tensor *half = cgr_cast(call, cgr_scalar(call, 0.5f), CGR_FLOAT64);
    const cgr_tensor *sum = sum_of_squares(call, cgr_cast(call, x, CGR_INT64), marked);
    return cgr_cast(call, compute_binary(call, "power", cgr_cast(call, sum, CGR_FLOAT64), half),
                    tensor_dtype(x));
}

/* With no axis marked, the steps around the sum still apply. */
static const cgr_tensor *reduce_marked(cgr_call *call, const cgr_tensor *x, int kind,
                                       const bool *marked)
{
    switch (kind) {
    case PRODUCT:
        for (size_t axis = 0; x && axis < tensor_rank(x); axis++)
            x = marked[axis] ? multiply_along(call, x, axis) : x;
        return x;
    case L1_NORM:
        return compute_reduce(call, compute_unary(call, "abs", x), CGR_SUM, marked);
    case L2_NORM:
        return length(call, x, marked);
    case SUM_OF_SQUARES:
        return sum_of_squares(call, x, marked);
    case LOG_OF_SUM:
        return cgr_cast(call, cgr_unary(call, "log", compute_reduce(call, x, CGR_SUM, marked)),
                        tensor_dtype(x));
    default:
        return reduce_any(call, x, (cgr_reduction)kind, marked);
    }
}

static const cgr_tensor *reduce(const translation *self)
{
    const cgr_tensor *x = self->inputs[0];
    size_t rank = tensor_rank(x);
    integers axes;
    bool marked[CGR_MAX_RANK];
    if (read_integers(self, 1, "axes", &axes) || read_axes(self, axes, rank, marked))
        return NULL;
    bool all = !axes.count && !attribute_integer(self, "noop_with_empty_axes", 0);
    for (size_t axis = 0; all && axis < rank; axis++)
        marked[axis] = true;
    x = reduce_marked(self->call, x, self->node->translator->kind, marked);
    if (!x || attribute_integer(self, "keepdims", 1))
        return x;
    cgr_shape shape = *cgr_tensor_shape(x);
    for (size_t axis = rank; axis-- > 0;)
        if (marked[axis])
            cgr_shape_remove(&shape, axis);
    return cgr_reshape(self->call, x, &shape);
}

static const cgr_tensor *cumulative_sum(const translation *self)
{
    const cgr_tensor *x = self->inputs[0];
    integers given;
    size_t axis;
    if (read_integers(self, 1, "axis", &given))
        return NULL;
    if (given.count != 1)
        return CGR_REFUSE(self->call, "needs one \"axis\", but got %zu", given.count);
    if (read_axis(self, given.items[0], tensor_rank(x), &axis))
        return NULL;
    return cgr_emit(self->call, "cumulative_sum", CGR_INPUTS(x),
                    CGR_ATTRIBUTES((double)axis, attribute_integer(self, "exclusive", 0) != 0,
                                   attribute_integer(self, "reverse", 0) != 0));
}

static const cgr_tensor *global_pool(const translation *self)
{
    const cgr_tensor *x = self->inputs[0];
    if (tensor_rank(x) < 3)
        return CGR_REFUSE(self->call, "needs [batch,channels,...], but got %s",
                          cgr_shape_label(cgr_tensor_shape(x)).text);
    return compute_reduce_from(self->call, x, (cgr_reduction)self->node->translator->kind, 2);
}

#define REDUCTION(name, reduction)                                                            \
    TRANSLATOR(name, reduce, 1, 2,                                                            \
               TAKES(INTEGERS("axes"), INTEGER("keepdims"), INTEGER("noop_with_empty_axes")), \
               .kind = reduction)

const translator reduction_translators[] = {
    TRANSLATOR("CumSum", cumulative_sum, 2, 2, TAKES(INTEGER("exclusive"), INTEGER("reverse"))),
    TRANSLATOR("GlobalAveragePool", global_pool, 1, 1, NULL, .kind = CGR_MEAN),
    TRANSLATOR("GlobalMaxPool", global_pool, 1, 1, NULL, .kind = CGR_MAX),
    REDUCTION("ReduceL1", L1_NORM),
    REDUCTION("ReduceL2", L2_NORM),
    REDUCTION("ReduceLogSum", LOG_OF_SUM),
    REDUCTION("ReduceLogSumExp", CGR_LOG_SUM_EXP),
    REDUCTION("ReduceMax", CGR_MAX),
    REDUCTION("ReduceMean", CGR_MEAN),
    REDUCTION("ReduceMin", CGR_MIN),
    REDUCTION("ReduceProd", PRODUCT),
    REDUCTION("ReduceSum", CGR_SUM),
    REDUCTION("ReduceSumSquare", SUM_OF_SQUARES),
    {0},
};
