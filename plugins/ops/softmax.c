/* The ops softmax and log_softmax, and their gradients. */
#include "common.h"

typedef struct softmax_plan {
    row_kernel *forward;
    row_gradient_kernel *backward;
    size_t rows, columns;
} softmax_plan;

static const bool ordinary = false, logarithmic = true;

static cgr_status infer(const cgr_node *node, cgr_error *error)
{
    return check_last_axis(node->inputs[0], error);
}

static cgr_status prepare(cgr_setup *setup)
{
    const kernel_table *kernels = choose_kernels(setup->reference);
    const cgr_shape *x = setup->node->inputs[0];
    bool logs = *(const bool *)setup->node->data;
    softmax_plan plan = {logs ? kernels->log_softmax : kernels->softmax,
                         logs ? kernels->log_softmax_gradient : kernels->softmax_gradient,
                         cgr_shape_span(x, 0, x->rank - 1), cgr_shape_last(x)};
    return keep_plan(setup, &plan, sizeof plan);
}

static cgr_status run(const cgr_step *step)
{
    const softmax_plan *plan = step->plan;
    plan->forward(step->outputs[0], step->inputs[0], plan->rows, plan->columns);
    return CGR_OK;
}

static cgr_status gradient(cgr_call *call, const cgr_backward *backward)
{
    const char *op =
        *(const bool *)backward->node->data ? "log_softmax_gradient" : "softmax_gradient";
    give_gradient(call, backward, 0,
                  cgr_binary(call, op, output_gradient(call, backward), backward->outputs[0]));
    return CGR_OK;
}

#define SOFTMAX_OP(name, kind, what)                                                        \
    CGR_OP(name, .help = what " from logits, over the last axis", .inputs = CGR_NAMES("x"), \
           .flags = CGR_OP_FLOAT | CGR_OP_IN_PLACE, .data = &kind, .infer = infer,          \
           .prepare = prepare, .run = run, .gradient = gradient,                            \
           .examples = CGR_NAMES(USE("[3, 5]", ""), USE("[2, 2, 19]", "")))

const cgr_op softmax_op = SOFTMAX_OP("softmax", ordinary, "Probabilities");
const cgr_op log_softmax_op = SOFTMAX_OP("log_softmax", logarithmic, "Log-probabilities");

static cgr_status infer_gradient(const cgr_node *node, cgr_error *error)
{
    return infer(node, error) ? error->status
                              : check_gradient(node->inputs[0], node->inputs[1], error);
}

static cgr_status run_gradient(const cgr_step *step)
{
    const softmax_plan *plan = step->plan;
    plan->backward(step->outputs[0], step->inputs[0], step->inputs[1], plan->rows, plan->columns);
    return CGR_OK;
}

#define GRADIENT_OP(name, kind)                                                                    \
    CGR_OP(name "_gradient", .help = PRIVATE "dy carried back through " name,                      \
           .inputs = CGR_NAMES("dy", "y"), .flags = CGR_OP_FLOAT | CGR_OP_IN_PLACE, .data = &kind, \
           .infer = infer_gradient, .prepare = prepare, .run = run_gradient,                       \
           .examples = CGR_NAMES(USE("[3, 5], [3, 5]", "")))

const cgr_op softmax_gradient_op = GRADIENT_OP("softmax", ordinary);
const cgr_op log_softmax_gradient_op = GRADIENT_OP("log_softmax", logarithmic);
