/* The op layer_norm, and its gradient. */
#include "common.h"

enum {
    X,
    SCALE,
    OFFSET
};

typedef struct norm_plan {
    const kernel_table *kernels;
    size_t rows, columns;
    float epsilon;
    bool rms;
} norm_plan;

static cgr_status check_row(const cgr_shape *row, const cgr_shape *x, const char *name,
                            cgr_error *error)
{
    if (!row || (row->rank == 1 && row->dims[0] == cgr_shape_last(x)))
        return CGR_OK;
    return REFUSE(error, "%s needs %s of shape [%zu], but got %s", cgr_shape_label(x).text, name,
                  cgr_shape_last(x), cgr_shape_label(row).text);
}

static cgr_status check_norm(const cgr_shape *x, const cgr_shape *scale, const double *attributes,
                             cgr_error *error)
{
    if (check_choice(attributes[1], 2, "rms", error) || check_epsilon(attributes[0], error))
        return error->status;
    return check_last_axis(x, error) ? error->status : check_row(scale, x, "a scale", error);
}

static cgr_status infer(const cgr_node *node, cgr_error *error)
{
    const cgr_shape *const *inputs = node->inputs;
    if (check_norm(inputs[X], inputs[SCALE], node->attributes, error))
        return error->status;
    return check_row(inputs[OFFSET], inputs[X], "an offset", error);
}

static cgr_status prepare(cgr_setup *setup)
{
    const cgr_shape *y = setup->node->outputs;
    norm_plan plan = {choose_kernels(setup->reference), cgr_shape_span(y, 0, y->rank - 1),
                      cgr_shape_last(y), (float)setup->node->attributes[0],
                      setup->node->attributes[1] != 0};
    return keep_plan(setup, &plan, sizeof plan);
}

static cgr_status run(const cgr_step *step)
{
    const norm_plan *plan = step->plan;
    plan->kernels->normalize(step->outputs[0], step->inputs[X], step->inputs[SCALE],
                             step->inputs[OFFSET], plan->rows, plan->columns, plan->epsilon,
                             plan->rms);
    return CGR_OK;
}

/* That of x comes last, so that it can take the place of dy. */
static cgr_status gradient(cgr_call *call, const cgr_backward *backward)
{
    const cgr_tensor *dy = output_gradient(call, backward), *x = backward->inputs[X];
    if (backward->wanted[OFFSET])
        give_gradient(call, backward, OFFSET, dy);
    if (backward->wanted[SCALE]) {
        const cgr_tensor *standard =
            cgr_emit(call, "layer_norm", CGR_INPUTS(x), own_attributes(backward));
        give_gradient(call, backward, SCALE, cgr_binary(call, "multiply", standard, dy));
    }
    const cgr_tensor *scale = backward->node->inputs[SCALE] ? backward->inputs[SCALE] : cgr_none();
    if (backward->wanted[X])
        give_gradient(call, backward, X,
                      cgr_emit(call, "layer_norm_gradient", CGR_INPUTS(dy, x, scale),
                               own_attributes(backward)));
    return CGR_OK;
}

const cgr_op layer_norm_op = CGR_OP(
    "layer_norm", .help = "x standardised over the last axis, times scale, plus offset",
    .inputs = CGR_NAMES("x", "scale", "offset"), .optional = 2,
    .attributes = CGR_NAMES("epsilon", "rms"), .flags = CGR_OP_FLOAT | CGR_OP_IN_PLACE,
    .infer = infer, .prepare = prepare, .run = run, .gradient = gradient,
    .examples = CGR_NAMES(USE("[3, 5]", "1e-5"), USE("[2, 2, 19], [19], [19]", "0.1"),
                          USE("[2, 6], null, [6]", "1e-5"), USE("[9, 19], [19]", "1e-5, 1")));

static cgr_status infer_gradient(const cgr_node *node, cgr_error *error)
{
    const cgr_shape *dy = node->inputs[0], *x = node->inputs[1], *scale = node->inputs[2];
    return check_norm(x, scale, node->attributes, error) ? error->status
                                                         : check_gradient(dy, x, error);
}

static cgr_status run_gradient(const cgr_step *step)
{
    const norm_plan *plan = step->plan;
    plan->kernels->normalize_gradient(step->outputs[0], step->inputs[0], step->inputs[1],
                                      step->inputs[2], plan->rows, plan->columns, plan->epsilon,
                                      plan->rms);
    return CGR_OK;
}

const cgr_op layer_norm_gradient_op = CGR_OP(
    "layer_norm_gradient", .help = PRIVATE "dy carried back through layer_norm",
    .inputs = CGR_NAMES("dy", "x", "scale"), .optional = 1,
    .attributes = CGR_NAMES("epsilon", "rms"), .flags = CGR_OP_FLOAT | CGR_OP_IN_PLACE,
    .infer = infer_gradient, .prepare = prepare, .run = run_gradient,
    .examples = CGR_NAMES(USE("[3, 5], [3, 5]", "1e-5"), USE("[2, 19], [2, 19], [19]", "0.1"),
                          USE("[2, 5], [2, 5]", "0.1, 1")));
