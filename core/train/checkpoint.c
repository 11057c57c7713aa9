/* Checkpoints. docs/files.md gives the format. */
#include "train/train.h"

#include <inttypes.h>
#include <string.h>

#define STEPS "$steps"
#define NOTES "$notes/"

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static cgr_status check_notes(const cgr_nest *notes, cgr_error *error)
{
    if (notes && cgr_nest_kind(notes) != CGR_KIND_DICT)
        return CGR_FAIL(error, CGR_ERROR_VALUE, "notes are a dict of tensors, not %s",
                        cgr_nest_label(notes).text);
    for (size_t i = 0; i < cgr_nest_size(notes); i++)
        if (!cgr_tensor_data(cgr_nest_item(notes, i)))
            return CGR_FAIL(error, CGR_ERROR_VALUE,
                            "the note \"%.80s\" must be a tensor with data, not %s",
                            cgr_nest_keys(notes)[i], cgr_nest_label(cgr_nest_item(notes, i)).text);
    return CGR_OK;
}

static const cgr_nest *extras(const cgr_trainer *trainer, const cgr_nest *notes, cgr_arena *scratch,
                              cgr_error *error)
{
    const cgr_map *annex = trainer->annex.parameters;
    size_t most = 1 + cgr_map_size(annex) + cgr_nest_size(notes);
    const char **names = cgr_alloc(scratch, most, sizeof *names, error);
    const cgr_tensor **tensors = cgr_alloc(scratch, most, sizeof *tensors, error);
    if (!names || !tensors || check_notes(notes, error))
        return NULL;
    size_t count = 0;
    names[count] = STEPS;
    tensors[count++] =
        cgr_tensor_new(scratch, &(cgr_shape){.dtype = CGR_INT64}, &trainer->steps, error);
    for (size_t i = 0; i < cgr_map_size(annex); i++) {
        const cgri_parameter *parameter = cgr_map_get(annex, cgr_map_keys(annex)[i]);
        if (!parameter->used)
            continue;
        names[count] = parameter->path;
        tensors[count++] = cgr_tensor_wrap(scratch, &parameter->shape, parameter->data, error);
    }
    for (size_t i = 0; i < cgr_nest_size(notes); i++) {
        names[count] = cgr_format(scratch, error, NOTES "%s", cgr_nest_keys(notes)[i]);
        if (!names[count])
            return NULL;
        tensors[count++] = cgr_nest_item(notes, i);
    }
    return cgr_dict_new(scratch, count, names, tensors, error);
}

/* An update can overflow though its loss and gradient were finite. Only the next step would tell.
 */
static cgr_status check_parameters(const cgr_trainer *trainer, const char *path, cgr_error *error)
{
    for (size_t i = 0; i < cgr_map_size(trainer->finite); i++) {
        const cgri_parameter *weights =
            cgr_map_get(trainer->model->parameters, cgr_map_keys(trainer->finite)[i]);
        if (weights && !cgri_all_finite(weights->data, cgr_shape_count(&weights->shape)))
            return CGR_FAIL(error, CGR_ERROR_RUN,
                            "%.500s: not written, as %.200s is not finite after step %" PRIu64,
                            path, weights->path, trainer->steps);
    }
    return CGR_OK;
}

cgr_status cgr_trainer_save(cgr_trainer *trainer, const char *path, const cgr_nest *notes,
                            cgr_error *error)
{
    if (check_parameters(trainer, path, error))
        return error->status;
    cgr_arena *scratch = cgr_arena_new(cgr_arena_config(trainer->arena), error);
    const cgr_nest *tensors = scratch ? extras(trainer, notes, scratch, error) : NULL;
    cgr_status status =
        tensors ? cgri_model_save(trainer->model, path, tensors, error) : error->status;
    cgr_arena_release(scratch);
    return status;
}

static bool is_count(const cgr_tensor *tensor)
{
    const cgr_shape *shape = cgr_tensor_shape(tensor);
    return shape && shape->dtype == CGR_INT64 && !shape->rank &&
           *(const int64_t *)cgr_tensor_data(tensor) >= 0;
}

static const cgr_nest *read_notes(cgr_arena *store, const cgr_nest *tensors, cgr_error *error)
{
    const char **names = cgr_alloc(store, cgr_nest_size(tensors), sizeof *names, error);
    const cgr_tensor **notes = cgr_alloc(store, cgr_nest_size(tensors), sizeof *notes, error);
    if (!names || !notes)
        return NULL;
    size_t count = 0;
    for (size_t i = 0; i < cgr_nest_size(tensors); i++) {
        names[count] = cgr_nest_keys(tensors)[i];
        if (starts_with(names[count], NOTES)) {
            names[count] += strlen(NOTES);
            notes[count++] = cgr_nest_item(tensors, i);
        }
    }
    return cgr_dict_new(store, count, names, notes, error);
}

static cgr_map *read_annex(cgr_arena *store, const cgr_nest *tensors, const char *path,
                           cgr_error *error)
{
    cgr_map *annex = cgr_map_new(store, error);
    for (size_t i = 0; annex && i < cgr_nest_size(tensors); i++) {
        const char *name = cgr_nest_keys(tensors)[i];
        const cgr_tensor *tensor = cgr_nest_item(tensors, i);
        bool count = starts_with(name, "$updates/");
        if (count && !is_count(tensor))
            return CGR_FAIL_NULL(error, CGR_ERROR_FORMAT, "%.500s: %.200s is no count", path, name);
        if (!count && !starts_with(name, "$optimizer/") && !starts_with(name, "$loss"))
            continue;
        cgri_parameter read = {.path = name,
                               .shape = *cgr_tensor_shape(tensor),
                               .data = cgr_tensor_data(tensor),
                               .used = true};
        const cgri_parameter *kept = cgr_duplicate(store, &read, 1, sizeof read, error);
        if (!kept || cgr_map_put(annex, name, kept, error))
            return NULL;
    }
    return annex;
}

static const cgr_nest *resume(cgr_trainer *trainer, cgr_arena *store, const char *path,
                              cgr_error *error)
{
    cgr_safetensors content = {0};
    if (cgri_read_weights(store, path, &content, error))
        return NULL;
    const cgr_tensor *steps = cgr_nest_get(content.tensors, STEPS);
    if (!is_count(steps))
        return CGR_FAIL_NULL(error, CGR_ERROR_FORMAT,
                             "%.500s: not a checkpoint: it holds no count of steps. To start from "
                             "its parameters, give it as weights",
                             path);
    const cgr_nest *notes = read_notes(store, content.tensors, error);
    cgr_map *annex = notes ? read_annex(store, content.tensors, path, error) : NULL;
    if (!annex || cgr_arena_hold(trainer->arena, store, error) ||
        cgri_model_adopt(trainer->model, store, content.tensors, path, error))
        return NULL;
    trainer->annex.parameters = annex;
    memcpy(&trainer->steps, cgr_tensor_data(steps), sizeof trainer->steps);
    return notes;
}

const cgr_nest *cgr_trainer_resume(cgr_trainer *trainer, const char *path, cgr_error *error)
{
    if (trainer->started)
        return CGR_FAIL_NULL(error, CGR_ERROR_VALUE,
                             "%.500s: a trainer resumes before any of its tasks is used", path);
    cgr_arena *store = cgr_arena_new(cgr_arena_config(trainer->arena), error);
    const cgr_nest *notes = resume(trainer, store, path, error);
    cgr_arena_release(store);
    return notes;
}
