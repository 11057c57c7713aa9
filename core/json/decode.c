/* The "$" forms, by which JSON spells tuples, composites, typed tensors and raw bytes. */
#include "value/elements.h"
#include "json/json.h"

#include <string.h>

typedef struct decoder {
    cgr_arena *arena;
    cgr_error *error;
} decoder;

/* Where a node stands in the value, and how many dicts, tuples and composites hold it. */
typedef struct place {
    const cgr_path *path;
    size_t depth;
} place;

static const cgr_nest *decode(const decoder *self, const cgr_nest *json, place here);

static const cgr_nest *fail_form(const decoder *self, place here, const char *expected,
                                 const cgr_nest *got)
{
    cgr_error_set(self->error, CGR_ERROR_VALUE, "expected %s, got %s", expected,
                  cgr_nest_label(got).text);
    return cgri_blame_null(here.path, self->error);
}

/* Decodes the items of `json` into `result`. With no `result`, one like `json` is made only when
 * an item changes, and otherwise `json` itself comes back. */
static const cgr_nest *decode_items(const decoder *self, const cgr_nest *json, cgr_nest *result,
                                    place here)
{
    const cgr_config *config = cgr_arena_config(self->arena);
    size_t depth = here.depth + (result || json->kind != CGR_KIND_LIST);
    if (depth > config->max_depth) {
        cgri_fail_depth(config, self->error);
        return NULL;
    }
    const cgri_container *source = json->container;
    for (size_t i = 0; i < source->count; i++) {
        cgr_path step = cgri_step(here.path, json, i);
        const cgr_nest *item = decode(self, source->items[i], (place){&step, depth});
        if (!item)
            return NULL;
        if (!result && item != source->items[i]) {
            result = cgri_container_like(self->arena, json, self->error);
            if (!result)
                return NULL;
            for (size_t before = 0; before < i; before++)
                result->container->items[before] = source->items[before];
        }
        if (result)
            result->container->items[i] = item;
    }
    if (!result)
        return json;
    if (!cgri_container_close(result, self->error))
        return NULL;
    if (json->parsed && cgri_arena_of(json) == self->arena)
        cgri_node_place(result, cgri_parent(json), json->index);
    return result;
}

static const cgr_nest *decode_tuple(const decoder *self, const cgr_nest *body, place here)
{
    if (body->kind != CGR_KIND_LIST)
        return fail_form(self, here, "a list after \"$tuple\"", body);
    cgr_nest *tuple =
        cgri_container_open(self->arena, CGR_KIND_TUPLE, cgr_nest_size(body), self->error);
    return tuple ? decode_items(self, body, tuple, here) : NULL;
}

static const cgr_nest *decode_composite(const decoder *self, const cgr_nest *body, place here)
{
    const char *type = cgr_nest_text(cgr_nest_get(body, "type"));
    const cgr_nest *parts = cgr_nest_get(body, "parts");
    if (!type || cgr_nest_kind(parts) != CGR_KIND_LIST || cgr_nest_size(body) != 2)
        return fail_form(self, here, "{\"type\": NAME, \"parts\": [...]} after \"$composite\"",
                         body);
    cgr_nest *composite =
        cgri_container_open(self->arena, CGR_KIND_COMPOSITE, cgr_nest_size(parts), self->error);
    if (!composite)
        return NULL;
    composite->container->type = cgr_format(self->arena, self->error, "%s", type);
    return composite->container->type ? decode_items(self, parts, composite, here) : NULL;
}

static const cgr_tensor *fill_tensor(const decoder *self, const cgr_shape *shape,
                                     const cgr_nest *data)
{
    cgri_element_rules rules = {.dtype = &shape->dtype, .strict = true};
    const cgr_tensor *tensor = cgri_tensor_from(self->arena, data, &rules, self->error);
    if (!tensor)
        return NULL;
    cgr_shape *flat = &tensor->tensor->shape;
    if (flat->rank != 1 || flat->dims[0] != cgr_shape_count(shape))
        return CGR_FAIL_NULL(self->error, CGR_ERROR_VALUE,
                             "expected a flat list of %zu as the data of the $tensor %s, got %s",
                             cgr_shape_count(shape), cgr_shape_label(shape).text,
                             cgr_shape_label(flat).text);
    *flat = *shape;
    tensor->tensor->spelled = true;
    return tensor;
}

