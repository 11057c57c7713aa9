/* Opening a model from a file, from memory or from parsed JSON, and checking it. */
#include "trace/trace.h"

#include <cgraph/file.h>
#include <cgraph/json.h>

#include <string.h>
#include <sys/stat.h>

enum {
    START_SIZE = 9 /* bytes that tell a saved model */
};

static cgr_model *checked(cgr_model *model, cgr_status status, cgr_error *error)
{
    if (!status && !cgri_check_wiring(model, error))
        return model;
    cgr_model_release(model);
    return NULL;
}

/* The header's length, in 8 bytes, is below 4 GiB, and then the header opens. No JSON starts so.
 * Under the usual ending, anything else is a damaged model and not a spec. */
static bool is_saved(const char *name, const char *start, size_t size)
{
    return cgr_ends_with(name, ".safetensors") ||
           (size >= START_SIZE && memcmp(start + 4, "\0\0\0\0{", 5) == 0);
}

/* A pipe gives its bytes only once, so it is left alone. */
static cgr_status peek(cgr_arena *scratch, const char *path, char start[static START_SIZE],
                       size_t *size, cgr_error *error)
{
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return CGR_OK;
    FILE *file = cgr_file_open(scratch, path, error);
    if (!file)
        return error->status;
    *size = fread(start, 1, START_SIZE, file);
    return CGR_OK;
}

/* A file that a plugin imports is a spec by its name alone. */
static cgr_status import(cgr_model *model, const char *name, cgr_error *error)
{
    return cgri_model_load_spec(model, name ? cgr_text_new(model->arena, name, error) : NULL,
                                error);
}

static cgr_status read_file(cgr_model *model, cgr_arena *scratch, const char *path,
                            cgr_error *error)
{
    char start[START_SIZE];
    size_t size = 0;
    if (peek(scratch, path, start, &size, error))
        return error->status;
    if (!is_saved(path, start, size))
        return cgri_model_load_spec(model, cgr_json_load(model->arena, path, error), error);
    FILE *file = cgr_file_open(scratch, path, error);
    return file ? cgri_model_restore(model, file, error) : error->status;
}

static cgr_status load(cgr_model *model, const char *path, cgr_error *error)
{
    if (cgri_registry_file_type(model->registry, path))
        return import(model, path, error);
    cgr_arena *scratch = cgr_arena_new(cgr_arena_config(model->arena), error);
    cgr_status status = scratch ? read_file(model, scratch, path, error) : CGR_ERROR_MEMORY;
    cgr_arena_release(scratch);
    return status;
}

static cgr_status parse(cgr_model *model, const void *bytes, size_t size, cgr_error *error)
{
    if (cgri_registry_file_type(model->registry, model->name))
        return import(model, cgri_model_embed(model, model->name, (cgr_string){bytes, size}, error),
                      error);
    if (!is_saved(model->name, bytes, size))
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
