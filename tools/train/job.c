/* From a JOB file to a model, a trainer and its tasks. */
#include "job.h"

#include "common/model.h"

#include <cgraph/file.h>
#include <cgraph/option.h>

#include <math.h>
#include <string.h>
#include <unistd.h>

#define JOB_KEYS                                                                             \
    "model", "optimizer", "steps", "epochs", "seed", "checkpoint_every", "tasks", "comment", \
        "$schema"
#define TASK_KEYS "data", "inputs", "targets", "loss", "validation", "method"

static const cgr_option *const *const job_options =
    CGR_OPTIONS(CGR_OPTION("steps", CGR_OPTION_SIZE, "null", "Of all tasks together."),
                CGR_OPTION("epochs", CGR_OPTION_SIZE, "null", "Passes over the data."),
                CGR_OPTION("checkpoint_every", CGR_OPTION_SIZE, "null", "Steps between saves."));

static const cgr_option *const *const task_options =
    CGR_OPTIONS(CGR_OPTION("data", CGR_OPTION_ANY, CGR_REQUIRED, "The source to train on."),
                CGR_OPTION("inputs", CGR_OPTION_SELECTION, CGR_REQUIRED, "What the model gets."),
                CGR_OPTION("targets", CGR_OPTION_SELECTION, CGR_REQUIRED, "What the loss gets."),
                CGR_OPTION("loss", CGR_OPTION_ANY, CGR_REQUIRED, "What to make small."),
                CGR_OPTION("validation", CGR_OPTION_ANY, "null", "The source to judge by."),
                CGR_OPTION("method", CGR_OPTION_TEXT, "null", "The method to train."));

static cgr_status locate(const cgr_nest *node, cgr_error *error)
{
    return error->located ? error->status : cgr_json_blame(node, error);
}

cgr_status task_blame(const task *self, cgr_error *error)
{
    return locate(self->json, error);
}

static cgr_status check_job(const cgr_nest *json, cgr_error *error)
{
    const cgr_nest *tasks = cgr_nest_get(json, "tasks"), *seed = cgr_nest_get(json, "seed");
    for (const char *const *key = CGR_NAMES("model", "optimizer"); *key; key++)
        if (!cgr_nest_get(json, *key))
            return CGR_FAIL_AT(error, json, "a job needs \"%s\"", *key);
    if (cgr_has(json, "steps") == cgr_has(json, "epochs"))
        return CGR_FAIL_AT(error, json, "a job needs either \"steps\" or \"epochs\"");
    if (cgr_has(json, "seed") &&
        (cgr_nest_kind(seed) != CGR_KIND_INTEGER || cgr_nest_integer(seed) < 0))
        return CGR_FAIL_AT(error, seed, "seed must be an integer of 0 or more, not %s",
                           cgr_nest_label(seed).text);
    if (!tasks)
        return CGR_OK;
    if (cgr_nest_kind(tasks) != CGR_KIND_LIST || cgr_nest_size(tasks) == 0)
        return CGR_FAIL_AT(error, tasks, "tasks must be a list of one or more, not %s",
                           cgr_nest_label(tasks).text);
    for (const char *const *key = CGR_NAMES(TASK_KEYS); *key; key++)
        if (cgr_nest_get(json, *key))
            return CGR_FAIL_AT(error, cgr_nest_get(json, *key),
                               "with \"tasks\", each task has its own \"%s\"", *key);
    if (cgr_nest_size(tasks) > 1 && cgr_has(json, "epochs"))
        return CGR_FAIL_AT(error, cgr_nest_get(json, "epochs"),
                           "epochs needs a single task; with %zu, give \"steps\"",
                           cgr_nest_size(tasks));
    return CGR_OK;
}

bool job_saves(const job *self)
{
    return self->settings->save && self->settings->team->rank == 0;
}

cgr_status job_check_save(const job *self)
{
    return job_saves(self)
               ? cgr_model_can_save(self->model, self->settings->save, self->context->error)
               : CGR_OK;
}

/* A word with "." or "/" is a file. Any other is a type, unless only a file has that name. */
static bool names_file(const command_context *context, const char *word, const char *path)
{
    cgr_error ignored;
    return strpbrk(word, "./") ||
           (!cgr_registry_type(context->registry, word, &ignored) && access(path, F_OK) == 0);
}

static cgr_status open_model(job *self, const cgr_nest *spec, uint64_t seed)
{
    const command_context *context = self->context;
    cgr_error *error = context->error;
    const char *name = cgr_nest_text(spec);
    const char *path =
        name ? cgr_file_beside(context->arena, cgr_json_file(spec), name, error) : NULL;
    if (name && !path)
        return error->status;
    self->model = name && names_file(context, name, path)
                      ? model_load(context, path)
                      : model_keep(context, cgr_model_new(context->registry, spec, error));
    if (!self->model)
        return locate(spec, error);
    cgr_model_seed(self->model, seed);
    return model_load_weights(context, self->model, self->settings->weights);
}

