/* The readers of npy and safetensors, the latter in each of its roles. */
#include "trial.h"

enum {
    MOST_PARTS = 8,
    PART_BYTES = 16
};

void fuzz_npy(const trial *self)
{
    const cgr_tensor *tensor = cgr_npy_read(self->arena, trial_stream(self), "a.npy", self->error);
    if (succeeded(self, tensor))
        trial_print(self, tensor, CGR_JSON_TYPED);
}

static void read_rows(const trial *self)
{
    cgr_safetensors_stream *stream =
        cgr_safetensors_stream_new(self->arena, trial_stream(self), "rows", self->error);
    const cgr_nest *rows = cgr_none();
    for (size_t i = 0; rows && i < MOST_PARTS; i++)
        if (!succeeded(self, stream && !cgr_safetensors_stream_next(stream, self->arena, PART_BYTES,
                                                                    &rows, self->error)))
            return;
}

static void read_batches(const trial *self, const char *path)
{
    const char *options =
        cgr_format(self->arena, self->error,
                   "{\"type\": \"tensors\", \"batch_size\": 3, \"files\": \"%s\"}", path);
    REQUIRE(options);
    trial_source(self, cgr_source_new(self->registry, trial_json(self, options), self->error));
}

/* Takes a step from the checkpoint, with the model's own input for its target. */
static void resume(const trial *self, cgr_model *model, const char *path)
{
    cgr_error *error = self->error;
    const cgr_nest *optimizer = trial_json(self, "{\"type\": \"adam\", \"learning_rate\": 0.1}");
    const cgr_nest *batch = cgr_space_read(self->arena, NULL, trial_json(self, "[[1, 2]]"), error);
    cgr_trainer *trainer =
        cgr_trainer_new(model, CGR_SIZED(cgr_training, .optimizer = optimizer, .length = 9), error);
    const cgr_nest *notes = trainer ? cgr_trainer_resume(trainer, path, error) : NULL;
    cgr_task *task =
        notes ? cgr_trainer_task(trainer, NULL, trial_json(self, "\"mse\""), error) : NULL;
    succeeded(self, task && !cgr_task_step(task, batch, batch, NULL, error));
    cgr_trainer_release(trainer);
}

void fuzz_safetensors(const trial *self)
{
    read_rows(self);
    cgr_safetensors content;
    if (!succeeded(self, !cgr_safetensors_read(self->arena, trial_stream(self), "whole", &content,
                                               self->error)))
        return;
    trial_print(self, content.metadata, 0);

    const char *path = trial_file(self, "model.safetensors");
    read_batches(self, path);
    cgr_model *model = cgr_model_load(self->registry, path, self->error);
    if (succeeded(self, model)) {
        trial_model(self, model, NULL);
        succeeded(self, !cgr_model_load_weights(model, path, self->error));
        resume(self, model, path);
    }
    cgr_model_release(model);
}