static const cgr_nest *decode_tensor(const decoder *self, const cgr_nest *body, place here)
{
    const char *dtype = cgr_nest_text(cgr_nest_get(body, "dtype"));
    const cgr_nest *sizes = cgr_nest_get(body, "shape");
    const cgr_nest *data = cgr_nest_get(body, "data");
    if (!dtype || !sizes || cgr_nest_kind(data) != CGR_KIND_LIST || cgr_nest_size(body) != 3)
        return fail_form(self, here,
                         "{\"dtype\": NAME, \"shape\": [...], \"data\": [...]} after \"$tensor\"",
                         body);
    cgr_shape shape = {0};
    if (cgr_dtype_parse(dtype, &shape.dtype, self->error) ||
        cgri_shape_read(&shape, sizes, self->error) ||
        cgri_shape_check(&shape, cgr_arena_config(self->arena), self->error))
        return cgri_blame_null(here.path, self->error);
    data = decode(self, data, here);
    if (!data)
        return NULL;
    const cgr_tensor *tensor = fill_tensor(self, &shape, data);
    return tensor ? tensor : cgri_blame_null(here.path, self->error);
}

static int hex_digit(char digit)
{
    return digit <= '9' ? digit - '0' : (digit | ('a' - 'A')) - 'a' + 10;
}

static const cgr_nest *decode_hex(const decoder *self, const cgr_nest *body, place here)
{
    const char *digits = cgr_nest_text(body);
    size_t count = digits ? strspn(digits, "0123456789abcdefABCDEF") : 0;
    if (!digits || digits[count] || count % 2)
        return fail_form(self, here, "pairs of hexadecimal digits after \"$hex\"", body);
    char *bytes = cgr_alloc(self->arena, count / 2, 1, self->error);
    if (!bytes)
        return NULL;
    for (size_t i = 0; i < count; i += 2)
        bytes[i / 2] = (char)((16 * hex_digit(digits[i])) + hex_digit(digits[i + 1]));
    return cgri_text_node(self->arena, (cgr_string){bytes, count / 2}, self->error);
}

static const cgr_nest *decode_form(const decoder *self, const cgr_nest *dict, const char *key,
                                   place here)
{
    static const char *const names[] = {"$tuple", "$composite", "$tensor", "$hex"};
    static const cgr_nest *(*const forms[])(const decoder *, const cgr_nest *, place) = {
        decode_tuple, decode_composite, decode_tensor, decode_hex};
    for (size_t i = 0; i < CGR_COUNT(names); i++) {
        if (strcmp(key, names[i]) != 0)
            continue;
        if (cgr_nest_size(dict) != 1)
            return fail_form(self, here, "a \"$\" key to stand alone", dict);
        return forms[i](self, cgr_nest_item(dict, 0), here);
    }
    cgr_error_set(self->error, CGR_ERROR_VALUE, "unknown form \"%.80s\"", key);
    cgr_error_suggest(self->error, key, names, CGR_COUNT(names));
    return cgri_blame_null(here.path, self->error);
}

static const cgr_nest *decode(const decoder *self, const cgr_nest *json, place here)
{
    if (!cgri_has_items(json))
        return json;
    const cgri_container *own = json->container;
    for (size_t i = 0; own->keys && i < own->count; i++)
        if (own->keys[i][0] == '$')
            return decode_form(self, json, own->keys[i], here);
    return decode_items(self, json, NULL, here);
}

const cgr_nest *cgri_json_decode(cgr_arena *arena, const cgr_nest *json, cgr_error *error)
{
    return json ? decode(&(decoder){arena, error}, json, (place){0}) : NULL;
}

const cgr_nest *cgr_json_decode(cgr_arena *arena, const cgr_nest *json, cgr_error *error)
{
    return cgr_nest_copy(arena, cgri_json_decode(arena, json, error), error);
}
