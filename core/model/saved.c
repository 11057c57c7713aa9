/* Saved models. docs/files.md gives the format. */
#include "base/file.h"
#include "model/model.h"

#include <cgraph/json.h>
#include <cgraph/tensorfile.h>

#include <string.h>

static void write_node(const cgr_model *model, cgr_text *text, const cgr_nest *node);

static void write_plain(cgr_text *text, const cgr_nest *node)
{
    text->failed |= !node;
    if (node)
        cgr_json_write(text, node, 0);
}

/* `first` is a member to write before the object's own, or NULL; `replaced` a key to leave out. */
static void write_object(const cgr_model *model, cgr_text *text, const cgr_nest *object,
                         const char *first, const char *replaced)
{
    cgr_text_format(text, "{%s", first ? first : "");
    const char *comma = first ? "," : "";
    for (size_t i = 0; i < cgr_nest_size(object); i++) {
        const char *key = cgr_nest_keys(object)[i];
        if (replaced && strcmp(key, replaced) == 0)
            continue;
        cgr_text_format(text, "%s", comma);
        write_plain(text, cgr_text_new(text->arena, key, text->error));
        cgr_text_add(text, ":", 1);
        write_node(model, text, cgr_nest_item(object, i));
        comma = ",";
    }
    cgr_text_add(text, "}", 1);
}

static bool has_root_keys(const cgr_nest *spec)
{
    return cgr_nest_get(spec, "components") || cgr_nest_get(spec, "input_space") ||
           cgr_nest_get(spec, "plugins") || cgr_nest_get(spec, "$schema");
}

/* Writes the spec with each include in place. */
static void write_node(const cgr_model *model, cgr_text *text, const cgr_nest *node)
{
    size_t limit = cgr_arena_config(text->arena)->max_record;
    if (!text->failed && text->size > limit) {
        cgr_error_set(text->error, CGR_ERROR_LIMIT,
                      "the spec with its includes is past the limit of %zu bytes", limit);
        text->failed = true;
    }
    if (text->failed)
        return;
    const cgr_nest *inlined = cgr_nest_text(node) ? cgri_model_inlined(model, node) : NULL;
    if (inlined && has_root_keys(inlined)) {
        write_object(model, text, inlined, "\"$included\":true", "$included");
    } else if (inlined) {
        write_node(model, text, inlined);
    } else if (cgr_nest_kind(node) == CGR_KIND_DICT) {
        write_object(model, text, node, NULL, NULL);
    } else if (cgr_nest_kind(node) == CGR_KIND_LIST) {
        cgr_text_add(text, "[", 1);
        for (size_t i = 0; i < cgr_nest_size(node); i++) {
            cgr_text_add(text, ",", i ? 1 : 0);
            write_node(model, text, cgr_nest_item(node, i));
        }
        cgr_text_add(text, "]", 1);
    } else {
        write_plain(text, node);
    }
}

static const cgr_nest *finished(cgr_text *text)
{
    const char *bytes = cgr_text_finish(text);
    return bytes ? cgr_text_new(text->arena, bytes, text->error) : NULL;
}

/* A space that the host gave becomes the root's, so a root in a short form is spelled out. */
static const cgr_nest *spec_text(const cgr_model *model, cgr_arena *scratch, cgr_error *error)
{
    cgr_text text = {.arena = scratch, .error = error};
    const cgr_nest *spec = model->spec;
    if (!model->space_json) {
        write_node(model, &text, spec);
        return finished(&text);
    }
    cgr_text first = text;
    cgr_text_format(&first, "\"input_space\":");
    write_plain(&first, model->space_json);
    if (cgr_nest_kind(spec) == CGR_KIND_LIST || cgr_nest_kind(spec) == CGR_KIND_TEXT) {
        const cgr_type *type = model->root->type;
        bool file =
            cgr_nest_text(spec) && cgri_registry_file_type(model->registry, cgr_nest_text(spec));
        if (file)
            cgr_text_format(&first, ",\"type\":\"%s\",\"file\":", type->name);
        else
            cgr_text_format(&first,
                            ",\"%s\":", cgr_nest_text(spec) ? "type" : type->options[0]->name);
        write_node(model, &first, spec);
        spec = NULL;
    }
    if (!cgr_text_finish(&first))
        return NULL;
    write_object(model, &text, spec, first.bytes, "input_space");
    return finished(&text);
}