static cgr_status open_data(const command_context *context, task *self)
{
    const cgr_nest *json = self->json;
    if (!cgr_options_read(context->arena, task_options, CGR_NAMES(JOB_KEYS), json, context->error))
        return context->error->status;
    const cgr_nest *inputs = cgr_nest_get(json, "inputs"), *targets = cgr_nest_get(json, "targets");
    self->data = feed_open(context, cgr_nest_get(json, "data"), inputs, targets);
    if (!self->data || !cgr_has(json, "validation"))
        return self->data ? CGR_OK : context->error->status;
    self->validation = feed_open(context, cgr_nest_get(json, "validation"), inputs, targets);
    return self->validation ? cgr_source_repeat(self->validation->source, false, context->error)
                            : context->error->status;
}

static cgr_status open_tasks(job *self, const cgr_nest *json)
{
    cgr_arena *arena = self->context->arena;
    cgr_error *error = self->context->error;
    const cgr_nest *list = cgr_nest_get(json, "tasks");
    self->task_count = list ? cgr_nest_size(list) : 1;
    self->tasks = cgr_alloc(arena, self->task_count, sizeof *self->tasks, error);
    if (!self->tasks)
        return error->status;
    for (size_t i = 0; i < self->task_count; i++) {
        task *each = &self->tasks[i];
        each->json = list ? cgr_nest_item(list, i) : json;
        each->name = self->task_count > 1 ? cgr_format(arena, error, "task-%zu", i) : "train";
        if (!each->name ||
            (list && cgr_json_check_keys(each->json, CGR_NAMES(TASK_KEYS, "comment"), error)) ||
            open_data(self->context, each))
            return error->status;
    }
    return CGR_OK;
}

/* A schedule needs the length in steps before the first, so epochs cost one pass of counting. */
static cgr_status measure(job *self, const cgr_nest *options, cgr_error *error)
{
    self->length = cgr_get_size(options, "steps");
    if (self->length)
        return CGR_OK;
    feed *data = self->tasks->data;
    if (cgr_source_repeat(data->source, false, error) ||
        feed_seek(data, (position){.batches = UINT64_MAX}, error))
        return error->status;
    self->length = data->reached.batches * cgr_get_size(options, "epochs");
    return feed_seek(data, (position){0}, error);
}

static void release_trainer(void *trainer)
{
    cgr_trainer_release(trainer);
}

static cgr_status open_trainer(job *self, const cgr_nest *optimizer, uint64_t seed)
{
    static const char plain[] = "{\"type\": \"gradient-descent\", \"learning_rate\": 0.0001}";
    cgr_arena *arena = self->context->arena;
    cgr_error *error = self->context->error;
    const cgr_nest *spec = cgr_nest_kind(optimizer) == CGR_KIND_NONE
                               ? cgr_json_parse(arena, plain, strlen(plain), "optimizer", error)
                               : optimizer;
    team *others = self->settings->team;
    const cgr_training *training =
        CGR_SIZED(cgr_training, .optimizer = spec, .seed = seed, .length = self->length,
                  .threads = self->settings->threads, .rank = others->rank, .ranks = others->ranks,
                  .sum = others->sum, .user = others);
    self->trainer = spec ? cgr_trainer_new(self->model, training, error) : NULL;
    if (!self->trainer || cgr_arena_defer(arena, release_trainer, self->trainer, error))
        return locate(optimizer, error);

    for (task *each = self->tasks; each < self->tasks + self->task_count; each++) {
        const cgr_nest *method = cgr_nest_get(each->json, "method");
        if (cgr_model_has_method(self->model, cgr_nest_text(method), error))
            return cgr_json_blame(method, error);
        each->handle = cgr_trainer_task(self->trainer, cgr_nest_text(method),
                                        cgr_nest_get(each->json, "loss"), error);
        if (!each->handle)
            return task_blame(each, error);
    }
    return CGR_OK;
}

cgr_status job_open(job *self, const command_context *context, const train_settings *settings)
{
    cgr_error *error = context->error;
    *self = (job){.context = context, .settings = settings, .loss = NAN};
    const cgr_nest *json = cgr_json_load(context->arena, context->operands[0], error);
    const char *const *keys = CGR_NAMES(JOB_KEYS, TASK_KEYS);
    if (!json || cgr_json_check_keys(json, keys, error))
        return error->status;
    const cgr_nest *options = cgr_options_read(context->arena, job_options, keys, json, error);
    if (!options || check_job(json, error))
        return error->status;
    self->checkpoint_every = cgr_get_size(options, "checkpoint_every");
    uint64_t seed = (uint64_t)cgr_get_integer(json, "seed");
    if (open_model(self, cgr_nest_get(json, "model"), seed) || job_check_save(self) ||
        open_tasks(self, json) || measure(self, options, error))
        return error->status;
    return open_trainer(self, cgr_nest_get(json, "optimizer"), seed);
}
