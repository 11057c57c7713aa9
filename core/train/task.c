/* A task builds a program for each shape of batch that it meets, and keeps the latest few. */
#include "run/cache.h"
#include "train/train.h"

enum {
    KEPT_VARIANTS = 4
};

/* The note on a session, which holds all that it points to. */
typedef struct variant {
    cgri_batch batch;
    cgri_updates updates;
} variant;

struct cgr_task {
    cgr_trainer *trainer;
    const char *method;
    const cgr_model *loss;
    cgri_cache steps, evaluations;
};

typedef struct request {
    const cgr_task *task;
    const cgr_nest *inputs, *targets;
    variant made;
} request;

static const cgr_tensor *one_number(cgri_frame *frame, const char *name, const cgr_nest *value)
{
    const cgr_shape *shape = cgr_tensor_shape(value);
    if (shape && shape->dtype == CGR_FLOAT32 && cgr_shape_count(shape) == 1)
        return cgr_reshape(&frame->call, value, &(cgr_shape){0});
    if (value) {
        cgr_error_set(frame->call.error, CGR_ERROR_BUILD,
                      "the %.80s must be one float32 number, but is %s", name,
                      cgr_nest_label(value).text);
        cgri_component_blame(frame->builder->model, frame->component, frame->call.error);
    }
    return NULL;
}

/* A frame for the steps that the trainer adds in the loss's name. */
static cgri_frame loss_frame(cgri_builder *builder, const cgr_task *task)
{
    builder->annex = &task->trainer->annex;
    return (cgri_frame){.call = {.path = "",
                                 .arena = builder->arena,
                                 .error = builder->error,
                                 .training = builder->training},
                        .builder = builder,
                        .component = task->loss->root};
}

/* Returns what a loss is called with: (result, targets). */
static const cgr_nest *trace_result(cgri_frame *frame, request *self, size_t rank, size_t ranks)
{
    cgri_builder *builder = frame->builder;
    const cgr_nest *batch =
        cgri_batch_trace(builder, &self->made.batch, self->inputs, self->targets, rank, ranks);
    const cgr_nest *result = cgri_trace_model(builder, builder->model, self->task->method,
                                              cgr_nest_get(batch, "inputs"));
    const cgr_nest *targets =
        result ? cgri_align_targets(&frame->call, result, cgr_nest_get(batch, "targets")) : NULL;
    return cgr_tuple_new(builder->arena, 2, CGR_LIST(cgr_nest, result, targets), builder->error);
}

static const cgr_nest *trace_step(cgri_builder *builder, void *user)
{
    request *self = user;
    const cgr_training *training = &self->task->trainer->training;
    cgri_updates *updates = &self->made.updates;
    builder->training = true;
    cgri_frame frame = loss_frame(builder, self->task);
    const cgr_nest *arguments = trace_result(&frame, self, training->rank, training->ranks);
    const cgr_tensor *loss =
        one_number(&frame, "loss", cgri_trace_model(builder, self->task->loss, NULL, arguments));
    if (!loss || cgri_append_gradients(&frame, loss, updates))
        return NULL;
    loss = cgri_append_review(&frame, training, self->made.batch.share, loss, updates);
    return loss && !cgri_append_updates(builder, self->task->trainer, updates) ? loss : NULL;
}

static const cgr_nest *trace_evaluation(cgri_builder *builder, void *user)
{
    request *self = user;
    const cgr_model *loss = self->task->loss;
    cgri_frame frame = loss_frame(builder, self->task);
    const cgr_nest *arguments = trace_result(&frame, self, 0, 1);
    const cgr_tensor *value =
        one_number(&frame, "loss", cgri_trace_model(builder, loss, NULL, arguments));
    const cgr_nest *metrics = cgr_none();
    if (value && cgr_component_method(loss->root, "metrics"))
        metrics = cgri_trace_model(builder, loss, "metrics", arguments);
    if (!value || !metrics)
        return NULL;

    size_t count = cgr_nest_keys(metrics) ? cgr_nest_size(metrics) : 0;
    const char **names = cgr_alloc(builder->arena, count + 1, sizeof *names, builder->error);
    const cgr_nest **numbers =
        cgr_alloc(builder->arena, count + 1, sizeof *numbers, builder->error);
    if (!names || !numbers)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        names[i] = cgr_nest_keys(metrics)[i];
        numbers[i] = one_number(&frame, names[i], cgr_nest_item(metrics, i));
    }
    names[count] = "loss";
    numbers[count] = value;
    return cgr_dict_new(builder->arena, count + 1, names, numbers, builder->error);
}

