/* Reading the option "columns". */
#include "columns.h"

static const cgr_option *const *const column_options = CGR_OPTIONS(
    CGR_OPTION("column", CGR_OPTION_ANY, CGR_REQUIRED, "A name, or a list of names."),
    CGR_OPTION("dtype", CGR_OPTION_TEXT, "null", "Of the elements; float32 if absent."),
    CGR_OPTION("categories", CGR_OPTION_TEXTS, "null", "Texts to give indices for."),
    CGR_OPTION("missing", CGR_OPTION_ANY, "null", "The value of an empty cell, NA, NaN or #N/A."));

static cgr_status read_categories(cgr_arena *arena, const cgr_nest *list, column *model,
                                  cgr_error *error)
{
    cgr_map *indices = cgr_map_new(arena, error);
    for (size_t i = 0; indices && i < cgr_nest_size(list); i++) {
        const cgr_nest *const *place = cgr_nest_items(list) + i;
        const char *name = cgr_nest_text(*place);
        if (cgr_map_get(indices, name))
            return CGR_FAIL_AT(error, *place, "the category \"%.80s\" is repeated", name);
        if (cgr_map_put(indices, name, (const void *)place, error))
            return error->status;
    }
    model->dtype = CGR_INT64;
    model->categories = list;
    model->indices = indices;
    return indices ? CGR_OK : error->status;
}

static cgr_status read_missing(cgr_arena *arena, const cgr_nest *json, column *model,
                               cgr_error *error)
{
    const cgr_nest *value = json;
    if (model->categories && cgr_nest_text(json)) {
        int64_t index = category_index(model, cgr_nest_text(json));
        if (index < 0)
            return CGR_FAIL_AT(error, json, "missing must be an index or a category, not %s",
                               cgr_nest_label(json).text);
        value = cgr_integer_new(arena, index, error);
    }
    const cgr_tensor *tensor = cgr_tensor_convert(arena, value, model->dtype, error);
    if (!tensor)
        return cgr_json_blame(json, error);
    if (cgr_tensor_shape(tensor)->rank > 0)
        return CGR_FAIL_AT(error, json, "missing must be one value, not %s",
                           cgr_nest_label(json).text);
    model->missing = cgr_tensor_data(tensor);
    return CGR_OK;
}

/* Returns the names. */
static const cgr_nest *read_object(cgr_arena *arena, const cgr_nest *json, column *model,
                                   cgr_error *error)
{
    const cgr_nest *options = cgr_options_read(arena, column_options, NULL, json, error);
    if (!options)
        return NULL;
    cgr_status status = CGR_OK;
    if (cgr_has(options, "dtype") && cgr_has(options, "categories"))
        status = CGR_FAIL_AT(error, json, "give dtype or categories, not both");
    else if (cgr_has(options, "categories"))
        status = read_categories(arena, cgr_nest_get(options, "categories"), model, error);
    else if (cgr_has(options, "dtype") &&
             cgr_dtype_parse(cgr_get_text(options, "dtype"), &model->dtype, error))
        status = cgr_json_blame(cgr_nest_get(options, "dtype"), error);
    if (!status && cgr_has(options, "missing"))
        status = read_missing(arena, cgr_nest_get(options, "missing"), model, error);
    return status ? NULL : cgr_nest_get(options, "column");
}

/* Adds the columns of one leaf, and returns its shape in a row. */
static const cgr_tensor *read_leaf(cgr_arena *arena, const cgr_nest *json, size_t leaf,
                                   table *result, cgr_error *error)
{
    column next = {.leaf = leaf, .dtype = CGR_FLOAT32};
    const cgr_nest *names =
        cgr_nest_kind(json) == CGR_KIND_DICT ? read_object(arena, json, &next, error) : json;
    if (!names)
        return NULL;
    bool several = cgr_nest_kind(names) == CGR_KIND_LIST && cgr_nest_size(names) > 0;
    size_t count = several ? cgr_nest_size(names) : 1;
    for (size_t i = 0; i < count; i++) {
        const cgr_nest *name = several ? cgr_nest_item(names, i) : names;
        next.name = cgr_nest_text(name);
        next.offset = i * cgr_dtype_size(next.dtype);
        if (!next.name) {
            (void)CGR_FAIL_AT(error, name, "expected the name of a column, not %s",
                              cgr_nest_label(name).text);
            return NULL;
        }
        result->columns = cgr_grow(arena, result->columns, result->count, sizeof next, error);
        if (!result->columns)
            return NULL;
        result->columns[result->count++] = next;
    }
    cgr_shape shape = {.dtype = next.dtype, .rank = several, .dims = {several ? count : 0}};
    return cgr_tensor_wrap(arena, &shape, NULL, error);
}

cgr_status columns_read(cgr_arena *arena, const cgr_nest *json, table *result, cgr_error *error)
{
    size_t count = cgr_nest_size(json);
    if (cgr_nest_kind(json) != CGR_KIND_DICT || count == 0)
        return CGR_FAIL_AT(error, json, "columns must be an object with at least one key, not %s",
                           cgr_nest_label(json).text);
    const cgr_tensor **leaves = cgr_alloc(arena, count, sizeof *leaves, error);
    for (size_t i = 0; leaves && i < count; i++) {
        leaves[i] = read_leaf(arena, cgr_nest_item(json, i), i, result, error);
        if (!leaves[i])
            return error->status;
    }
    result->layout = cgr_dict_new(arena, count, cgr_nest_keys(json), leaves, error);
    return result->layout ? CGR_OK : error->status;
}

int64_t category_index(const column *self, const char *name)
{
    const cgr_nest *const *place = cgr_map_get(self->indices, name);
    return place ? place - cgr_nest_items(self->categories) : -1;
}
