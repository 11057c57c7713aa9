/* The list of steps, and the steps that the core makes for itself. */
#include "build/builder.h"

#include <string.h>

cgr_status cgri_steps_add(cgri_builder *builder, cgri_steps *steps, cgri_step *step)
{
    size_t limit = cgr_arena_config(builder->arena)->max_steps;
    if (!step)
        return builder->error->status;
    if (steps->count == limit)
        return CGR_FAIL(builder->error, CGR_ERROR_LIMIT,
                        "the program has more steps than the limit of %zu", limit);
    cgri_step **items =
        cgr_grow(builder->arena, steps->items, steps->count, sizeof *items, builder->error);
    if (!items)
        return CGR_ERROR_MEMORY;
    items[steps->count++] = step;
    steps->items = items;
    return CGR_OK;
}

cgri_step *cgri_step_between(cgri_builder *builder, const cgr_op *op, cgri_value *input,
                             cgri_value *output, const cgr_component *component)
{
    struct single {
        cgri_step step;
        cgri_value *input, *output;
        const cgr_shape *input_shape;
        cgr_shape output_shape;
    } *made = input && output ? cgr_alloc(builder->arena, 1, sizeof *made, builder->error) : NULL;
    if (!made)
        return NULL;
    *made = (struct single){.step = {.node = {.input_count = 1,
                                              .inputs = &made->input_shape,
                                              .output_count = 1,
                                              .outputs = &made->output_shape},
                                     .op = op,
                                     .inputs = &made->input,
                                     .outputs = &made->output,
                                     .component = component,
                                     .run = op->run,
                                     .parts = 1},
                            .input = input,
                            .output = output,
                            .input_shape = cgr_tensor_shape(input->tensor),
                            .output_shape = *cgr_tensor_shape(output->tensor)};
    return &made->step;
}

static cgr_status copy(const cgr_step *step)
{
    memcpy(step->outputs[0], step->inputs[0],
           step->count * cgr_dtype_size(step->node->outputs[0].dtype));
    return CGR_OK;
}

static cgr_status reshape_gradient(cgr_call *call, const cgr_backward *backward)
{
    backward->input_gradients[0] =
        cgr_reshape(call, backward->output_gradients[0], backward->node->inputs[0]);
    return CGR_OK;
}

const cgr_op cgri_reshape_op = CGR_OP("reshape", .run = copy, .gradient = reshape_gradient);
const cgr_op cgri_copy_op = CGR_OP("copy", .run = copy);
