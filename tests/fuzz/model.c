/* The readers of models: specs and ONNX. */
#include "trial.h"

#include <cgraph/random.h>

#include <string.h>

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

/* Returns a new session that has run once, or NULL. */
static cgr_session *run(const trial *self, cgr_model *model, const cgr_nest *input, bool reference)
{
    cgr_error *error = self->error;
    /* Shapes rather than a batch size, which a model of fixed sizes would refuse. */
    const cgr_nest *shapes =
        input ? input : cgr_space_shapes(self->arena, cgr_model_space(model, NULL), 2, 0, error);
    const cgr_trace *trace = CGR_SIZED(cgr_trace, .input = shapes, .reference = reference);
    cgr_program *program = shapes ? cgr_program_new(model, trace, error) : NULL;
    cgr_session *session = program ? cgr_session_new(program, error) : NULL;
    cgr_program_release(program);
    if (succeeded(self, session && !(input && cgr_session_feed(session, input, error)) &&
                            !cgr_session_run(session, error)))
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

/* Gives each number an extreme top byte over equal lower ones: the least and greatest integers,
 * -1, NaN, and huge and tiny floats. */
static cgr_status fill_extremes(void *user, const cgr_path *path, const cgr_nest *const *items,
                                cgr_error *error)
{
    (void)path, (void)error;
    static const uint8_t tops[] = {0x00, 0x7e, 0x7f, 0x80, 0xfe, 0xff};
    const cgr_shape *shape = cgr_tensor_shape(items[0]);
    if (!shape || shape->dtype == CGR_BOOL || shape->dtype == CGR_STRING)
        return CGR_OK;
    uint64_t *key = user;
    size_t size = cgr_dtype_size(shape->dtype), count = cgr_shape_count(shape);
    uint8_t *element = cgr_tensor_data(items[0]);
    for (size_t i = 0; i < count; i++, element += size) {
        *key = cgr_random_bits(*key, 0);
        memset(element, *key >> 63 ? 0xff : 0, size);
        element[size - 1] = tops[*key % CGR_COUNT(tops)];
    }
    return CGR_OK;
}

static void run_on_extremes(const trial *self, cgr_session *session)
{
    uint64_t key = self->input.size;
    REQUIRE(!cgr_nest_visit(1, CGR_LIST(cgr_nest, cgr_session_inputs(session)),
                            CGR_EXPAND_COMPOSITES, fill_extremes, &key, self->error));
    succeeded(self, !cgr_session_run(session, self->error));
}

void trial_model(const trial *self, cgr_model *model, const cgr_nest *input)
{
    cgr_session *fast = run(self, model, input, false);
    cgr_session *plain = fast ? run(self, model, input, true) : NULL;
    if (plain) {
        REQUIRE(!cgr_nest_visit(
            2, CGR_LIST(cgr_nest, cgr_session_outputs(plain), cgr_session_outputs(fast)),
            CGR_EXPAND_COMPOSITES, same_shape, NULL, self->error));
        train(self, model, fast);
        run_on_extremes(self, fast);
        cgr_session_reset(plain);
        run_on_extremes(self, plain);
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
