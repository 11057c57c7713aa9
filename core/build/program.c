/* From a method and an input's shapes to a program. */
#include "build/program.h"
#include "base/sized.h"
#include "value/internal.h"

#include <cgraph/json.h>
#include <cgraph/structure.h>

enum {
    MOST_THREADS = 256
};

static const cgr_nest *outline_leaf(void *user, const cgr_path *path, const cgr_nest *const *items,
                                    cgr_error *error)
{
    (void)path;
    const cgri_builder *builder = user;
    bool tensor = cgr_nest_kind(items[0]) == CGR_KIND_TENSOR;
    return tensor ? cgri_tensor_outline(builder->arena, items[0], error) : items[0];
}

static const cgr_nest *input_leaf(void *user, const cgr_path *path, const cgr_nest *const *items,
                                  cgr_error *error)
{
    const cgr_nest *leaf = outline_leaf(user, path, items, error);
    return cgr_nest_kind(leaf) != CGR_KIND_TENSOR || cgri_value_new(user, leaf, CGRI_INPUT) ? leaf
                                                                                            : NULL;
}

static const cgr_nest *map_leaves(cgri_builder *builder, const cgr_nest *nest, cgr_mapper *mapper)
{
    return nest ? cgr_nest_map(builder->arena, 1, &nest, CGR_EXPAND_COMPOSITES, mapper, builder,
                               builder->error)
                : NULL;
}

const cgr_nest *cgri_outline(cgri_builder *builder, const cgr_nest *nest)
{
    return map_leaves(builder, nest, outline_leaf);
}

const cgr_nest *cgri_trace_input(cgri_builder *builder, const cgr_nest *outline)
{
    builder->input = map_leaves(builder, outline, input_leaf);
    return builder->input;
}

const cgr_nest *cgri_trace_model(cgri_builder *builder, const cgr_model *model, const char *method,
                                 const cgr_nest *input)
{
    const cgr_nest *result = cgri_dispatch(builder, model->root, method, input);
    bool tuple = cgr_nest_kind(result) == CGR_KIND_TUPLE;
    if (tuple && cgr_nest_size(result) == 1)
        return cgr_nest_item(result, 0);
    if (result && (cgr_nest_kind(result) == CGR_KIND_NONE || (tuple && !cgr_nest_size(result))))
        return cgr_dict_new(builder->arena, 0, NULL, NULL, builder->error);
    return result;
}

cgri_value *cgri_keep(cgri_builder *builder, cgri_value *value)
{
    if (value && value->origin != CGRI_RESULT) {
        cgri_value *copy = cgri_value_shaped(builder, cgr_tensor_shape(value->tensor), CGRI_RESULT);
        cgri_step *step =
            cgri_step_between(builder, &cgri_copy_op, value, copy, builder->model->root);
        value = cgri_steps_add(builder, &builder->steps, step) ? NULL : copy;
    }
    if (value)
        value->kept = true;
    return value;
}

static const cgr_nest *output_leaf(void *user, const cgr_path *path, const cgr_nest *const *items,
                                   cgr_error *error)
{
    (void)path, (void)error;
    if (cgr_nest_kind(items[0]) == CGR_KIND_NONE)
        return items[0];
    const cgri_value *kept = cgri_keep(user, cgri_value_of(user, items[0]));
    return kept ? kept->tensor : NULL;
}

cgr_status cgri_keep_updates(cgri_builder *builder, cgri_state *states)
{
    for (cgri_state *state = states; state; state = state->next)
        if (state->update && (state->update = cgri_keep(builder, state->update)) == NULL)
            return builder->error->status;
    return CGR_OK;
}

static cgr_status plan_session(cgri_builder *builder, cgr_program *program)
{
    for (size_t i = 0; i < builder->steps.count; i++) {
        const cgri_step *step = builder->steps.items[i];
        size_t bytes = 0;
        if (__builtin_mul_overflow(step->scratch_size, step->parts, &bytes))
            bytes = SIZE_MAX / 2;
        program->scratch_bytes = bytes > program->scratch_bytes ? bytes : program->scratch_bytes;
    }
    if (cgri_plan_memory(builder, program->inputs, program->state, &program->block_bytes) ||
        cgri_charge(builder, program->scratch_bytes))
        return cgr_error_prefix(builder->error, "%.500s: ", builder->model->name);
    return CGR_OK;
}

static void release_model(void *model)
{
    cgr_model_release(model);
}

static cgr_program *build(cgri_builder *builder, cgri_tracer *tracer, void *user)
{
    cgr_arena *arena = builder->arena;
    cgr_model *model = builder->model;
    cgr_program *program = cgr_alloc(arena, 1, sizeof *program, builder->error);
    builder->uses = cgr_map_new(arena, builder->error);
    builder->parameters = cgr_map_new(arena, builder->error);
    if (!program || !builder->uses || !builder->parameters ||
        cgr_arena_defer(arena, release_model, cgr_model_retain(model), builder->error))
        return NULL;

    program->outputs = map_leaves(builder, tracer(builder, user), output_leaf);
    program->inputs = builder->input;
    program->state = program->outputs ? cgri_state_nest(builder) : NULL;
    if (!program->state || cgri_keep_updates(builder, builder->states) ||
        cgri_run_passes(builder) || plan_session(builder, program) || cgri_store_commit(builder))
        return NULL;
    program->arena = arena;
    program->model = model;
    program->seed = model->seed;
    program->steps = builder->steps;
    program->states = builder->states;
    return program;
}