static cgr_session *build(request *self, cgri_tracer *tracer, cgr_error *error)
{
    cgr_trainer *trainer = self->task->trainer;
    const cgr_trace *trace =
        CGR_SIZED(cgr_trace, .method = self->task->method, .threads = trainer->training.threads,
                  .reference = trainer->training.reference);
    cgr_program *program = cgri_program_build(trainer->model, trace, tracer, self, error);
    trainer->started |= program != NULL;
    cgr_session *session = program && !cgri_watch_updates(trainer, &self->made.updates, error)
                               ? cgr_session_new(program, error)
                               : NULL;
    cgr_program_release(program);
    if (!session)
        return NULL;
    cgr_session_seed(session, trainer->training.seed);
    session->first_row = self->made.batch.first_row;
    session->rows = self->made.batch.rows;
    return session;
}

static bool fits(const cgri_cached *item, const void *wanted)
{
    const variant *known = item->note;
    const request *asked = wanted;
    return cgri_batch_fits(&known->batch, asked->inputs, asked->targets);
}

/* The session for this batch, and its variant. */
static const cgri_cached *choose(const cgr_task *task, cgri_cache *kept, cgri_tracer *tracer,
                                 const cgr_nest *inputs, const cgr_nest *targets, cgr_error *error)
{
    request wanted = {.task = task, .inputs = inputs, .targets = targets};
    if (!inputs || !targets)
        return NULL;
    if (!cgri_cache_find(kept, fits, &wanted) &&
        cgri_cache_add(kept, build(&wanted, tracer, error), &wanted.made, sizeof wanted.made,
                       error))
        return NULL;
    return kept->items;
}

static cgr_status feed(const cgri_cached *chosen, const cgr_nest *inputs, const cgr_nest *targets,
                       cgr_error *error)
{
    const variant *known = chosen->note;
    return cgri_batch_feed(&known->batch, chosen->session, inputs, targets, error);
}

cgr_status cgr_task_prepare(cgr_task *task, const cgr_nest *inputs, const cgr_nest *targets,
                            cgr_error *error)
{
    return choose(task, &task->steps, trace_step, inputs, targets, error) ? CGR_OK : error->status;
}

cgr_status cgr_task_step(cgr_task *task, const cgr_nest *inputs, const cgr_nest *targets,
                         float *loss, cgr_error *error)
{
    cgr_trainer *trainer = task->trainer;
    const cgri_cached *chosen = choose(task, &task->steps, trace_step, inputs, targets, error);
    if (!chosen || feed(chosen, inputs, targets, error))
        return error->status;
    const variant *known = chosen->note;
    uint64_t length = trainer->training.length;
    uint64_t done = trainer->steps < length ? trainer->steps : length;
    *trainer->progress = length ? (float)((double)done / (double)length) : 0;
    chosen->session->random->runs = trainer->steps;

    pthread_mutex_lock(&trainer->model->lock);
    cgr_status status = cgr_session_run(chosen->session, error);
    for (size_t i = 0; !status && i < known->updates.count; i++)
        cgri_parameter_commit(known->updates.items[i].weights->parameter);
    pthread_mutex_unlock(&trainer->model->lock);
    if (status)
        return status;
    trainer->steps++;
    if (loss)
        *loss = *(const float *)cgr_tensor_data(chosen->session->outputs);
    return CGR_OK;
}

const cgr_nest *cgr_task_evaluate(cgr_task *task, const cgr_nest *inputs, const cgr_nest *targets,
                                  cgr_error *error)
{
    const cgri_cached *chosen =
        choose(task, &task->evaluations, trace_evaluation, inputs, targets, error);
    if (!chosen || feed(chosen, inputs, targets, error))
        return NULL;
    cgr_session_reset(chosen->session);
    return cgr_session_run(chosen->session, error) ? NULL : chosen->session->outputs;
}

static void release_sessions(void *object)
{
    cgr_task *task = object;
    cgri_cache_keep(&task->steps, 0);
    cgri_cache_keep(&task->evaluations, 0);
}

cgr_task *cgr_trainer_task(cgr_trainer *trainer, const char *method, const cgr_nest *loss,
                           cgr_error *error)
{
    cgr_arena *arena = trainer->arena;
    if (!loss || cgr_model_has_method(trainer->model, method, error))
        return NULL;
    const char *scope =
        trainer->task_count ? cgr_format(arena, error, "$loss-%zu", trainer->task_count) : "$loss";
    cgr_task *task = scope ? cgr_alloc(arena, 1, sizeof *task, error) : NULL;
    if (!task)
        return NULL;
    task->trainer = trainer;
    task->steps = task->evaluations = (cgri_cache){.arena = arena, .capacity = KEPT_VARIANTS};
    task->method = cgr_component_method(trainer->model->root, method)->name;
    task->loss = cgri_trainer_part(trainer, loss, scope, error);
    if (!task->loss || cgr_arena_defer(arena, release_sessions, task, error))
        return NULL;
    trainer->task_count++;
    return task;
}
