/* The op softmax. */
#include "common.h"

typedef struct softmax_plan {
    const kernel_table *kernels;
    size_t rows, columns;
} softmax_plan;

static cgr_status infer(const cgr_node *node, cgr_error *error)
{
    return check_last_axis(node->inputs[0], error);
}

static cgr_status prepare(cgr_setup *setup)
{
    const cgr_shape *x = setup->node->inputs[0];
    softmax_plan plan = {choose_kernels(setup->reference), cgr_shape_span(x, 0, x->rank - 1),
                         cgr_shape_last(x)};
    return keep_plan(setup, &plan, sizeof plan);
}

static cgr_status run(const cgr_step *step)
{
    const softmax_plan *plan = step->plan;
    plan->kernels->softmax(step->outputs[0], step->inputs[0], plan->rows, plan->columns);
    return CGR_OK;
}

const cgr_op softmax_op = CGR_OP(
    "softmax", .help = "Probabilities from logits, over the last axis", .inputs = CGR_NAMES("x"),
    .flags = CGR_OP_FLOAT | CGR_OP_IN_PLACE, .infer = infer, .prepare = prepare, .run = run,
    .examples = CGR_NAMES("{\"inputs\": [[3, 5]]}", "{\"inputs\": [[2, 2, 19]]}"));
