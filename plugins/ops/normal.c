/* The op normal. */
#include "common.h"

#include <cgraph/random.h>

static cgr_status infer(const cgr_node *node, cgr_error *error)
{
    if (check_seed(node->inputs[0], error))
        return error->status;
    *node->outputs = (cgr_shape){.dtype = CGR_FLOAT32};
    for (size_t axis = 0; axis < node->attribute_count; axis++)
        if (check_size(node->attributes[axis], "a size", error) ||
            cgr_shape_insert(node->outputs, axis, (size_t)node->attributes[axis], error))
            return error->status;
    return CGR_OK;
}

static cgr_status run(const cgr_step *step)
{
    uint64_t key = seeded_key(step, step->inputs[0]);
    float *y = step->outputs[0];
    for (size_t i = 0; i < step->count; i++)
        y[i] = (float)cgr_random_normal(key, i);
    return CGR_OK;
}

const cgr_op normal_op = CGR_OP(
    "normal", .help = "Draws of mean 0 and deviation 1, in the sizes that the attributes list",
    .inputs = CGR_NAMES("seed"), .optional = 1, .flags = CGR_OP_RANDOM, .infer = infer, .run = run,
    .examples = CGR_NAMES(USE("", "3, 7"), USE("[]", "")));
