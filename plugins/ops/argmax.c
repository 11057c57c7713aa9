/* The op argmax. */
#include "common.h"
#include "number.h"

#include <math.h>

static cgr_status infer(const cgr_node *node, cgr_error *error)
{
    const cgr_shape *x = node->inputs[0];
    if (x->dtype == CGR_STRING)
        return REFUSE(error, "needs numbers, but got %s", cgr_shape_label(x).text);
    if (check_last_axis(x, error))
        return error->status;
    if (cgr_shape_last(x) == 0)
        return REFUSE(error, "the last axis of %s is empty, so it has no largest element",
                      cgr_shape_label(x).text);
    cgr_shape_remove(node->outputs, x->rank - 1);
    node->outputs->dtype = CGR_INT64;
    return CGR_OK;
}

/* -1 if the row holds a NaN. */
static inline int64_t largest_real(const void *x, cgr_dtype dtype, size_t first, size_t count)
{
    size_t best = 0;
    double peak = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        double value = real_at(x, dtype, first + i);
        if (isnan(value))
            return -1;
        best = value > peak ? i : best;
        peak = value > peak ? value : peak;
    }
    return (int64_t)best;
}

static int64_t largest_integer(const void *x, cgr_dtype dtype, size_t first, size_t count)
{
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (integer_at(x, dtype, first + i) > integer_at(x, dtype, first + best))
            best = i;
    return (int64_t)best;
}

static cgr_status run(const cgr_step *step)
{
    cgr_dtype dtype = step->node->inputs[0]->dtype;
    size_t columns = cgr_shape_last(step->node->inputs[0]);
    int64_t *y = step->outputs[0];
    for (size_t row = 0; row < step->count; row++) {
        y[row] = cgr_dtype_is_float(dtype)
                     ? largest_real(step->inputs[0], dtype, row * columns, columns)
                     : largest_integer(step->inputs[0], dtype, row * columns, columns);
        if (y[row] < 0)
            return CGR_FAIL(step->error, CGR_ERROR_RUN,
                            "row %zu holds NaN, so it has no largest element", row);
    }
    return CGR_OK;
}

const cgr_op argmax_op = CGR_OP(
    "argmax", .help = "The index of the first largest element, over the last axis",
    .inputs = CGR_NAMES("x"), .infer = infer, .run = run,
    .examples = CGR_NAMES(USE("[3, 5]", ""), USE(TENSOR("int32", "2, 2", "4, 4, -1, 7"), "")));
