/* Opening a model from a file, from memory or from parsed JSON, and checking it. */
#include "build/program.h"

#include <cgraph/file.h>
#include <cgraph/json.h>

#include <string.h>

static cgr_model *checked(cgr_model *model, cgr_status status, cgr_error *error)
{
    if (!status && !cgri_check_wiring(model, error))
        return model;
    cgr_model_release(model);
    return NULL;
}

static bool is_saved(const char *name)
{
    return cgr_ends_with(name, ".safetensors");
}

/* A file that a plugin imports is a spec by its name alone. */
static cgr_status import(cgr_model *model, const char *name, cgr_error *error)
{
    return cgri_model_load_spec(model, name ? cgr_text_new(model->arena, name, error) : NULL,
                                error);
}

static cgr_status load(cgr_model *model, const char *path, cgr_error *error)
{
    if (cgri_registry_file_type(model->registry, path))
        return import(model, path, error);
    if (!is_saved(path))
        return cgri_model_load_spec(model, cgr_json_load(model->arena, path, error), error);
    cgr_arena *opened = cgr_arena_new(cgr_arena_config(model->arena), error);
    FILE *file = opened ? cgr_file_open(opened, path, error) : NULL;
    cgr_status status = file ? cgri_model_restore(model, file, error) : error->status;
    cgr_arena_release(opened);
    return status;
}

static cgr_status parse(cgr_model *model, const void *bytes, size_t size, cgr_error *error)
{
    if (cgri_registry_file_type(model->registry, model->name)) {
        cgr_string copy = {cgr_duplicate(model->arena, bytes, size, 1, error), size};
        return import(model, copy.bytes ? cgri_model_embed(model, model->name, copy, error) : NULL,
                      error);
    }
    if (!is_saved(model->name))
        return cgri_model_load_spec(
            model, cgr_json_parse(model->arena, bytes, size, model->name, error), error);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the stream only reads
    FILE *file = fmemopen((void *)(uintptr_t)bytes, size, "rb");
    if (!file)
        return CGR_FAIL(error, CGR_ERROR_MEMORY, "%.500s: cannot be read from memory", model->name);
    cgr_status status = cgri_model_restore(model, file, error);
    (void)fclose(file);
    return status;
}

cgr_model *cgr_model_load(cgr_registry *registry, const char *path, cgr_error *error)
{
    cgr_model *model = cgri_model_create(registry, path, error);
    return model ? checked(model, load(model, path, error), error) : NULL;
}

cgr_model *cgr_model_parse(cgr_registry *registry, const void *bytes, size_t size, const char *name,
                           cgr_error *error)
{
    cgr_model *model = cgri_model_create(registry, name, error);
    return model ? checked(model, parse(model, bytes, size, error), error) : NULL;
}

cgr_model *cgri_model_scoped(cgr_registry *registry, const cgr_nest *spec, const char *scope,
                             cgr_error *error)
{
    const char *file = cgr_json_file(spec);
    cgr_model *model = spec ? cgri_model_create(registry, file ? file : "the spec", error) : NULL;
    if (!model)
        return NULL;
    model->scope = scope;
    return checked(
        model, cgri_model_load_spec(model, cgr_nest_copy(model->arena, spec, error), error), error);
}

cgr_model *cgr_model_new(cgr_registry *registry, const cgr_nest *spec, cgr_error *error)
{
    return cgri_model_scoped(registry, spec, "", error);
}
