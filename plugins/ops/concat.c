/* The op concat. Seen as a matrix that ends with the joining axis, each input is a band of columns
 * in the result. */
#include "common.h"

#include <string.h>

typedef struct concat_plan {
    const kernel_table *kernels;
    size_t count, rows;
    size_t stride;        /* bytes in a row of the result */
    const size_t *widths; /* bytes in a row of each input */
} concat_plan;

static bool joins(const cgr_shape *a, const cgr_shape *b, size_t axis)
{
    cgr_shape resized = *b;
    resized.dims[axis] = a->dims[axis];
    return cgr_shape_equal(a, &resized);
}

static cgr_status infer(const cgr_node *node, cgr_error *error)
{
    const cgr_shape *first = node->inputs[0];
    if (check_axis(node->attributes[0], first, error))
        return error->status;

    size_t axis = (size_t)node->attributes[0];
    cgr_shape *result = node->outputs;
    for (size_t i = 1; i < node->input_count; i++) {
        const cgr_shape *next = node->inputs[i];
        if (!next)
            return REFUSE(error, "input %zu is absent", i);
        if (!joins(first, next, axis))
            return REFUSE(error,
                          "inputs may differ only in axis %zu, but got %s and %s (input %zu)", axis,
                          cgr_shape_label(first).text, cgr_shape_label(next).text, i);
        if (next->outer == 2 && result->outer == 2 && next->time_major != result->time_major)
            return REFUSE(error, "cannot join time-major with batch-major (input %zu)", i);
        if (__builtin_add_overflow(result->dims[axis], next->dims[axis], &result->dims[axis]))
            return REFUSE(error, "the joined size of axis %zu overflows", axis);
        if (next->outer > result->outer) {
            result->outer = next->outer;
            result->time_major = next->time_major;
        }
    }
    return CGR_OK;
}

static inline void copy_band(char *to, size_t stride, const char *from, size_t width, size_t rows)
{
    for (size_t row = 0; row < rows; row++)
        memcpy(to + row * stride, from + row * width, width);
}

static cgr_status run(const cgr_step *step)
{
    const concat_plan *plan = step->plan;
    char *y = step->outputs[0];
    for (size_t i = 0; i < plan->count; y += plan->widths[i++]) {
        /* With a constant width, the copy is a move and not a call. */
        size_t width = plan->widths[i];
        if (width == 1)
            copy_band(y, plan->stride, step->inputs[i], 1, plan->rows);
        else if (width == 4)
            copy_band(y, plan->stride, step->inputs[i], 4, plan->rows);
        else if (width == 8)
            copy_band(y, plan->stride, step->inputs[i], 8, plan->rows);
        else if (width > 0)
            copy_band(y, plan->stride, step->inputs[i], width, plan->rows);
    }
    return CGR_OK;
}

static cgr_status run_columns(const cgr_step *step)
{
    const concat_plan *plan = step->plan;
    plan->kernels->interleave(step->outputs[0], plan->count, step->inputs, plan->count, plan->rows);
    return CGR_OK;
}

/* Each input has eight bytes in a row. */
static cgr_status run_wide_columns(const cgr_step *step)
{
    const concat_plan *plan = step->plan;
    const void *const *columns = step->inputs;
    size_t count = plan->count, end = plan->rows * sizeof(int64_t);
    char *y = step->outputs[0];
    for (size_t offset = 0; offset < end; offset += sizeof(int64_t))
        for (size_t i = 0; i < count; i++, y += sizeof(int64_t))
            memcpy(y, (const char *)columns[i] + offset, sizeof(int64_t));
    return CGR_OK;
}

static size_t row_bytes(const cgr_shape *shape, size_t axis)
{
    return cgr_shape_span(shape, axis, shape->rank) * cgr_dtype_size(shape->dtype);
}

static cgr_status prepare(cgr_setup *setup)
{
    const cgr_node *node = setup->node;
    size_t *widths = cgr_alloc(setup->arena, node->input_count, sizeof *widths, setup->error);
    if (!widths)
        return setup->error->status;

    size_t axis = (size_t)node->attributes[0];
    bool equal = true;
    for (size_t i = 0; i < node->input_count; i++) {
        widths[i] = row_bytes(node->inputs[i], axis);
        equal = equal && widths[i] == widths[0];
    }
    if (equal && widths[0] == sizeof(float))
        setup->run = run_columns;
    else if (equal && widths[0] == sizeof(int64_t) && !setup->reference)
        setup->run = run_wide_columns;

    concat_plan plan = {choose_kernels(setup->reference), node->input_count,
                        cgr_shape_span(node->outputs, 0, axis), row_bytes(node->outputs, axis),
                        widths};
    return keep_plan(setup, &plan, sizeof plan);
}

static cgr_status gradient(cgr_call *call, const cgr_backward *backward)
{
    const cgr_node *node = backward->node;
    const cgr_tensor *dy = output_gradient(call, backward);
    double axis = node->attributes[0], start = 0;
    for (size_t i = 0; i < node->input_count; i++) {
        double size = (double)node->inputs[i]->dims[(size_t)axis];
        if (backward->wanted[i])
            give_gradient(
                call, backward, i,
                cgr_emit(call, "slice", CGR_INPUTS(dy), CGR_ATTRIBUTES(axis, start, size)));
        start += size;
    }
    return CGR_OK;
}

const cgr_op concat_op = CGR_OP(
    "concat", .help = "Tensors of one dtype, joined along an axis", .inputs = CGR_NAMES("x"),
    .variadic = true, .attributes = CGR_NAMES("axis"), .infer = infer, .prepare = prepare,
    .run = run, .gradient = gradient,
    .examples = CGR_NAMES(USE("[2, 3], [2, 1], [2, 2]", "1"), USE("[2, 1, 3], [2, 4, 3]", "1"),
                          USE("[3, 2], [3, 2], [3, 2]", "1"),
                          USE("[5, 1], [5, 1], [5, 1], [5, 1], [5, 1]", "1")));
