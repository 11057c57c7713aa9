/* JSON text to plain nests, by way of Jansson's tree. */
#include "value/json.h"

#include <cgraph/file.h>

#include <jansson.h>
#include <string.h>

typedef struct importer {
    cgr_arena *arena;
    size_t levels_left;
    cgr_error *error;
} importer;

static cgr_nest *import(importer *self, json_t *json, const cgr_nest *parent);

static cgr_nest *import_leaf(const importer *self, const json_t *json)
{
    if (json_is_string(json)) {
        cgr_string string = {json_string_value(json), json_string_length(json)};
        return cgri_text_node(self->arena, string, self->error);
    }
    cgr_nest *node = cgri_node_new(self->arena, CGR_KIND_NONE, self->error);
    if (!node)
        return NULL;
    if (json_is_real(json)) {
        node->kind = CGR_KIND_REAL;
        node->real = json_real_value(json);
    } else if (json_is_integer(json)) {
        node->kind = CGR_KIND_INTEGER;
        node->integer = json_integer_value(json);
    } else if (json_is_boolean(json)) {
        node->kind = CGR_KIND_FLAG;
        node->flag = json_is_true(json);
    }
    return node;
}

static cgr_nest *open_dict(const importer *self, json_t *object)
{
    size_t count = json_object_size(object);
    cgr_nest *dict = cgri_container_open(self->arena, CGR_KIND_DICT, count, self->error);
    const char **keys = dict ? cgr_alloc(self->arena, count, sizeof *keys, self->error) : NULL;
    if (!keys)
        return NULL;
    void *entry = json_object_iter(object);
    for (size_t i = 0; i < count; i++, entry = json_object_iter_next(object, entry))
        keys[i] = json_object_iter_key(entry);
    return cgri_dict_set_keys(dict, keys, self->error) ? dict : NULL;
}

static cgr_nest *import_items(importer *self, json_t *json, cgr_nest *nest)
{
    cgri_container *own = nest->container;
    self->levels_left--;
    for (size_t i = 0; i < own->count; i++) {
        json_t *source = own->keys ? json_object_get(json, own->keys[i]) : json_array_get(json, i);
        cgr_nest *item = import(self, source, nest);
        if (!item)
            return NULL;
        item->index = (uint32_t)i;
        own->items[i] = item;
    }
    self->levels_left++;
    cgri_container_measure(nest);
    return nest;
}

static cgr_nest *import(importer *self, json_t *json, const cgr_nest *parent)
{
    cgr_nest *node = NULL;
    if (!json_is_object(json) && !json_is_array(json))
        node = import_leaf(self, json);
    else if (self->levels_left == 0)
        cgri_fail_depth(cgr_arena_config(self->arena), self->error);
    else if (json_is_object(json))
        node = open_dict(self, json);
    else
        node = cgri_container_open(self->arena, CGR_KIND_LIST, json_array_size(json), self->error);
    if (!node)
        return NULL;
    node->parent = parent;
    return cgri_has_items(node) ? import_items(self, json, node) : node;
}

static void fail_syntax(const json_error_t *fault, cgri_position start, const cgr_config *config,
                        cgr_error *error)
{
    if (json_error_code(fault) == json_error_stack_overflow)
        cgri_fail_depth(config, error);
    else if (json_error_code(fault) == json_error_out_of_memory || fault->text[0] == '\0')
        cgr_error_set(error, CGR_ERROR_MEMORY, "out of memory");
    else
        cgr_error_set(error, CGR_ERROR_FORMAT, "%s", fault->text);
    error->located = true;
    size_t lines = fault->line > 1 ? (size_t)fault->line - 1 : 0;
    size_t column = fault->column > 0 ? (size_t)fault->column : 0;
    cgr_error_prefix(error, "%s:%zu:%zu: ", start.file, start.line + lines,
                     lines ? column : start.column + column);
}

cgr_status cgri_fail_record(const cgr_config *config, cgr_error *error)
{
    cgr_error_set(error, CGR_ERROR_LIMIT, "a JSON value is past the size limit of %zu bytes (",
                  config->max_record);
    size_t mebibyte = (size_t)1 << 20;
    if (config->max_record % mebibyte == 0)
        cgr_error_append(error, "%zu MiB, ", config->max_record / mebibyte);
    cgr_error_append(error, "max_record)");
    return CGR_ERROR_LIMIT;
}

const cgr_nest *cgri_json_parse_at(cgr_arena *arena, cgr_string document, cgri_position start,
                                   cgr_error *error)
{
    const cgr_config *config = cgr_arena_config(arena);
    if (document.size > config->max_record) {
        cgri_fail_record(config, error);
        cgr_error_prefix(error, "%s: ", start.file);
        return NULL;
    }
    size_t mark = strlen(CGRI_BYTE_ORDER_MARK);
    if (document.size >= mark && memcmp(document.bytes, CGRI_BYTE_ORDER_MARK, mark) == 0)
        document = (cgr_string){document.bytes + mark, document.size - mark};

    /* Jansson takes a NUL byte for the end of a token, and passes over it. */
    const char *nul = document.size ? memchr(document.bytes, '\0', document.size) : NULL;
    if (nul) {
        for (const char *next = document.bytes; next < nul; next++)
            start.line += *next == '\n';
        cgr_error_set(error, CGR_ERROR_FORMAT, "%s:%zu: expected JSON text, got a NUL byte",
                      start.file, start.line);
        cgr_file_blame_format(document, error);
        return NULL;
    }
    json_error_t fault = {0};
    json_t *json = json_loadb(document.size ? document.bytes : "", document.size,
                              JSON_REJECT_DUPLICATES | JSON_DECODE_ANY | JSON_ALLOW_NUL, &fault);
    if (!json) {
        fail_syntax(&fault, start, config, error);
        cgr_file_blame_format(document, error);
        return NULL;
    }
    importer self = {arena, cgri_json_depth_limit(config), error};
    const cgr_nest *origin = cgri_origin_new(arena, start.file, "", error);
    const cgr_nest *root = origin ? import(&self, json, origin) : NULL;
    json_decref(json);
    if (!root)
        cgr_error_prefix(error, "%s: ", start.file);
    return root;
}

const cgr_nest *cgr_json_parse(cgr_arena *arena, const char *bytes, size_t size, const char *name,
                               cgr_error *error)
{
    cgri_position start = {.file = name ? name : "JSON", .line = 1};
    return cgri_json_parse_at(arena, (cgr_string){bytes, size}, start, error);
}

const cgr_nest *cgr_json_load(cgr_arena *arena, const char *path, cgr_error *error)
{
    const cgr_config *config = cgr_arena_config(arena);
    cgr_arena *scratch = cgr_arena_new(config, error);
    const cgr_nest *json = NULL;
    cgr_string content;
    if (scratch && cgr_file_read(scratch, path, config->max_record, &content, error) == CGR_OK)
        json = cgr_json_parse(arena, content.bytes, content.size, path, error);
    cgr_arena_release(scratch);
    return json;
}
