/* The files that a spec reaches for, and the records that let a saved model do without them. */
#include "model/loader.h"

#include <cgraph/file.h>
#include <cgraph/json.h>

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static cgr_label address_of(const cgr_nest *node)
{
    cgr_label label;
    (void)snprintf(label.text, sizeof label.text, "%p", (const void *)node);
    return label;
}

const cgr_nest *cgri_model_inlined(const cgr_model *model, const cgr_nest *node)
{
    return cgr_map_get(model->inlined, address_of(node).text);
}

cgr_status cgri_model_inline(cgr_model *model, const cgr_nest *node, const cgr_nest *replacement,
                             cgr_error *error)
{
    const char *key = cgr_format(model->arena, error, "%s", address_of(node).text);
    return key && replacement ? cgr_map_put(model->inlined, key, replacement, error)
                              : error->status;
}

/* The path of a file that the spec names, and in `real` that path without links. */
static const char *find_file(const cgri_loader *loader, const cgr_nest *name,
                             char real[static PATH_MAX])
{
    if (loader->model->sealed)
        return CGR_FAIL_NULL(loader->error, CGR_ERROR_FORMAT,
                             "the saved model lacks its file %.500s", cgr_nest_text(name));
    const char *path =
        cgr_file_beside(loader->arena, cgr_json_file(name), cgr_nest_text(name), loader->error);
    if (path && !realpath(path, real))
        (void)snprintf(real, PATH_MAX, "%s", path); /* opening it will give the reason */
    return path;
}

static cgri_include *parse_once(const cgri_loader *loader, const char *path, const char *real)
{
    cgri_include *include = cgr_map_get(loader->includes, real);
    if (include)
        return include;
    include = cgr_alloc(loader->arena, 1, sizeof *include, loader->error);
    const char *key = cgr_format(loader->arena, loader->error, "%s", real);
    if (!include || !key)
        return NULL;
    include->json = cgr_json_load(loader->arena, path, loader->error);
    return include->json && !cgr_map_put(loader->includes, key, include, loader->error) ? include
                                                                                        : NULL;
}

cgri_include *cgri_include_file(cgri_loader *loader, const cgr_nest *name)
{
    char real[PATH_MAX];
    const char *path = find_file(loader, name, real);
    cgri_include *include = path ? parse_once(loader, path, real) : NULL;
    if (include && include->open)
        include = CGR_FAIL_NULL(loader->error, CGR_ERROR_SPEC,
                                "a cycle of includes leads back to %.500s", path);
    if (include && !cgri_model_inline(loader->model, name, include->json, loader->error))
        return include;
    cgr_json_blame(name, loader->error);
    return NULL;
}

static size_t room_left(const cgr_model *model)
{
    return cgr_arena_config(model->arena)->max_memory - model->bytes;
}

static cgr_status blame_limit(const cgr_model *model, cgr_error *error)
{
    return cgr_error_append(error, ", all that is left of the memory limit of %zu (max_memory)",
                            cgr_arena_config(model->arena)->max_memory);
}

static cgr_status check_fits(const cgr_model *model, const char *name, size_t size,
                             cgr_error *error)
{
    if (size <= room_left(model))
        return CGR_OK;
    cgr_error_set(error, CGR_ERROR_LIMIT, "%.500s: larger than %zu bytes", name, room_left(model));
    return blame_limit(model, error);
}

cgr_status cgri_model_keep_file(cgr_model *model, const char *key, const cgr_tensor *file,
                                cgr_error *error)
{
    size_t size = cgr_shape_bytes(cgr_tensor_shape(file));
    if (check_fits(model, key, size, error) || cgr_map_put(model->files, key, file, error))
        return error->status;
    model->bytes += size;
    return CGR_OK;
}

static cgr_status store_file(cgr_model *model, const char *key, cgr_string content,
                             cgr_error *error)
{
    cgr_shape shape = {.dtype = CGR_UINT8, .rank = 1, .dims = {content.size}};
    void *bytes = (void *)(uintptr_t)content.bytes; // NOLINT(performance-no-int-to-ptr): only read
    const cgr_tensor *tensor = key ? cgr_tensor_wrap(model->arena, &shape, bytes, error) : NULL;
    return tensor ? cgri_model_keep_file(model, key, tensor, error) : error->status;
}

