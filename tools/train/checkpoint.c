/* The notes of a checkpoint are "loss", the latest, and "positions": for each task, its pass and
 * the batches of it that were used. */
#include "checkpoint.h"
#include "common/guard.h"

static cgr_shape positions_shape(const job *self)
{
    return (cgr_shape){.dtype = CGR_INT64, .rank = 2, .dims = {self->task_count, 2}};
}

static const cgr_nest *make_notes(const job *self, cgr_arena *arena, cgr_error *error)
{
    cgr_shape shape = positions_shape(self);
    const cgr_tensor *positions = cgr_tensor_new(arena, &shape, NULL, error);
    const cgr_tensor *loss = cgr_tensor_new(arena, &(cgr_shape){0}, &self->loss, error);
    position *rows = cgr_tensor_data(positions);
    for (size_t i = 0; rows && i < self->task_count; i++)
        rows[i] = self->tasks[i].used;
    return cgr_dict_new(arena, 2, CGR_NAMES("loss", "positions"),
                        CGR_LIST(cgr_nest, loss, positions), error);
}

cgr_status checkpoint_save(const job *self, cgr_error *error)
{
    if (!job_saves(self))
        return CGR_OK;
    cgr_arena *scratch = cgr_arena_new(cgr_arena_config(self->context->arena), error);
    const cgr_nest *notes = scratch ? make_notes(self, scratch, error) : NULL;
    cgr_status status =
        notes ? cgr_trainer_save(self->trainer, self->settings->save, notes, error) : error->status;
    cgr_arena_release(scratch);
    return status;
}

cgr_status checkpoint_resume(job *self, cgr_error *error)
{
    const char *path = self->settings->resume;
    if (!path)
        return CGR_OK;
    self->context->guard->succeeding = true;
    const cgr_nest *notes = cgr_trainer_resume(self->trainer, path, error);
    self->context->guard->succeeding = false;
    if (!notes)
        return error->status;
    const cgr_tensor *positions = cgr_nest_get(notes, "positions");
    const cgr_tensor *loss = cgr_nest_get(notes, "loss");
    cgr_shape shape = positions_shape(self);
    if (!positions || !cgr_shape_equal(cgr_tensor_shape(positions), &shape))
        return CGR_FAIL(error, CGR_ERROR_FORMAT,
                        "%.500s: not the checkpoint of a job with %zu task%s. To start from its "
                        "parameters, give it to --weights",
                        path, self->task_count, self->task_count == 1 ? "" : "s");
    if (loss && cgr_shape_equal(cgr_tensor_shape(loss), &(cgr_shape){0}))
        self->loss = *(const float *)cgr_tensor_data(loss);

    const position *rows = cgr_tensor_data(positions);
    for (size_t i = 0; i < self->task_count; i++) {
        if (rows[i].batches > cgr_trainer_steps(self->trainer))
            return CGR_FAIL(error, CGR_ERROR_FORMAT,
                            "%.500s: damaged: it claims more batches than steps", path);
        self->tasks[i].used = rows[i];
        if (feed_seek(self->tasks[i].data, rows[i], error))
            return error->status;
    }
    return CGR_OK;
}
