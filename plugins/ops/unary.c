/* Ops that map each element alone: negate, abs, affine, clip and activation. A lone element, which
 * is what a policy's scalar input is at batch 1, has its own `run` that calls no kernel. */
#include "common.h"

#include <math.h>
#include <string.h>

#define UNARY_OP(name, ...)                                                                     \
    CGR_OP(name, .inputs = CGR_NAMES("x"), .flags = CGR_OP_FLOAT | CGR_OP_IN_PLACE, .run = run, \
           __VA_ARGS__)

#define SIGN_BIT (UINT32_C(1) << 31)

typedef struct map_plan {
    map_kernel *kernel;
    float first, second;
} map_plan;

static cgr_status run(const cgr_step *step)
{
    const map_plan *plan = step->plan;
    plan->kernel(step->outputs[0], step->inputs[0], step->count, plan->first, plan->second);
    return CGR_OK;
}

static cgr_status prepare(cgr_setup *setup, map_plan plan, cgr_run *run_one)
{
    if (!setup->reference && cgr_shape_count(setup->node->outputs) == 1)
        setup->run = run_one;
    return keep_plan(setup, &plan, sizeof plan);
}

/* An integer passes from one step's store to the next one's load sooner than a float does. */
static cgr_status change_sign(const cgr_step *step, uint32_t clear, uint32_t flip)
{
    uint32_t bits;
    memcpy(&bits, step->inputs[0], sizeof bits);
    bits = (bits & ~clear) ^ flip;
    memcpy(step->outputs[0], &bits, sizeof bits);
    return CGR_OK;
}

static cgr_status negate_one(const cgr_step *step)
{
    return change_sign(step, 0, SIGN_BIT);
}

static cgr_status prepare_negate(cgr_setup *setup)
{
    map_plan plan = {.kernel = choose_kernels(setup->reference)->negate};
    return prepare(setup, plan, negate_one);
}

const cgr_op negate_op =
    UNARY_OP("negate", .help = "-x", .prepare = prepare_negate,
             .examples = CGR_NAMES("{\"inputs\": [[3, 7]]}", "{\"inputs\": [[1]]}"));

static cgr_status abs_one(const cgr_step *step)
{
    return change_sign(step, SIGN_BIT, 0);
}

static cgr_status prepare_abs(cgr_setup *setup)
{
    map_plan plan = {.kernel = choose_kernels(setup->reference)->absolute};
    return prepare(setup, plan, abs_one);
}

const cgr_op abs_op =
    UNARY_OP("abs", .help = "|x|", .prepare = prepare_abs,
             .examples = CGR_NAMES("{\"inputs\": [[3, 7]]}", "{\"inputs\": [[1]]}"));

static cgr_status affine_one(const cgr_step *step)
{
    const map_plan *plan = step->plan;
    *(float *)step->outputs[0] = *(const float *)step->inputs[0] * plan->first + plan->second;
    return CGR_OK;
}

static cgr_status prepare_affine(cgr_setup *setup)
{
    const double *attributes = setup->node->attributes;
    map_plan plan = {choose_kernels(setup->reference)->affine, (float)attributes[0],
                     (float)attributes[1]};
    return prepare(setup, plan, affine_one);
}

const cgr_op affine_op =
    UNARY_OP("affine", .help = "x * scale + offset", .attributes = CGR_NAMES("scale", "offset"),
             .prepare = prepare_affine,
             .examples = CGR_NAMES("{\"inputs\": [[3, 7]], \"attributes\": [1.5, -2]}",
                                   "{\"inputs\": [[1]], \"attributes\": [-3, 0.5]}"));

static cgr_status infer_clip(const cgr_node *node, cgr_error *error)
{
    double low = node->attributes[0], high = node->attributes[1];
    if (isnan(low) || isnan(high))
        return REFUSE(error, "needs numbers for bounds, but got NaN");
    return low > high ? REFUSE(error, "the lower bound is above the upper one") : CGR_OK;
}

static cgr_status clip_one(const cgr_step *step)
{
    const map_plan *plan = step->plan;
    float x = *(const float *)step->inputs[0];
    x = x < plan->first ? plan->first : x;
    *(float *)step->outputs[0] = x > plan->second ? plan->second : x;
    return CGR_OK;
}

static cgr_status prepare_clip(cgr_setup *setup)
{
    const double *attributes = setup->node->attributes;
    map_plan plan = {choose_kernels(setup->reference)->clip, (float)attributes[0],
                     (float)attributes[1]};
    return prepare(setup, plan, clip_one);
}

const cgr_op clip_op =
    UNARY_OP("clip", .help = "x, held between two bounds", .attributes = CGR_NAMES("low", "high"),
             .infer = infer_clip, .prepare = prepare_clip,
             .examples = CGR_NAMES("{\"inputs\": [[3, 7]], \"attributes\": [-0.5, 0.25]}",
                                   "{\"inputs\": [[1]], \"attributes\": [-0.5, 0.25]}"));

static cgr_status infer_activation(const cgr_node *node, cgr_error *error)
{
    return check_activation(node->attributes, error);
}

static cgr_status prepare_activation(cgr_setup *setup)
{
    const double *attributes = setup->node->attributes;
    map_plan plan = {.kernel = choose_kernels(setup->reference)->activate[(size_t)attributes[0]],
                     .first = (float)attributes[1]};
    return keep_plan(setup, &plan, sizeof plan);
}

#define KIND(kind) "{\"inputs\": [[3, 7]], \"attributes\": [" #kind ", 0.3]}"

const cgr_op activation_op =
    UNARY_OP("activation", .help = "An activation function of each element",
             .attributes = CGR_NAMES("kind", "alpha"), .infer = infer_activation,
             .prepare = prepare_activation,
             .examples = CGR_NAMES(KIND(0), KIND(1), KIND(2), KIND(3), KIND(4), KIND(5), KIND(6),
                                   KIND(7), KIND(8), KIND(9), KIND(10)));
