/* Compares results with expected JSON, and names the first element that differs. */
#include "expect.h"

#include <cgraph/file.h>

#include <math.h>
#include <string.h>

struct expectations {
    const char *path;
    cgr_json_stream *stream;
    double tolerance;
    size_t results;
};

typedef struct comparison {
    cgr_arena *arena;
    double tolerance;
} comparison;

expectations *expect_open(cgr_arena *arena, const char *path, double tolerance, cgr_error *error)
{
    FILE *file = cgr_file_open(arena, path, error);
    expectations self = {.path = path,
                         .stream = file ? cgr_json_stream_new(arena, file, path, error) : NULL,
                         .tolerance = tolerance};
    return self.stream ? cgr_duplicate(arena, &self, 1, sizeof self, error) : NULL;
}

static bool floats_agree(double got, double expected, double tolerance)
{
    if (!isfinite(got) || !isfinite(expected))
        return got == expected || (isnan(got) && isnan(expected));
    return fabs(got - expected) <= tolerance * (1 + fabs(expected));
}

static void *element_at(const cgr_tensor *tensor, size_t index)
{
    return (char *)cgr_tensor_data(tensor) +
           index * cgr_dtype_size(cgr_tensor_shape(tensor)->dtype);
}

static bool elements_agree(const cgr_tensor *got, const cgr_tensor *expected, size_t index,
                           double tolerance)
{
    cgr_dtype dtype = cgr_tensor_shape(got)->dtype;
    if (cgr_dtype_is_float(dtype))
        return floats_agree(cgr_tensor_number(got, index), cgr_tensor_number(expected, index),
                            tolerance);
    if (dtype != CGR_STRING)
        return memcmp(element_at(got, index), element_at(expected, index), cgr_dtype_size(dtype)) ==
               0;
    const cgr_string *a = element_at(got, index), *b = element_at(expected, index);
    return a->size == b->size && (a->size == 0 || memcmp(a->bytes, b->bytes, a->size) == 0);
}

static void add_element(cgr_text *text, const cgr_tensor *tensor, size_t index)
{
    cgr_shape scalar = {.dtype = cgr_tensor_shape(tensor)->dtype};
    const cgr_tensor *element =
        cgr_tensor_wrap(text->arena, &scalar, element_at(tensor, index), text->error);
    if (element)
        cgr_json_write(text, element, 0);
    else
        text->failed = true;
}

static void describe_difference(cgr_arena *arena, const cgr_tensor *got, const cgr_tensor *expected,
                                size_t index, cgr_error *error)
{
    const cgr_shape *shape = cgr_tensor_shape(got);
    cgr_text text = {.arena = arena, .error = error};
    cgr_text_format(&text, "expected ");
    add_element(&text, expected, index);
    cgr_text_format(&text, ", but got ");
    add_element(&text, got, index);
    for (size_t axis = 0; axis < shape->rank; axis++)
        cgr_text_format(&text, "%s[%zu]", axis ? "" : " in element ",
                        index / cgr_shape_span(shape, axis + 1, shape->rank) % shape->dims[axis]);
    if (cgr_text_finish(&text))
        cgr_error_set(error, CGR_ERROR_VALUE, "%s", text.bytes);
}

/* Plain arrays cannot show the sizes that follow an empty axis. */
static cgr_shape shape_in_arrays(const cgr_shape *shape)
{
    cgr_shape shown = *shape;
    for (size_t axis = 0; axis < shown.rank; axis++)
        if (shown.dims[axis] == 0)
            shown.rank = axis + 1;
    return shown;
}

static const cgr_nest *compare_leaf(void *user, const cgr_path *path, const cgr_nest *const *items,
                                    cgr_error *error)
{
    (void)path;
    const comparison *self = user;
    const cgr_nest *got = items[0], *written = items[1];
    const cgr_shape *shape = cgr_tensor_shape(got);
    if (!shape && cgr_nest_kind(written) == cgr_nest_kind(got))
        return cgr_none();

    bool plain = shape && !cgr_tensor_shape(written);
    const cgr_tensor *expected =
        plain ? cgr_tensor_convert(self->arena, written, shape->dtype, error) : written;
    if (!expected)
        return NULL;
    cgr_shape shown = plain ? shape_in_arrays(shape) : (cgr_shape){0};
    if (!shape || !cgr_shape_equal(plain ? &shown : shape, cgr_tensor_shape(expected)))
        return CGR_FAIL_NULL(error, CGR_ERROR_VALUE, "expected %s, but got %s",
                             cgr_nest_label(expected).text, cgr_nest_label(got).text);

    for (size_t i = 0, count = cgr_shape_count(shape); i < count; i++)
        if (!elements_agree(got, expected, i, self->tolerance)) {
            describe_difference(self->arena, got, expected, i, error);
            return NULL;
        }
    return cgr_none();
}

