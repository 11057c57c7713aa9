/* The memory plan. A block goes back to a pool after its value's last reader. Offsets are given at
 * the end, so a block may still grow when it is reused; nothing is ever split or searched for. */
#include "build/builder.h"
#include "value/internal.h"

#include <cgraph/structure.h>

#include <limits.h>

/* A block's class is the bit length of its size. */
enum {
    CLASSES = sizeof(unsigned long long) * CHAR_BIT + 1,
    CLASSES_ABOVE = 2
};

typedef struct planner {
    cgri_builder *builder;
    cgri_block *blocks, **end;
    cgri_block *pool[CLASSES]; /* the latest first, as it is likely in cache */
} planner;

static size_t class_of(size_t bytes)
{
    return CLASSES - 1 - (size_t)__builtin_clzll(cgri_aligned(bytes) | 1);
}

static cgr_status give_new_block(planner *plan, cgri_value *value)
{
    value->block = cgr_alloc(plan->builder->arena, 1, sizeof *value->block, plan->builder->error);
    if (!value->block)
        return CGR_ERROR_MEMORY;
    value->block->bytes = value->bytes;
    *plan->end = value->block;
    plan->end = &value->block->next;
    return CGR_OK;
}

/* A small value leaves a far larger block for a larger one. */
static cgri_block **pooled_for(planner *plan, size_t bytes)
{
    size_t own = class_of(bytes);
    for (size_t above = own; above <= own + CLASSES_ABOVE && above < CLASSES; above++)
        if (plan->pool[above])
            return &plan->pool[above];
    for (size_t below = own; below-- > 0;)
        if (plan->pool[below])
            return &plan->pool[below];
    return NULL;
}

static cgr_status give_block(planner *plan, cgri_value *value)
{
    cgri_block **pooled = pooled_for(plan, value->bytes);
    if (!pooled)
        return give_new_block(plan, value);
    value->block = *pooled;
    *pooled = value->block->next_free;
    if (value->block->bytes < value->bytes)
        value->block->bytes = value->bytes;
    return CGR_OK;
}

static bool ends_at(const planner *plan, const cgri_value *value, size_t index)
{
    return value->origin == CGRI_RESULT && !value->kept && value->last_use == index &&
           !plan->builder->trace.reference;
}

static void retire(planner *plan, cgri_value *value, size_t index)
{
    if (!value || !ends_at(plan, value->storage, index))
        return;
    cgri_block *block = value->storage->block;
    block->next_free = plan->pool[class_of(block->bytes)];
    plan->pool[class_of(block->bytes)] = block;
    value->storage->last_use = SIZE_MAX; /* the step may read it twice */
}

static bool works_in_place(const planner *plan, const cgri_step *step, size_t index)
{
    if (!(step->op->flags & CGR_OP_IN_PLACE) || !step->node.input_count || !step->inputs[0] ||
        step->outputs[0]->address)
        return false;
    const cgri_value *first = step->inputs[0]->storage;
    for (size_t k = 1; k < step->node.input_count; k++)
        if (step->inputs[k] && step->inputs[k]->storage == first)
            return false;
    return ends_at(plan, first, index) && first->bytes == step->outputs[0]->bytes &&
           cgr_shape_count(step->node.inputs[0]) == cgr_shape_count(&step->node.outputs[0]);
}

static cgr_status place_outputs(planner *plan, const cgri_step *step, size_t index)
{
    bool in_place = works_in_place(plan, step, index);
    if (in_place) {
        step->outputs[0]->block = step->inputs[0]->storage->block;
        step->inputs[0]->storage->last_use = SIZE_MAX;
    }
    for (size_t k = in_place; k < step->node.output_count; k++)
        if (!step->outputs[k]->address && give_block(plan, step->outputs[k]))
            return CGR_ERROR_MEMORY;
    for (size_t k = 0; k < step->node.input_count; k++)
        retire(plan, step->inputs[k], index);
    for (size_t k = 0; k < step->node.output_count; k++)
        retire(plan, step->outputs[k], index);
    return CGR_OK;
}

static void find_last_uses(const cgri_steps *steps)
{
    for (size_t i = 0; i < steps->count; i++) {
        const cgri_step *step = steps->items[i];
        for (size_t k = 0; k < step->node.input_count; k++)
            if (step->inputs[k])
                step->inputs[k]->storage->last_use = i;
        for (size_t k = 0; k < step->node.output_count; k++)
            step->outputs[k]->last_use = i;
    }
}

static cgr_status place_for_good(void *user, const cgr_path *path, const cgr_nest *const *items,
                                 cgr_error *error)
{
    (void)path, (void)error;
    bool tensor = cgr_nest_kind(items[0]) == CGR_KIND_TENSOR;
    return tensor ? give_new_block(user, cgri_tensor_symbol(items[0])) : CGR_OK;
}

cgr_status cgri_plan_memory(cgri_builder *builder, const cgr_nest *inputs, const cgr_nest *state,
                            size_t *bytes)
{
    planner plan = {.builder = builder, .end = &plan.blocks};
    if (cgr_nest_visit(1, &inputs, CGR_EXPAND_COMPOSITES, place_for_good, &plan, builder->error) ||
        cgr_nest_visit(1, &state, 0, place_for_good, &plan, builder->error))
        return builder->error->status;
    find_last_uses(&builder->steps);
    for (size_t i = 0; i < builder->steps.count; i++)
        if (place_outputs(&plan, builder->steps.items[i], i))
            return CGR_ERROR_MEMORY;

    *bytes = 0;
    for (cgri_block *block = plan.blocks; block; block = block->next) {
        if (cgri_charge(builder, cgri_aligned(block->bytes)))
            return CGR_ERROR_LIMIT;
        block->offset = *bytes;
        *bytes += cgri_aligned(block->bytes);
    }
    return CGR_OK;
}
