/* The op group_norm, and its gradient. Its inputs and first attributes are those of a layer. */
#include "networks.h"

enum {
    KIND,
    ALPHA,
    GROUPS,
    EPSILON
};

typedef struct group_plan {
    const kernel_table *kernels;
    size_t images;
    grouping task;
} group_plan;

static cgr_status infer(const cgr_node *node, cgr_error *error)
{
    const cgr_shape *x = node->inputs[LAYER_X];
    int64_t groups;
    if (check_activation(node->attributes, error) ||
        read_whole(node->attributes[GROUPS], 1, "groups", &groups, error) ||
        check_epsilon(node->attributes[EPSILON], error))
        return error->status;
    if (x->rank < x->outer + 2)
        return REFUSE(error, "needs [places,channels] after any outer axes, but got %s",
                      cgr_shape_label(x).text);
    const cgr_shape row = CGR_SHAPE(cgr_shape_last(x));
    if (row.dims[0] % (size_t)groups != 0)
        return REFUSE(error, "cannot divide %zu channels into %zu groups", row.dims[0],
                      (size_t)groups);
    if (check_operand(node->inputs[LAYER_KERNEL], "a scale", &row, error))
        return error->status;
    return check_operand(node->inputs[LAYER_BIAS], "an offset", &row, error);
}

static grouping grouping_of(const cgr_node *node)
{
    const cgr_shape *x = node->inputs[LAYER_X];
    return (grouping){.places = x->dims[x->rank - 2],
                      .channels = cgr_shape_last(x),
                      .group_size = cgr_shape_last(x) / (size_t)node->attributes[GROUPS],
                      .epsilon = (float)node->attributes[EPSILON]};
}

static size_t count_images(const cgr_node *node)
{
    return cgr_shape_span(node->outputs, 0, node->outputs->rank - 2);
}

static cgr_status prepare(cgr_setup *setup)
{
    const cgr_node *node = setup->node;
    group_plan plan = {kernels_for_width(setup->reference, cgr_shape_last(node->outputs)),
                       count_images(node), grouping_of(node)};
    size_t count = cgr_shape_count(node->outputs);
    setup->scratch_size = count ? GROUPING_ROWS * plan.task.channels * sizeof(float) : 0;
    cgr_setup_divide(setup, plan.images, (double)count * GROUPING_ROWS * ELEMENT_WORK);
    return keep_plan(setup, &plan, sizeof plan);
}

static cgr_status run(const cgr_step *step)
{
    const group_plan *plan = step->plan;
    grouping task = plan->task;
    task.scale = step->inputs[LAYER_KERNEL];
    task.offset = step->inputs[LAYER_BIAS];
    task.scratch = step->scratch;
    cgr_activation kind = (cgr_activation)step->attributes[KIND];
    size_t size = task.places * task.channels;
    cgr_range own = cgr_step_share(step, plan->images, 1);
    for (size_t image = own.first; image < own.end; image++) {
        const float *x = (const float *)step->inputs[LAYER_X] + image * size;
        float *y = (float *)step->outputs[0] + image * size;
        plan->kernels->networks->normalize_groups(&task, x, y);
        if (kind != CGR_LINEAR)
            plan->kernels->activate[kind](y, y, size, (float)step->attributes[ALPHA], 0);
    }
    return CGR_OK;
}

/* Takes the tensor as [images, outer, inner, channels of a group], and exchanges the middle two. */
static const cgr_tensor *exchanged(cgr_call *call, const cgr_node *node, const cgr_tensor *tensor,
                                   size_t outer, size_t inner)
{
    cgr_shape split = CGR_SHAPE(count_images(node), outer, inner, grouping_of(node).group_size);
    return cgr_emit(call, "transpose", CGR_INPUTS(cgr_reshape(call, tensor, &split)),
                    CGR_ATTRIBUTES(0, 2, 1, 3));
}

/* With each group brought into one row, it is that of layer_norm. */
static const cgr_tensor *x_gradient(cgr_call *call, const cgr_node *node, const cgr_tensor *dz,
                                    const cgr_tensor *x)
{
    grouping task = grouping_of(node);
    size_t groups = (size_t)node->attributes[GROUPS];
    cgr_shape rows = CGR_SHAPE(count_images(node), groups, task.places * task.group_size);
    dz = cgr_reshape(call, exchanged(call, node, dz, task.places, groups), &rows);
    x = cgr_reshape(call, exchanged(call, node, x, task.places, groups), &rows);
    const cgr_tensor *dx = cgr_emit(call, "layer_norm_gradient", CGR_INPUTS(dz, x),
                                    CGR_ATTRIBUTES(node->attributes[EPSILON]));
    return cgr_reshape(call, exchanged(call, node, dx, groups, task.places), node->outputs);
}

static cgr_status gradient(cgr_call *call, const cgr_backward *backward)
{
    const cgr_node *node = backward->node;
    const cgr_tensor *x = backward->inputs[LAYER_X];
    const cgr_tensor *dz =
        cgr_reshape(call, layer_sum_gradient(call, backward, "group_norm"), node->outputs);
    if (backward->wanted[LAYER_KERNEL]) {
        const cgr_tensor *standard = cgr_emit(
            call, "group_norm", CGR_INPUTS(x),
            CGR_ATTRIBUTES(CGR_LINEAR, 0, node->attributes[GROUPS], node->attributes[EPSILON]));
        backward->input_gradients[LAYER_KERNEL] =
            product_bias_gradient(call, cgr_binary(call, "multiply", standard, dz));
    }
    if (!backward->wanted[LAYER_X])
        return CGR_OK;
    if (node->inputs[LAYER_KERNEL])
        dz = cgr_binary(call, "multiply", dz, backward->inputs[LAYER_KERNEL]);
    backward->input_gradients[LAYER_X] = x_gradient(call, node, dz, x);
    return CGR_OK;
}

const cgr_op group_norm_op = CGR_OP(
    "group_norm",
    .help = "activation(x standardised in groups of channels * scale + offset), channels last",
    .inputs = CGR_NAMES("x", "scale", "offset"), .optional = 2,
    .attributes = CGR_NAMES("kind", "alpha", "groups", "epsilon"), .flags = CGR_OP_FLOAT,
    .infer = infer, .prepare = prepare, .run = run, .gradient = gradient,
    .examples =
        CGR_NAMES(USE("[5, 3]", "0, 0, 3, 1e-5"), USE("[2, 3, 18], [18], [18]", "11, 0, 3, 0.1"),
                  USE("[2, 2, 2, 4], null, [4]", "6, 0, 1, 1e-5")));
