/* The readers of models: specs and ONNX. */
#include "trial.h"

enum {
    MOST_INPUTS = 3
};

static void train(const trial *self, cgr_model *model, const cgr_session *session)
{
    const cgr_nest *optimizer = trial_json(self, "{\"type\": \"sgd\", \"learning_rate\": 0.1}");
    cgr_trainer *trainer =
        cgr_trainer_new(model, CGR_SIZED(cgr_training, .optimizer = optimizer), self->error);
    cgr_task *task =
        trainer ? cgr_trainer_task(trainer, NULL, trial_json(self, "\"mse\""), self->error) : NULL;
    succeeded(self, task && !cgr_task_step(task, cgr_session_inputs(session),
                                           cgr_session_outputs(session), NULL, self->error));
    cgr_trainer_release(trainer);
}

/* Returns a new session that has run twice, so once from its own state; or NULL. */
static cgr_session *run(const trial *self, cgr_model *model, const cgr_nest *input, bool reference)
{
    cgr_error *error = self->error;
    cgr_program *program = cgr_program_new(
        model, CGR_SIZED(cgr_trace, .input = input, .batch = 2, .reference = reference), error);
    cgr_session *session = program ? cgr_session_new(program, error) : NULL;
    cgr_program_release(program);
    if (succeeded(self, session && !(input && cgr_session_feed(session, input, error)) &&
                            !cgr_session_run(session, error) && !cgr_session_run(session, error)))
        return session;
    cgr_session_release(session);
    return NULL;
}

static cgr_status same_shape(void *user, const cgr_path *path, const cgr_nest *const *items,
                             cgr_error *error)
{
    (void)user, (void)path, (void)error;
    const cgr_shape *a = cgr_tensor_shape(items[0]), *b = cgr_tensor_shape(items[1]);
    REQUIRE(a && b ? cgr_shape_equal(a, b) : a == b);
    return CGR_OK;
}

void trial_model(const trial *self, cgr_model *model, const cgr_nest *input)
{
    cgr_session *fast = run(self, model, input, false);
    cgr_session *plain = fast ? run(self, model, input, true) : NULL;
    if (plain) {
        REQUIRE(!cgr_nest_visit(
            2, CGR_LIST(cgr_nest, cgr_session_outputs(plain), cgr_session_outputs(fast)),
            CGR_EXPAND_COMPOSITES, same_shape, NULL, self->error));
        cgr_session_reset(plain);
        train(self, model, fast);
    }
    cgr_session_release(plain);
    cgr_session_release(fast);
}

static const cgr_nest *next_json(const trial *self, cgr_json_stream *stream)
{
    const cgr_nest *json = NULL;
    return succeeded(self, !cgr_json_stream_next(stream, self->arena, &json, self->error)) ? json
                                                                                           : NULL;
}

/* The input is a spec, and then any values to run it on. */
void fuzz_spec(const trial *self)
{
    cgr_json_stream *stream =
        cgr_json_stream_new(self->arena, trial_stream(self), "spec.json", self->error);
    REQUIRE(stream);
    const cgr_nest *json = next_json(self, stream);
    cgr_model *model = json ? cgr_model_new(self->registry, json, self->error) : NULL;
    if (!json || !succeeded(self, model))
        return;

    size_t count = 0;
    for (; count < MOST_INPUTS && (json = next_json(self, stream)); count++) {
        const cgr_nest *input =
            cgr_space_read(self->arena, cgr_model_space(model, NULL), json, self->error);
        if (succeeded(self, input))
            trial_model(self, model, input);
    }
    if (count == 0)
        trial_model(self, model, NULL);
    cgr_model_release(model);
}

void fuzz_onnx(const trial *self)
{
    cgr_model *model = cgr_model_load(self->registry, trial_file(self, "model.onnx"), self->error);
    if (succeeded(self, model))
        trial_model(self, model, NULL);
    cgr_model_release(model);
}
