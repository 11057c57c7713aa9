/* The gradients of the convolutions. That of x is the other convolution; that of the kernel has an
 * op, whose products are the forward ones with taps and targets exchanged. */
#include "conv.h"

#include <string.h>

enum {
    IMAGE,
    FILTERED
};

static cgr_status infer(const cgr_node *node, cgr_error *error)
{
    const double *size = node->attributes;
    size_t channels = cgr_shape_last(node->inputs[IMAGE]);
    size_t filters = cgr_shape_last(node->inputs[FILTERED]);
    window frame;
    if (window_read(node, WINDOW_CROPPED, size[0], size[1], &frame, error) ||
        conv_check_groups(node, channels, error) || conv_check_groups(node, filters, error))
        return error->status;
    *node->outputs =
        CGR_SHAPE((size_t)size[0], (size_t)size[1], channels / conv_groups(node), filters);
    cgr_shape expected = window_result(node, WINDOW_CROPPED, &frame, filters);
    return check_operand(node->inputs[FILTERED], "a result", &expected, error);
}

/* The kernel's rows that a patch can touch. */
static size_t most_rows(const conv_plan *plan)
{
    return sweep_taps(&plan->sweep) * plan->depth;
}

/* The first part adds into the output, and each other into the end of its scratch. */
static float *sums_of(const cgr_step *step, size_t part)
{
    char *end = (char *)step->scratch + (part - step->part + 1) * step->scratch_size;
    return part ? (float *)(void *)end - step->count : step->outputs[0];
}

static cgr_status join(const cgr_step *step)
{
    const conv_plan *plan = step->plan;
    float *total = step->outputs[0];
    for (size_t part = 1; part < step->parts; part++)
        plan->kernels->combine[ARITHMETIC_ADD](total, total, 1, sums_of(step, part), 1,
                                               step->count);
    return CGR_OK;
}

/* Scratch holds a patch of one group of `filtered`, packed; two offsets for each row of the kernel;
 * and the sweep's own. */
static cgr_status prepare(cgr_setup *setup)
{
    const cgr_node *node = setup->node;
    const cgr_shape *filtered = node->inputs[FILTERED];
    conv_plan plan =
        conv_plan_of(setup, cgr_shape_last(node->inputs[IMAGE]), cgr_shape_last(filtered));
    plan.sweep.tap_size = plan.depth * cgr_shape_last(filtered);
    size_t rows = smaller(PATCH_ROWS, cgr_shape_span(filtered, 0, filtered->rank - 1));
    plan.matrix_size = packed_count(
        plan.kernels, &(matrix_layout){.rows = rows + rows % 2, .columns = plan.width});
    window frame;
    if (window_read(node, WINDOW_CROPPED, node->attributes[0], node->attributes[1], &frame,
                    setup->error) ||
        sweep_plan(&plan.sweep, &frame, false, setup))
        return setup->error->status;
    setup->scratch_size = plan.matrix_size * sizeof(float) + 2 * most_rows(&plan) * sizeof(size_t) +
                          sweep_scratch_size(&plan.sweep);
    sweep_divide(&plan.sweep, setup, conv_tap_work(&plan));
    setup->scratch_size += setup->parts > 1 ? cgr_shape_bytes(node->outputs) : 0;
    setup->join = join;
    return keep_plan(setup, &plan, sizeof plan);
}

static size_t *row_tables(const cgr_step *step)
{
    const conv_plan *plan = step->plan;
    return (void *)((float *)step->scratch + plan->matrix_size);
}

/* A row for each channel of each tap, and a term for each target. */
static product exchanged(const cgr_step *step, const product *patch)
{
    const conv_plan *plan = step->plan;
    size_t *in_image = row_tables(step), *in_kernel = in_image + most_rows(plan), row = 0;
    for (size_t tap = 0; tap < patch->segments; tap++) {
        for (size_t channel = 0; channel < plan->depth; channel++, row++) {
            in_image[row] = patch->segment_offsets[tap] + channel;
            in_kernel[row] = patch->b_offsets[tap] + channel * patch->end_column;
        }
    }
    return (product){.end_row = row,
                     .end_column = plan->width,
                     .segments = patch->end_row,
                     .length = 1,
                     .row_offsets = in_image,
                     .segment_offsets = patch->row_offsets,
                     .c_offsets = in_kernel,
                     .accumulate = true};
}