static const cgr_nest *spaces_text(const cgr_model *model, cgr_arena *scratch, cgr_error *error)
{
    size_t count = cgr_map_size(model->method_spaces);
    const char *const *methods = cgr_map_keys(model->method_spaces);
    const cgr_nest **spaces = cgr_alloc(scratch, count, sizeof *spaces, error);
    for (size_t i = 0; spaces && i < count; i++)
        spaces[i] = ((const cgri_space *)cgr_map_get(model->method_spaces, methods[i]))->json;
    cgr_text text = {.arena = scratch, .error = error};
    write_plain(&text, spaces ? cgr_dict_new(scratch, count, methods, spaces, error) : NULL);
    return finished(&text);
}

typedef struct gathering {
    cgr_arena *scratch;
    const char **names;
    const cgr_tensor **tensors;
    size_t count;
    cgr_error *error;
} gathering;

static void gather(gathering *all, const char *name, const cgr_shape *shape, void *data)
{
    all->names[all->count] = name;
    all->tensors[all->count++] = cgr_tensor_wrap(all->scratch, shape, data, all->error);
}

static const cgr_nest *all_tensors(const cgr_model *model, const cgr_nest *extras,
                                   cgr_arena *scratch, cgr_error *error)
{
    size_t count =
        cgr_map_size(model->parameters) + cgr_map_size(model->files) + cgr_nest_size(extras);
    gathering all = {scratch, cgr_alloc(scratch, count, sizeof(char *), error),
                     cgr_alloc(scratch, count, sizeof(cgr_tensor *), error), 0, error};
    if (!all.names || !all.tensors)
        return NULL;
    for (size_t i = 0; i < cgr_map_size(model->parameters); i++) {
        const cgri_parameter *parameter =
            cgr_map_get(model->parameters, cgr_map_keys(model->parameters)[i]);
        gather(&all, parameter->path, &parameter->shape, parameter->data);
    }
    for (size_t i = 0; i < cgr_map_size(model->files); i++) {
        const char *name = cgr_map_keys(model->files)[i];
        const cgr_tensor *file = cgr_map_get(model->files, name);
        gather(&all, name, cgr_tensor_shape(file), cgr_tensor_data(file));
    }
    for (size_t i = 0; i < cgr_nest_size(extras); i++) {
        const cgr_tensor *extra = cgr_nest_item(extras, i);
        gather(&all, cgr_nest_keys(extras)[i], cgr_tensor_shape(extra), cgr_tensor_data(extra));
    }
    return cgr_dict_new(scratch, count, all.names, all.tensors, error);
}

static bool promises_another_format(const cgr_model *model, const char *name)
{
    return cgr_ends_with(name, ".json") || cgr_ends_with(name, ".onnx") ||
           cgri_registry_file_type(model->registry, name);
}

static cgr_status check_name(const cgr_model *model, const char *path, cgr_error *error)
{
    char target[PATH_MAX];
    if (cgri_file_target(path, target, error))
        return error->status;
    const char *name = promises_another_format(model, path) ? path : target;
    if (!promises_another_format(model, name))
        return CGR_OK;
    return CGR_FAIL(error, CGR_ERROR_VALUE,
                    "%.500s: a saved model is a safetensors file, not %.40s: give it another "
                    "ending, such as .safetensors",
                    path, strrchr(name, '.'));
}

static cgr_status give_up(FILE *file, void *opened, cgr_error *error)
{
    (void)file;
    *(bool *)opened = true;
    return CGR_FAIL(error, CGR_ERROR_FILE, "only a probe");
}

