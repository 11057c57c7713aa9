/* The op transpose. */
#include "copy.h"

/* Outer axes stay so while they lead. Swapping the two changes which is the major one. */
static void carry_outer_axes(const cgr_shape *x, const double *order, cgr_shape *y)
{
    if (x->outer == 2 && order[0] + order[1] == 1) {
        y->time_major = x->time_major != (order[0] == 1);
        return;
    }
    size_t batch_axis = x->outer == 2 && x->time_major;
    y->outer = x->outer > 0 && (size_t)order[0] == batch_axis;
    y->time_major = false;
}

static cgr_status infer(const cgr_node *node, cgr_error *error)
{
    const cgr_shape *x = node->inputs[0];
    if (node->attribute_count != x->rank)
        return REFUSE(error, "%s needs an order of %zu axes, but got %zu", cgr_shape_label(x).text,
                      x->rank, node->attribute_count);
    bool taken[CGR_MAX_RANK] = {false};
    for (size_t i = 0; i < x->rank; i++) {
        if (check_axis(node->attributes[i], x, error))
            return error->status;
        size_t axis = (size_t)node->attributes[i];
        if (taken[axis])
            return REFUSE(error, "the order has axis %zu twice", axis);
        taken[axis] = true;
        node->outputs->dims[i] = x->dims[axis];
    }
    carry_outer_axes(x, node->attributes, node->outputs);
    return CGR_OK;
}

static cgr_status prepare(cgr_setup *setup)
{
    const cgr_node *node = setup->node;
    walk_axis own[CGR_MAX_RANK], axes[CGR_MAX_RANK];
    dense_axes(node->inputs[0], own);
    for (size_t i = 0; i < node->attribute_count; i++)
        axes[i] = own[(size_t)node->attributes[i]];
    return prepare_copy(setup, axes, 0);
}

static cgr_status gradient(cgr_call *call, const cgr_backward *backward)
{
    const cgr_node *node = backward->node;
    double inverse[CGR_MAX_RANK];
    for (size_t i = 0; i < node->attribute_count; i++)
        inverse[(size_t)node->attributes[i]] = (double)i;
    give_gradient(call, backward, 0,
                  cgr_emit(call, "transpose", CGR_INPUTS(output_gradient(call, backward)),
                           (cgr_attributes){node->attribute_count, inverse}));
    return CGR_OK;
}

const cgr_op transpose_op =
    CGR_OP("transpose", .help = "x with its axes in the order that the attributes list",
           .inputs = CGR_NAMES("x"), .infer = infer, .prepare = prepare, .run = run_copy,
           .gradient = gradient,
           .examples = CGR_NAMES(USE("[19, 5]", "1, 0"), USE("[2, 3, 4]", "1, 0, 2"),
                                 USE("[2, 3, 4]", "2, 1, 0"), USE("[2, 4, 3, 2]", "0, 2, 3, 1"),
                                 USE(TENSOR("uint8", "2, 3", "1, 2, 3, 4, 5, 6"), "1, 0")));
