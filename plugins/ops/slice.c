/* The op slice, and its gradient. */
#include "copy.h"

#include <math.h>

typedef struct range {
    size_t axis, start, count;
    int64_t step;
} range;

/* Of checked attributes. A step that is never taken may be any whole number, however large. */
static range range_of(const cgr_node *node)
{
    const double *attributes = node->attributes;
    bool steps = attributes[2] > 1 && attributes[3] != 0;
    return (range){(size_t)attributes[0], (size_t)attributes[1], (size_t)attributes[2],
                   steps ? (int64_t)attributes[3] : 1};
}

static cgr_status slice_shape(const cgr_node *node, cgr_shape *result, cgr_error *error)
{
    const cgr_shape *x = node->inputs[0];
    const double *attributes = node->attributes;
    if (check_axis(attributes[0], x, error) || check_size(attributes[1], "the start", error) ||
        check_size(attributes[2], "the count", error))
        return error->status;
    size_t axis = (size_t)attributes[0];
    double start = attributes[1], count = attributes[2], step = attributes[3];
    if (!isfinite(step) || step != trunc(step))
        return REFUSE(error, "the step must be a whole number");
    double last = start + (count - 1) * (step == 0 ? 1 : step);
    if (count > 0 && (last < 0 || fmax(start, last) >= (double)x->dims[axis]))
        return REFUSE(error, "elements %.0f to %.0f are not all within axis %zu of %s", start, last,
                      axis, cgr_shape_label(x).text);
    *result = *x;
    result->dims[axis] = (size_t)count;
    return CGR_OK;
}

static cgr_status infer(const cgr_node *node, cgr_error *error)
{
    return slice_shape(node, node->outputs, error);
}

static cgr_status prepare(cgr_setup *setup)
{
    range part = range_of(setup->node);
    walk_axis axes[CGR_MAX_RANK];
    dense_axes(setup->node->inputs[0], axes);
    size_t stride = axes[part.axis].strides[0];
    axes[part.axis] = (walk_axis){part.count, {stride * (size_t)part.step}};
    return prepare_copy(setup, axes, part.start * stride);
}

static cgr_status gradient(cgr_call *call, const cgr_backward *backward)
{
    give_gradient(call, backward, 0,
                  cgr_emit(call, "slice_gradient",
                           CGR_INPUTS(cgr_cast(call, backward->inputs[0], CGR_FLOAT32),
                                      output_gradient(call, backward)),
                           own_attributes(backward)));
    return CGR_OK;
}

static const char *const attribute_names[] = {"axis", "start", "count", "step", NULL};

const cgr_op slice_op =
    CGR_OP("slice", .help = "Evenly spaced elements of an axis", .inputs = CGR_NAMES("x"),
           .attributes = attribute_names, .infer = infer, .prepare = prepare, .run = run_copy,
           .gradient = gradient,
           .examples = CGR_NAMES(USE("[3, 7]", "1, 2, 4"), USE("[3, 7]", "1, 6, 1"),
                                 USE("[3, 7]", "1, 5, 3, -2"), USE("[2, 5, 3]", "1, 0, 2, 3"),
                                 USE("[4, 3]", "0, 3, 4, -1")));

static cgr_status infer_gradient(const cgr_node *node, cgr_error *error)
{
    cgr_shape y;
    return slice_shape(node, &y, error) ? error->status
                                        : check_gradient(node->inputs[1], &y, error);
}

static cgr_status run_gradient(const cgr_step *step)
{
    const cgr_shape *x = step->node->outputs;
    range part = range_of(step->node);
    size_t inner = cgr_shape_span(x, part.axis + 1, x->rank), group = x->dims[part.axis] * inner;

    /* Neighbours move together. */
    bool dense = part.step == 1 && part.count > 0;
    size_t runs = dense ? 1 : part.count, length = dense ? part.count * inner : inner;
    float *dx = memset(step->outputs[0], 0, step->count * sizeof(float));
    const float *dy = step->inputs[1];
    for (size_t first = 0; first < step->count; first += group)
        for (size_t i = 0; i < runs; i++, dy += length)
            copy_item(dx + first + (part.start + i * (size_t)part.step) * inner, dy,
                      length * sizeof(float));
    return CGR_OK;
}

const cgr_op slice_gradient_op =
    CGR_OP("slice_gradient", .help = PRIVATE "dy in the slice's place, among zeros",
           .inputs = CGR_NAMES("x", "dy"), .attributes = attribute_names, .flags = CGR_OP_FLOAT,
           .infer = infer_gradient, .run = run_gradient,
           .examples = CGR_NAMES(USE("[3, 7], [3, 4]", "1, 2, 4"),
                                 USE("[2, 5, 3], [2, 2, 3]", "1, 4, 2, -3")));
