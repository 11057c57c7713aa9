/* Letting an op choose its code and its layouts, and running it early on constants. */
#include "base/sized.h"
#include "build/builder.h"

/* A few microseconds: several times what it takes to wake a thread that is waiting. */
#define LEAST_WORK 2e5

typedef struct preparation {
    cgr_setup lent;
    cgri_builder *builder;
    cgri_step *step;
    cgri_steps *before;
} preparation;

static bool same_packing(const cgr_packing *a, const cgr_packing *b)
{
    return a->pack == b->pack && a->bytes == b->bytes &&
           memcmp(a->arguments, b->arguments, sizeof a->arguments) == 0;
}

static void *packed_parameter(cgri_builder *builder, cgri_parameter *parameter,
                              const cgr_packing *packing)
{
    for (const cgri_packed *packed = parameter->packed; packed; packed = packed->next)
        if (same_packing(&packed->packing, packing))
            return packed->data;
    void *data = cgri_store(builder, packing->bytes);
    cgri_packed *packed =
        data ? cgr_alloc(builder->store, 1, sizeof *packed, builder->error) : NULL;
    cgri_addition *addition =
        packed ? cgr_alloc(builder->arena, 1, sizeof *addition, builder->error) : NULL;
    if (!addition)
        return NULL;
    packing->pack(packing, parameter->data, data);
    *packed = (cgri_packed){.next = parameter->packed, .packing = *packing, .data = data};
    *addition = (cgri_addition){.earlier = builder->additions, .parameter = parameter};
    parameter->packed = packed;
    builder->additions = addition;
    return data;
}

static cgr_status run_packing(const cgr_step *step)
{
    const cgr_packing *packing = step->plan;
    packing->pack(packing, step->inputs[0], step->outputs[0]);
    return CGR_OK;
}

static cgri_value *pack(const preparation *state, cgri_value *input, const cgr_packing *packing)
{
    static const cgr_op pack_op = CGR_OP("pack", .run = run_packing);
    cgri_builder *builder = state->builder;
    const cgr_shape shape = {.dtype = CGR_UINT8, .rank = 1, .dims = {packing->bytes}};
    const cgri_value *source = input->storage;
    cgri_value *packed = source->origin == CGRI_CONSTANT
                             ? cgri_constant_new(builder, &shape)
                             : cgri_value_shaped(builder, &shape, CGRI_RESULT);
    if (!packed)
        return NULL;
    if (source->origin == CGRI_CONSTANT) {
        packing->pack(packing, source->address, packed->address);
        return packed;
    }
    if (source->origin == CGRI_PARAMETER) {
        packed->origin = CGRI_PARAMETER;
        packed->address = packed_parameter(builder, source->parameter, packing);
        return packed->address ? packed : NULL;
    }
    cgri_step *step = cgri_step_between(builder, &pack_op, input, packed, state->step->component);
    if (step)
        step->plan = cgr_duplicate(builder->arena, packing, 1, sizeof *packing, builder->error);
    return step && step->plan && !cgri_steps_add(builder, state->before, step) ? packed : NULL;
}

cgr_status cgr_setup_pack(cgr_setup *setup, size_t input, const cgr_packing *packing)
{
    const preparation *state = (preparation *)setup;
    cgri_value **inputs = state->step->inputs;
    cgr_packing full;
    CGRI_READ_SIZED(&full, packing);
    if (input >= setup->node->input_count || !inputs[input] || !full.pack)
        return CGR_FAIL(setup->error, CGR_ERROR_PLUGIN, "op %s packs an input that it lacks",
                        state->step->op->name);
    cgri_value *packed = pack(state, inputs[input], &full);
    if (!packed)
        return setup->error->status;
    inputs[input] = packed;
    return CGR_OK;
}

static bool is_empty(const cgri_step *step)
{
    for (size_t i = 0; i < step->node.output_count; i++)
        if (step->outputs[i]->bytes)
            return false;
    return true;
}

static cgr_status do_nothing(const cgr_step *step)
{
    (void)step;
    return CGR_OK;
}

cgr_status cgri_prepare(cgri_builder *builder, cgri_step *step, cgri_steps *before)
{
    if (is_empty(step)) {
        step->run = do_nothing;
        return CGR_OK;
    }
    preparation state = {.lent = {.node = &step->node,
                                  .arena = builder->arena,
                                  .error = builder->error,
                                  .reference = builder->trace.reference,
                                  .threads = before ? builder->trace.threads : 1,
                                  .least_work = LEAST_WORK,
                                  .run = step->op->run},
                         .builder = builder,
                         .step = step,
                         .before = before};
    if (step->op->prepare && step->op->prepare(&state.lent))
        return builder->error->status;
    step->run = state.lent.run;
    step->plan = state.lent.plan;
    step->join = state.lent.join;
    step->parts = state.lent.parts ? state.lent.parts : 1;
    if (step->parts > state.lent.threads)
        return CGR_FAIL(builder->error, CGR_ERROR_PLUGIN, "op %s chose more parts than threads",
                        step->op->name);
    if (cgri_model_check_room(builder->model, state.lent.scratch_size, builder->error))
        return CGR_ERROR_LIMIT;
    step->scratch_size = cgri_aligned(state.lent.scratch_size);
    if (!step->run)
        return CGR_FAIL(builder->error, CGR_ERROR_PLUGIN, "op %s chose no code to run",
                        step->op->name);
    return CGR_OK;
}

cgr_status cgri_fold(cgri_builder *builder, cgri_step *step)
{
    const cgr_node *node = &step->node;
    if (cgri_prepare(builder, step, NULL) || cgri_charge(builder, step->scratch_size))
        return builder->error->status;
    const void **inputs =
        cgr_alloc(builder->arena, node->input_count, sizeof *inputs, builder->error);
    void **outputs = cgr_alloc(builder->arena, node->output_count, sizeof *outputs, builder->error);
    void *scratch = cgr_alloc_aligned(builder->arena, step->scratch_size, builder->error);
    if (!inputs || !outputs || !scratch)
        return CGR_ERROR_MEMORY;
    for (size_t i = 0; i < node->input_count; i++)
        inputs[i] = step->inputs[i] ? step->inputs[i]->address : NULL;
    for (size_t i = 0; i < node->output_count; i++)
        outputs[i] = step->outputs[i]->address;
    return step->run(&(cgr_step){inputs, outputs, cgr_shape_count(&node->outputs[0]), step->plan,
                                 node->attributes, scratch, node, builder->error, 0, 1,
                                 step->scratch_size});
}