static cgr_status check_keys(const cgr_nest *result, const cgr_nest *expected, cgr_error *error)
{
    size_t known = 0, count = cgr_nest_size(expected);
    while (known < count && cgr_nest_get(result, cgr_nest_keys(expected)[known]))
        known++;
    if (count && known == count)
        return CGR_OK;
    if (count)
        cgr_error_set(error, CGR_ERROR_VALUE, "there is no output \"%.200s\"",
                      cgr_nest_keys(expected)[known]);
    else
        cgr_error_set(error, CGR_ERROR_VALUE, "an empty object checks nothing");
    for (size_t i = 0; i < cgr_nest_size(result); i++)
        cgr_error_append(error, "%s %.80s", i ? "," : "; the result has", cgr_nest_keys(result)[i]);
    return CGR_ERROR_VALUE;
}

/* `result` without the keys that `expected` leaves out, at any depth. Every other difference stays
 * for the comparison to name. */
static const cgr_nest *chosen_part(cgr_arena *arena, const cgr_nest *result,
                                   const cgr_nest *expected, cgr_error *error)
{
    size_t size = cgr_nest_size(result), count = 0;
    cgr_kind kind = cgr_nest_kind(expected);
    bool dict = cgr_nest_kind(result) == CGR_KIND_DICT && kind == CGR_KIND_DICT;
    bool tuple = cgr_nest_kind(result) == CGR_KIND_TUPLE && size == cgr_nest_size(expected) &&
                 (kind == CGR_KIND_TUPLE || kind == CGR_KIND_LIST);
    if (!size || (!dict && !tuple))
        return result;
    if (dict && check_keys(result, expected, error))
        return NULL;
    const char **keys = cgr_alloc(arena, size, sizeof *keys, error);
    const cgr_nest **items = cgr_alloc(arena, size, sizeof *items, error);
    if (!keys || !items)
        return NULL;
    for (; count < cgr_nest_size(expected); count++) {
        keys[count] = dict ? cgr_nest_keys(expected)[count] : NULL;
        const cgr_nest *item =
            dict ? cgr_nest_get(result, keys[count]) : cgr_nest_item(result, count);
        items[count] = chosen_part(arena, item, cgr_nest_item(expected, count), error);
        if (!items[count] && dict)
            cgr_error_prefix(error, "in \"%.80s\": ", keys[count]);
        if (!items[count])
            return NULL;
    }
    return dict ? cgr_dict_new(arena, count, keys, items, error)
                : cgr_tuple_new(arena, count, items, error);
}

cgr_status expect_next(expectations *self, cgr_arena *scratch, const cgr_nest *result,
                       cgr_error *error)
{
    const cgr_nest *json = NULL;
    if (cgr_json_stream_next(self->stream, scratch, &json, error))
        return error->status;
    self->results++;
    if (!result)
        return CGR_OK;
    if (!json)
        return CGR_FAIL(error, CGR_ERROR_VALUE, "%s has no value for result %zu", self->path,
                        self->results);

    comparison state = {.arena = scratch, .tolerance = self->tolerance};
    const cgr_nest *expected = cgr_json_decode(scratch, json, error);
    result = expected ? chosen_part(scratch, result, expected, error) : NULL;
    expected = result ? cgr_nest_coerce(scratch, result, expected, error) : NULL;
    if (expected && cgr_nest_map_up_to(scratch, result, 2, CGR_LIST(cgr_nest, result, expected),
                                       CGR_EXPAND_COMPOSITES, compare_leaf, &state, error))
        return CGR_OK;
    return cgr_error_prefix(error, "result %zu differs from %s:%zu: ", self->results, self->path,
                            cgr_json_stream_line(self->stream));
}

cgr_status expect_end(expectations *self, cgr_arena *scratch, cgr_error *error)
{
    const cgr_nest *json = NULL;
    if (cgr_json_stream_next(self->stream, scratch, &json, error))
        return error->status;
    if (json)
        return CGR_FAIL(error, CGR_ERROR_VALUE,
                        "%s:%zu: expected a result %zu, but the input ended", self->path,
                        cgr_json_stream_line(self->stream), self->results + 1);
    return CGR_OK;
}