static void add_patch(const cgr_step *step, const product *patch)
{
    const conv_plan *plan = step->plan;
    const kernel_table *kernels = plan->kernels;
    const float *image = step->inputs[IMAGE], *filtered = step->inputs[FILTERED];
    float *sums = sums_of(step, step->part);
    product task = exchanged(step, patch);
    if (plan->depthwise) {
        task.end_column = plan->groups;
        task.b_offsets = patch->c_offsets;
        kernels->networks->weigh(&task, image, filtered, NULL, sums);
        return;
    }
    for (size_t group = 0; group < plan->groups; group++) {
        kernels->networks->pack_rows(step->scratch, filtered + group * plan->width,
                                     patch->c_offsets, patch->end_row, plan->width);
        kernels->multiply(&task, image + group * plan->depth, step->scratch, NULL,
                          sums + group * plan->width);
    }
}

static cgr_status run(const cgr_step *step)
{
    const conv_plan *plan = step->plan;
    memset(sums_of(step, step->part), 0, step->count * sizeof(float));
    sweep_images(&plan->sweep, cgr_step_share(step, plan->sweep.images, 1),
                 row_tables(step) + 2 * most_rows(plan), add_patch, step);
    return CGR_OK;
}

const cgr_op conv_kernel_gradient_op = CGR_OP(
    "conv_kernel_gradient", .help = PRIVATE "that of a convolution's kernel",
    .inputs = CGR_NAMES("image", "filtered"),
    .attributes = CGR_NAMES("height", "width", WINDOW_NAMES, "groups"), .flags = CGR_OP_FLOAT,
    .infer = infer, .prepare = prepare, .run = run,
    .examples = CGR_NAMES(USE("[2, 4, 5, 4], [2, 2, 5, 6]", "3, 2, 2, 1, 1, 0, 0, 1, 1, 1, 2"),
                          USE("[3, 3, 5], [2, 2, 5]", "2, 2, 1, 1, 0, 0, 0, 0, 1, 1, 5")));

static const cgr_tensor *x_gradient(cgr_call *call, const cgr_backward *backward,
                                    const window *frame, const cgr_tensor *dz)
{
    double attributes[WINDOW_ATTRIBUTES];
    memcpy(attributes, backward->node->attributes, sizeof attributes);
    attributes[0] = CGR_LINEAR;

    /* The transpose must also give the pixels that lie past the last window. */
    for (size_t i = 0; i < 2; i++) {
        const window_axis *axis = &frame->axes[i];
        int64_t covered = (axis->positions - 1) * axis->stride + window_extent(axis);
        attributes[PADDING_AFTER + i] = (double)(covered - axis->before - axis->pixels);
    }
    bool transposed = conv_use(backward->node) == WINDOW_TRANSPOSED;
    return cgr_emit(call, transposed ? "conv_cropped" : "conv_transpose",
                    CGR_INPUTS(dz, backward->inputs[LAYER_KERNEL]),
                    (cgr_attributes){WINDOW_ATTRIBUTES, attributes});
}

static const cgr_tensor *kernel_gradient(cgr_call *call, const cgr_backward *backward,
                                         const window *frame, const cgr_tensor *dz)
{
    double attributes[WINDOW_ATTRIBUTES];
    memcpy(attributes, backward->node->attributes, sizeof attributes);
    attributes[0] = (double)frame->axes[0].taps;
    attributes[1] = (double)frame->axes[1].taps;
    const cgr_tensor *x = backward->inputs[LAYER_X];
    bool transposed = conv_use(backward->node) == WINDOW_TRANSPOSED;
    return cgr_emit(call, "conv_kernel_gradient",
                    transposed ? CGR_INPUTS(dz, x) : CGR_INPUTS(x, dz),
                    (cgr_attributes){WINDOW_ATTRIBUTES, attributes});
}

cgr_status conv_gradient(cgr_call *call, const cgr_backward *backward)
{
    window frame;
    if (conv_window(backward->node, &frame, call->error))
        return call->error->status;
    bool transposed = conv_use(backward->node) == WINDOW_TRANSPOSED;
    const cgr_tensor *dz =
        layer_sum_gradient(call, backward, transposed ? "conv_transpose" : "conv");
    if (backward->wanted[LAYER_KERNEL])
        backward->input_gradients[LAYER_KERNEL] = kernel_gradient(call, backward, &frame, dz);
    if (backward->wanted[LAYER_X])
        backward->input_gradients[LAYER_X] = x_gradient(call, backward, &frame, dz);
    return CGR_OK;
}
