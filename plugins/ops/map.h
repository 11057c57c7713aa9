/* What the ops that map each element alone share. */
#ifndef OPS_MAP_H
#define OPS_MAP_H

#include "common.h"

typedef struct map_plan {
    map_kernel *kernel;
    float first, second;
} map_plan;

static inline cgr_status run_map(const cgr_step *step)
{
    const map_plan *plan = step->plan;
    plan->kernel(step->outputs[0], step->inputs[0], step->count, plan->first, plan->second);
    return CGR_OK;
}

/* The gradient of a map with this slope at each element. */
static inline cgr_status chain(cgr_call *call, const cgr_backward *backward,
                               const cgr_tensor *slope)
{
    give_gradient(call, backward, 0,
                  cgr_binary(call, "multiply", output_gradient(call, backward), slope));
    return CGR_OK;
}

#define MAP_OP(name, ...)                                                           \
    CGR_OP(name, .inputs = CGR_NAMES("x"), .flags = CGR_OP_FLOAT | CGR_OP_IN_PLACE, \
           .run = run_map, __VA_ARGS__)

#endif