cgr_program *cgri_program_build(cgr_model *model, const cgr_trace *trace, cgri_tracer *tracer,
                                void *user, cgr_error *error)
{
    cgri_builder builder = {.model = model, .error = error};
    CGRI_READ_SIZED(&builder.trace, trace);
    if (builder.trace.threads > MOST_THREADS)
        return CGR_FAIL_NULL(error, CGR_ERROR_LIMIT, "%zu threads are past the limit of %d",
                             builder.trace.threads, MOST_THREADS);
    if (builder.trace.threads < 2 || !cgri_registry_prepare_spread(model->registry))
        builder.trace.threads = 1;
    builder.trace.batch += !builder.trace.batch;
    if (cgr_model_has_method(model, builder.trace.method, error))
        return NULL;
    builder.arena = cgr_arena_new(cgr_arena_config(model->arena), error);
    if (!builder.arena)
        return NULL;

    pthread_mutex_lock(&model->lock);
    cgr_program *program = build(&builder, tracer, user);
    if (!program)
        cgri_store_abandon(&builder);
    pthread_mutex_unlock(&model->lock);
    if (!program)
        cgr_arena_release(builder.arena);
    return program;
}

/* Whether a tensor of fixed sizes can be so many rows: as [B,...], or as [T,B,F]. */
static bool has_rows(const cgr_nest *nest, size_t rows)
{
    const cgr_shape *shape = cgr_tensor_shape(nest);
    if (shape)
        return (shape->rank && shape->dims[0] == rows) ||
               (shape->rank == 3 && shape->dims[1] == rows);
    for (size_t i = 0; i < cgr_nest_size(nest); i++)
        if (has_rows(cgr_nest_item(nest, i), rows))
            return true;
    return false;
}

/* A space of fixed sizes takes no notice of the batch size, which must then be the one it has. Any
 * value can be one sample, so 1 always is. A space that a spec spells out only earns a warning. */
static cgr_status check_batch(cgri_builder *builder, const cgr_method *method,
                              const cgr_space *space)
{
    const cgr_trace *trace = &builder->trace;
    if (trace->input || trace->batch == 1)
        return CGR_OK;
    const cgr_nest *single =
        cgr_space_shapes(builder->arena, space, 1, trace->time, builder->error);
    if (!single)
        return builder->error->status;
    cgr_error fault;
    if (cgri_match_shapes(single, builder->input, &fault))
        return CGR_OK;
    bool fits = has_rows(single, trace->batch);
    for (const cgri_state *state = builder->states; state; state = state->next)
        if (state->batch_axis != CGR_NO_AXIS)
            fits &= cgr_tensor_shape(state->value->tensor)->dims[state->batch_axis] == trace->batch;
    if (fits)
        return CGR_OK;
    cgr_error_set(
        &fault, CGR_ERROR_BUILD,
        "%.500s: cannot have a batch of %zu: its input has the fixed sizes %s",
        builder->model->name, trace->batch,
        cgr_nest_label(cgr_nest_size(single) == 1 ? cgr_nest_item(single, 0) : single).text);
    if (space == method->default_space)
        return CGR_FAIL(builder->error, CGR_ERROR_BUILD, "%s", fault.message);
    cgr_warn_at(builder->arena, NULL, "%s", fault.message);
    return CGR_OK;
}

static const cgr_nest *trace_method(cgri_builder *builder, void *user)
{
    (void)user;
    const cgr_trace *trace = &builder->trace;
    const cgr_model *model = builder->model;
    const cgr_method *method = cgr_component_method(model->root, trace->method);
    const cgr_space *space = cgri_model_space(model, method);
    if (!trace->input && !space)
        return CGR_FAIL_NULL(
            builder->error, CGR_ERROR_BUILD,
            "%.500s: the shapes of the input are unknown: the spec has no input_space",
            model->name);
    const cgr_nest *example = trace->input ? trace->input
                                           : cgr_space_shapes(builder->arena, space, trace->batch,
                                                              trace->time, builder->error);
    example = cgri_outline(builder, example);
    example = example ? cgr_space_read(builder->arena, space, example, builder->error) : NULL;
    const cgr_nest *result =
        cgri_trace_model(builder, model, trace->method, cgri_trace_input(builder, example));
    return result && !check_batch(builder, method, space) ? result : NULL;
}

cgr_program *cgr_program_new(cgr_model *model, const cgr_trace *trace, cgr_error *error)
{
    return cgri_program_build(model, trace, trace_method, NULL, error);
}

cgr_program *cgr_program_retain(cgr_program *program)
{
    cgr_arena_retain(program ? program->arena : NULL);
    return program;
}

void cgr_program_release(cgr_program *program)
{
    cgr_arena_release(program ? program->arena : NULL);
}

static cgr_status compare_leaves(void *user, const cgr_path *path, const cgr_nest *const *items,
                                 cgr_error *error)
{
    (void)user, (void)path;
    const cgr_shape *expected = cgr_tensor_shape(items[0]);
    const cgr_shape *given = cgr_tensor_shape(items[1]);
    if (expected && given ? cgr_shape_equal(expected, given)
                          : cgr_nest_kind(items[0]) == cgr_nest_kind(items[1]))
        return CGR_OK;
    return CGR_FAIL(error, CGR_ERROR_VALUE, "expected %s, but got %s",
                    cgr_nest_label(items[0]).text, cgr_nest_label(items[1]).text);
}

cgr_status cgri_match_shapes(const cgr_nest *expected, const cgr_nest *given, cgr_error *error)
{
    return cgr_nest_visit(2, CGR_LIST(cgr_nest, expected, given), CGR_EXPAND_COMPOSITES,
                          compare_leaves, NULL, error);
}

bool cgr_program_fits(const cgr_program *program, const cgr_nest *input)
{
    cgr_error error;
    return input && cgri_match_shapes(program->inputs, input, &error) == CGR_OK;
}
