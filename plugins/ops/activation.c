/* The op activation, and its gradient. */
#include "map.h"

static cgr_status infer(const cgr_node *node, cgr_error *error)
{
    return check_activation(node->attributes, error);
}

static cgr_status prepare(cgr_setup *setup)
{
    const double *attributes = setup->node->attributes;
    map_plan plan = {.kernel = choose_kernels(setup->reference)->activate[(size_t)attributes[0]],
                     .first = (float)attributes[1]};
    return keep_plan(setup, &plan, sizeof plan);
}

static bool needs_input(const cgr_node *node)
{
    return slope_needs_input((cgr_activation)node->attributes[0], (float)node->attributes[1]);
}

/* Where the gradient does without x, the activation can work in place. */
static cgr_status gradient(cgr_call *call, const cgr_backward *backward)
{
    const cgr_tensor *x = needs_input(backward->node) ? backward->inputs[0] : cgr_none();
    give_gradient(call, backward, 0,
                  cgr_emit(call, "activation_gradient",
                           CGR_INPUTS(output_gradient(call, backward), backward->outputs[0], x),
                           own_attributes(backward)));
    return CGR_OK;
}

#define KIND(kind) USE("[3, 7]", #kind ", 0.3")

const cgr_op activation_op =
    MAP_OP("activation", .help = "An activation function of each element",
           .attributes = CGR_NAMES("kind", "alpha"), .infer = infer, .prepare = prepare,
           .gradient = gradient,
           .examples = CGR_NAMES(KIND(0), KIND(1), KIND(2), KIND(3), KIND(4), KIND(5), KIND(6),
                                 KIND(7), KIND(8), KIND(9), KIND(10), KIND(11), KIND(12), KIND(13),
                                 USE("[3, 7]", "2, -0.3"), USE("[3, 7]", "3, -0.3")));

enum {
    DY,
    Y,
    X
};

typedef struct slope_plan {
    slope_kernel *kernel;
    size_t x; /* the input that serves as x */
    float alpha;
} slope_plan;

static cgr_status infer_gradient(const cgr_node *node, cgr_error *error)
{
    const cgr_shape *const *inputs = node->inputs;
    if (infer(node, error) || check_gradient(inputs[DY], inputs[Y], error))
        return error->status;
    if (inputs[X])
        return check_gradient(inputs[DY], inputs[X], error);
    return needs_input(node) ? REFUSE(error, "this activation's gradient needs its input") : CGR_OK;
}

static cgr_status prepare_gradient(cgr_setup *setup)
{
    const cgr_node *node = setup->node;
    slope_plan plan = {choose_kernels(setup->reference)->slope[(size_t)node->attributes[0]],
                       needs_input(node) ? X : Y, (float)node->attributes[1]};
    divide_elements(setup);
    return keep_plan(setup, &plan, sizeof plan);
}

static cgr_status run_gradient(const cgr_step *step)
{
    const slope_plan *plan = step->plan;
    const float *dy = step->inputs[DY], *y = step->inputs[Y], *x = step->inputs[plan->x];
    cgr_range own = cgr_step_share(step, step->count, ELEMENT_GRAIN);
    plan->kernel((float *)step->outputs[0] + own.first, dy + own.first, y + own.first,
                 x + own.first, own.end - own.first, plan->alpha);
    return CGR_OK;
}

const cgr_op activation_gradient_op =
    CGR_OP("activation_gradient", .help = PRIVATE "dy times an activation's slope",
           .inputs = CGR_NAMES("dy", "y", "x"), .optional = 1,
           .attributes = CGR_NAMES("kind", "alpha"), .flags = CGR_OP_FLOAT | CGR_OP_IN_PLACE,
           .infer = infer_gradient, .prepare = prepare_gradient, .run = run_gradient,
           .examples = CGR_NAMES(USE("[3, 7], [3, 7]", "6"), USE("[3, 7], [3, 7], [3, 7]", "10")));
