/* The passes over a traced program. They know no plugin's op by name. */
#include "build/builder.h"

/* Backward, so that each step's readers are settled before it is. */
static void mark_live(const cgri_builder *builder)
{
    for (size_t i = builder->steps.count; i-- > 0;) {
        cgri_step *step = builder->steps.items[i];
        step->live |= builder->trace.reference;
        for (size_t k = 0; k < step->node.output_count; k++)
            step->live |= step->outputs[k]->needed || step->outputs[k]->kept;
        for (size_t k = 0; step->live && k < step->node.input_count; k++)
            if (step->inputs[k])
                step->inputs[k]->needed = true;
    }
}

/* What is read after the last step must be a step's own result: an input, state or a parameter
 * may change under it. So a kept reshape of one of those stays a copy. */
static bool becomes_view(const cgri_builder *builder, const cgri_step *step)
{
    if (step->op != &cgri_reshape_op || builder->trace.reference)
        return false;
    cgri_value *storage = step->inputs[0]->storage;
    cgri_value *output = step->outputs[0];
    if (output->kept && storage->origin != CGRI_RESULT)
        return false;
    output->storage = storage;
    storage->kept |= output->kept;
    return true;
}

cgr_status cgri_run_passes(cgri_builder *builder)
{
    mark_live(builder);
    cgri_steps kept = {0};
    for (size_t i = 0; i < builder->steps.count; i++) {
        cgri_step *step = builder->steps.items[i];
        if (!step->live || becomes_view(builder, step))
            continue;
        if (cgri_prepare(builder, step, &kept) || cgri_steps_add(builder, &kept, step))
            return cgri_component_blame(builder->model, step->component, builder->error);
    }
    builder->steps = kept;
    return CGR_OK;
}
