/* Reads the inputs value by value, and answers each with one line. */
#include "expect.h"
#include "run.h"
#include "sessions.h"

#include <cgraph/file.h>

#include <string.h>

typedef struct conversation {
    const run_job *job;
    cgr_error *error;
    sessions sessions;
    expectations *expected; /* or NULL */
    size_t failures;        /* that --keep-going has passed */
} conversation;

static cgr_arena *new_arena(const conversation *self)
{
    return cgr_arena_new(cgr_registry_config(self->job->context->registry), self->error);
}

/* Answers the value that `error` is about with that message, or ends the run. */
static cgr_status refuse(conversation *self, cgr_arena *arena)
{
    cgr_error *error = self->error;
    if (!self->job->settings->keep_going)
        return error->status;
    self->failures++;
    const cgr_nest *message = cgr_text_new(arena, error->message, error);
    if (command_print(arena, cgr_dict_new(arena, 1, CGR_NAMES("$error"), &message, error), 0,
                      error))
        return error->status;
    return self->expected ? expect_next(self->expected, arena, NULL, error) : CGR_OK;
}

static cgr_status deliver(conversation *self, cgr_arena *arena, const cgr_nest *result)
{
    const run_settings *settings = self->job->settings;
    cgr_error *error = self->error;
    if (command_print(arena, result, settings->typed ? CGR_JSON_TYPED : 0, error))
        return error->status;
    if (!self->expected || !expect_next(self->expected, arena, result, error))
        return CGR_OK;
    if (!settings->keep_going)
        return error->status;
    self->failures++;
    command_report(self->job->context, "%s", error->message);
    return CGR_OK;
}

static const cgr_nest *evaluate(conversation *self, cgr_arena *arena, const cgr_nest *written)
{
    const cgr_nest *value = cgr_space_read(arena, self->job->space, written, self->error);
    return value ? sessions_run(&self->sessions, value, self->error) : NULL;
}

static cgr_status answer_document(conversation *self, cgr_arena *arena, const cgr_nest *json,
                                  const char *name, size_t line)
{
    if (cgr_nest_get(json, "$reset")) {
        if (!sessions_reset(&self->sessions, arena, json, self->error))
            return CGR_OK;
    } else {
        const cgr_nest *result = evaluate(self, arena, json);
        if (result)
            return deliver(self, arena, result);
    }
    cgr_error_prefix(self->error, "%s:%zu: ", name, line);
    return refuse(self, arena);
}

static cgr_status answer_stream(conversation *self, cgr_arena *lasting, FILE *file,
                                const char *name)
{
    cgr_json_stream *stream = cgr_json_stream_new(lasting, file, name, self->error);
    cgr_status status = stream ? CGR_OK : self->error->status;
    for (bool more = true; more && !status;) {
        cgr_arena *arena = new_arena(self);
        if (!arena)
            return self->error->status;
        const cgr_nest *json = NULL;
        status = cgr_json_stream_next(stream, arena, &json, self->error);
        if (status == CGR_ERROR_FORMAT || status == CGR_ERROR_LIMIT)
            status = refuse(self, arena);
        else if (!status && json)
            status = answer_document(self, arena, json, name, cgr_json_stream_line(stream));
        else
            more = false;
        cgr_arena_release(arena);
    }
    return status;
}

/* A NULL `tensors` is a file that could not be read, whose error names it already. */
static cgr_status answer_tensors(conversation *self, cgr_arena *arena, const cgr_nest *tensors,
                                 const char *name)
{
    if (tensors) {
        const cgr_nest *result = evaluate(self, arena, tensors);
        if (result)
            return deliver(self, arena, result);
        cgr_error_prefix(self->error, "%s: ", name);
    }
    return refuse(self, arena);
}

static cgr_status answer_input(conversation *self, cgr_arena *arena, const char *path)
{
    cgr_error *error = self->error;
    if (strcmp(path, "-") == 0)
        return answer_stream(self, arena, stdin, "stdin");
    FILE *file = cgr_file_open(arena, path, error);
    if (!file)
        return error->status;
    if (cgr_ends_with(path, ".npy"))
        return answer_tensors(self, arena, cgr_npy_read(arena, file, path, error), path);
    if (cgr_ends_with(path, ".safetensors")) {
        cgr_safetensors content;
        cgr_status status = cgr_safetensors_read(arena, file, path, &content, error);
        return answer_tensors(self, arena, status ? NULL : content.tensors, path);
    }
    return answer_stream(self, arena, file, path);
}

static cgr_status answer_inputs(conversation *self)
{
    const command_context *context = self->job->context;
    size_t count = context->operand_count - 1;
    cgr_status status = CGR_OK;
    for (size_t i = 0; !status && i < (count ? count : 1); i++) {
        cgr_arena *arena = new_arena(self);
        status = arena ? answer_input(self, arena, count ? context->operands[i + 1] : "-")
                       : self->error->status;
        cgr_arena_release(arena);
    }
    if (!status && self->expected)
        status = expect_end(self->expected, context->arena, self->error);
    if (!status && self->failures)
        status = CGR_FAIL(self->error, CGR_ERROR_VALUE, "%zu value%s failed", self->failures,
                          self->failures == 1 ? "" : "s");
    return status;
}

cgr_status run_inputs(run_job *job)
{
    const run_settings *settings = job->settings;
    conversation self = {.job = job, .error = job->context->error};
    if (settings->expect) {
        self.expected =
            expect_open(job->context->arena, settings->expect, settings->tolerance, self.error);
        if (!self.expected)
            return self.error->status;
    }
    if (sessions_open(&self.sessions, job->model, &job->trace, self.error))
        return self.error->status;
    cgr_status status = answer_inputs(&self);
    job->built = self.sessions.current != NULL;
    sessions_release(&self.sessions);
    return status;
}