cgr_status cgr_model_can_save(const cgr_model *model, const char *path, cgr_error *error)
{
    if (check_name(model, path, error))
        return error->status;
    bool opened = false;
    cgr_status status = cgr_file_replace(path, give_up, &opened, error);
    return opened ? CGR_OK : status;
}

cgr_status cgri_model_save(cgr_model *model, const char *path, const cgr_nest *extras,
                           cgr_error *error)
{
    if (check_name(model, path, error))
        return error->status;
    cgr_arena *scratch = cgr_arena_new(cgr_arena_config(model->arena), error);
    if (!scratch)
        return CGR_ERROR_MEMORY;
    pthread_mutex_lock(&model->lock);
    const char *keys[] = {"cgraph.format", "cgraph.spec", "cgraph.spaces"};
    size_t count = cgr_map_size(model->method_spaces) ? 3 : 2;
    const cgr_nest *texts[] = {cgr_text_new(scratch, CGRI_FORMAT, error),
                               spec_text(model, scratch, error),
                               count == 3 ? spaces_text(model, scratch, error) : NULL};
    cgr_safetensors content = {all_tensors(model, extras, scratch, error),
                               cgr_dict_new(scratch, count, keys, texts, error)};
    cgr_status status = content.tensors && content.metadata
                            ? cgr_safetensors_write(scratch, path, &content, error)
                            : cgr_error_prefix(error, "%.500s: ", path);
    pthread_mutex_unlock(&model->lock);
    cgr_arena_release(scratch);
    return status;
}

cgr_status cgr_model_save(cgr_model *model, const char *path, cgr_error *error)
{
    return cgri_model_save(model, path, NULL, error);
}

static const cgr_nest *parse_entry(cgr_model *model, const cgr_nest *metadata, const char *key,
                                   cgr_error *error)
{
    const char *text = cgr_get_text(metadata, key);
    return text ? cgr_json_parse(model->arena, text, strlen(text), model->name, error) : cgr_none();
}

static cgr_status restore(cgr_model *model, cgr_arena *store, FILE *file, cgr_error *error)
{
    cgr_safetensors content;
    if (cgr_safetensors_read(store, file, model->name, &content, error) ||
        cgri_check_format(content.metadata, model->name, error) ||
        cgr_arena_hold(model->arena, store, error))
        return error->status;
    if (!cgr_has(content.metadata, "cgraph.format") ||
        !cgr_get_text(content.metadata, "cgraph.spec"))
        return CGR_FAIL(error, CGR_ERROR_FORMAT,
                        "%.500s: not a saved model: its metadata lacks cgraph.format or "
                        "cgraph.spec. Tensors alone go with a spec, as --weights",
                        model->name);
    for (size_t i = 0; i < cgr_nest_size(content.tensors); i++) {
        const char *name = cgr_nest_keys(content.tensors)[i];
        if (cgri_is_embedded(name) &&
            cgri_model_keep_file(model, name, cgr_nest_item(content.tensors, i), error))
            return error->status;
    }
    model->sealed = true;
    const cgr_nest *spaces = parse_entry(model, content.metadata, "cgraph.spaces", error);
    if (!spaces || cgri_model_load_spec(
                       model, parse_entry(model, content.metadata, "cgraph.spec", error), error))
        return error->status;
    for (size_t i = 0; cgr_nest_keys(spaces) && i < cgr_nest_size(spaces); i++)
        if (cgr_model_set_space(model, cgr_nest_keys(spaces)[i], cgr_nest_item(spaces, i), error))
            return error->status;
    return cgri_model_adopt(model, store, content.tensors, model->name, error);
}

cgr_status cgri_model_restore(cgr_model *model, FILE *file, cgr_error *error)
{
    cgr_arena *store = cgr_arena_new(cgr_arena_config(model->arena), error);
    cgr_status status = store ? restore(model, store, file, error) : CGR_ERROR_MEMORY;
    cgr_arena_release(store);
    return status;
}
