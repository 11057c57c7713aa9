/* The op expand. */
#include "copy.h"

static cgr_status infer(const cgr_node *node, cgr_error *error)
{
    const cgr_shape *x = node->inputs[0];
    if (node->attribute_count != x->rank)
        return REFUSE(error, "%s needs %zu sizes, but got %zu", cgr_shape_label(x).text, x->rank,
                      node->attribute_count);
    for (size_t axis = 0; axis < x->rank; axis++) {
        if (check_size(node->attributes[axis], "a size", error))
            return error->status;
        size_t size = (size_t)node->attributes[axis];
        if (x->dims[axis] != 1 && x->dims[axis] != size)
            return REFUSE(error, "axis %zu of %s is not of size 1, so it cannot become %zu", axis,
                          cgr_shape_label(x).text, size);
        node->outputs->dims[axis] = size;
    }
    return CGR_OK;
}

static cgr_status prepare(cgr_setup *setup)
{
    const cgr_shape *y = setup->node->outputs;
    walk_axis axes[CGR_MAX_RANK];
    dense_axes(setup->node->inputs[0], axes);
    for (size_t axis = 0; axis < y->rank; axis++)
        if (axes[axis].size == 1)
            axes[axis] = (walk_axis){.size = y->dims[axis]};
    return prepare_copy(setup, axes, 0);
}

static cgr_status gradient(cgr_call *call, const cgr_backward *backward)
{
    give_gradient(call, backward, 0, output_gradient(call, backward));
    return CGR_OK;
}

const cgr_op expand_op = CGR_OP(
    "expand", .help = "x repeated along its axes of size 1, to the sizes that the attributes list",
    .inputs = CGR_NAMES("x"), .infer = infer, .prepare = prepare, .run = run_copy,
    .gradient = gradient,
    .examples =
        CGR_NAMES(USE("[1, 5]", "3, 5"), USE("[3, 1]", "3, 19"), USE("[1, 3, 1]", "2, 3, 4"),
                  USE(TENSOR("int64", "2, 1", "7, -1"), "2, 3")));