bool cgri_is_embedded(const char *name)
{
    return strncmp(name, "$file/", strlen("$file/")) == 0;
}

/* The number keeps files of one name apart. A sibling is embedded under this name, "/" and its own.
 */
static const char *embed(cgr_model *model, const char *path, cgr_string content, cgr_error *error)
{
    const char *slash = strrchr(path, '/');
    const char *key = cgr_format(model->arena, error, "$file/%zu/%s", cgr_map_size(model->files),
                                 slash ? slash + 1 : path);
    return store_file(model, key, content, error) ? NULL : key;
}

const char *cgri_model_embed(cgr_model *model, const char *path, cgr_string content,
                             cgr_error *error)
{
    if (check_fits(model, path, content.size, error))
        return NULL;
    content.bytes = cgr_duplicate(model->arena, content.bytes, content.size, 1, error);
    return content.bytes ? embed(model, path, content, error) : NULL;
}

static cgr_status read_file(const cgri_loader *loader, const char *path, cgr_string *content)
{
    cgr_status status =
        cgr_file_read(loader->arena, path, room_left(loader->model), content, loader->error);
    return status == CGR_ERROR_LIMIT ? blame_limit(loader->model, loader->error) : status;
}

/* The embedded name of the file that the spec names; the first request reads it. */
static const char *embed_named(const cgri_loader *loader, const cgr_nest *name)
{
    cgr_model *model = loader->model;
    const cgr_nest *renamed = cgri_model_inlined(model, name);
    const char *key = cgr_nest_text(renamed ? renamed : name);
    if (cgr_map_get(model->files, key))
        return key;
    char real[PATH_MAX];
    cgr_string content;
    const char *path = find_file(loader, name, real);
    key = path && !read_file(loader, path, &content) ? embed(model, path, content, loader->error)
                                                     : NULL;
    if (!key || cgri_model_inline(model, name, cgr_text_new(loader->arena, key, loader->error),
                                  loader->error))
        return NULL;
    return key;
}

static cgr_status embed_sibling(const cgri_loader *loader, const cgr_nest *name,
                                const char *sibling, const char *key)
{
    if (!cgri_model_inlined(loader->model, name))
        return CGR_FAIL(loader->error, CGR_ERROR_FILE,
                        "the model did not come from a folder, and lacks its file %.500s", sibling);
    char folder[PATH_MAX];
    char real[PATH_MAX];
    const char *path = find_file(loader, name, real);
    const char *here = path ? cgr_file_beside(loader->arena, path, ".", loader->error) : NULL;
    path = here ? cgr_file_beside(loader->arena, path, sibling, loader->error) : NULL;
    if (!path)
        return loader->error->status;
    if (!realpath(here, folder) || !realpath(path, real))
        return CGR_FAIL(loader->error, CGR_ERROR_FILE, "%.500s: cannot open: %s", path,
                        strerror(errno));
    size_t size = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    if (sibling[0] == '/' || strncmp(real, folder, size) != 0 || real[size] != '/')
        return CGR_FAIL(loader->error, CGR_ERROR_FILE, "%.500s lies outside the model's folder",
                        sibling);
    cgr_string content;
    return read_file(loader, path, &content)
               ? loader->error->status
               : store_file(loader->model, key, content, loader->error);
}

cgr_status cgr_load_file(cgr_load *load, const cgr_nest *name, const char *sibling,
                         cgr_string *content)
{
    const cgri_loader *loader = ((cgri_load *)load)->loader;
    if (!cgr_nest_text(name))
        return CGR_FAIL_AT(load->error, name, "expected a file's name, not %s",
                           cgr_nest_label(name).text);
    const char *key = embed_named(loader, name);
    if (key && sibling) {
        key = cgr_format(load->arena, load->error, "%s/%s", key, sibling);
        if (key && !cgr_map_get(loader->model->files, key) &&
            embed_sibling(loader, name, sibling, key))
            key = NULL;
    }
    if (!key)
        return cgr_json_blame(name, load->error);
    const cgr_tensor *file = cgr_map_get(loader->model->files, key);
    *content = (cgr_string){cgr_tensor_data(file), cgr_shape_bytes(cgr_tensor_shape(file))};
    return CGR_OK;
}
