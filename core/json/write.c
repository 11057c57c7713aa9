/* Any nest as JSON text. */
#include "value/number.h"
#include "json/json.h"

#include <math.h>
#include <string.h>

static void write_nest(cgr_text *text, const cgr_nest *nest, unsigned flags, int level);

static void add(cgr_text *text, const char *literal)
{
    cgr_text_add(text, literal, strlen(literal));
}

static void write_name(cgr_text *text, const char *name)
{
    cgri_json_quote(text, (cgr_string){name, strlen(name)});
}

static void write_string(cgr_text *text, cgr_string string)
{
    if (cgri_is_utf8(string)) {
        cgri_json_quote(text, string);
        return;
    }
    static const char digits[] = "0123456789abcdef";
    add(text, "{\"$hex\": \"");
    for (size_t i = 0; i < string.size; i++) {
        unsigned char byte = (unsigned char)string.bytes[i];
        cgr_text_add(text, (const char[]){digits[byte / 16], digits[byte % 16]}, 2);
    }
    add(text, "\"}");
}

static void write_integer(cgr_text *text, int64_t integer)
{
    char digits[CGRI_NUMBER_SIZE];
    cgr_text_add(text, digits, cgri_format_integer(digits, integer));
}

static void write_real(cgr_text *text, double real, cgr_dtype dtype)
{
    char digits[CGRI_NUMBER_SIZE];
    size_t size = cgri_format_real(digits, real, dtype);
    if (isfinite(real))
        cgr_text_add(text, digits, size);
    else
        write_name(text, digits);
}

static void write_element(cgr_text *text, const cgr_tensor *tensor, size_t index)
{
    const void *data = tensor->tensor->data;
    cgr_dtype dtype = tensor->tensor->shape.dtype;
    if (cgr_dtype_is_float(dtype))
        write_real(text, cgr_tensor_number(tensor, index), dtype);
    else if (dtype == CGR_STRING)
        write_string(text, ((const cgr_string *)data)[index]);
    else if (dtype == CGR_BOOL)
        add(text, cgr_tensor_number(tensor, index) != 0 ? "true" : "false");
    else if (dtype == CGR_INT64)
        write_integer(text, ((const int64_t *)data)[index]);
    else
        write_integer(text, (int64_t)cgr_tensor_number(tensor, index));
}

/* Nested arrays of these sizes, from element *next on. */
static void write_array(cgr_text *text, const cgr_tensor *tensor, const size_t *dims, size_t rank,
                        size_t *next)
{
    if (rank == 0) {
        write_element(text, tensor, (*next)++);
        return;
    }
    add(text, "[");
    for (size_t i = 0; i < dims[0] && !text->failed; i++) {
        if (i > 0)
            add(text, ", ");
        write_array(text, tensor, dims + 1, rank - 1, next);
    }
    add(text, "]");
}

/* Whether plain arrays would spell a tensor of no elements with a vast number of brackets. */
static bool is_vast_and_empty(const cgr_shape *shape, const cgr_config *config)
{
    for (size_t axis = 0; axis < shape->rank; axis++)
        if (shape->dims[axis] == 0)
            return cgr_shape_span(shape, 0, axis) > config->max_leaves;
    return false;
}

static void write_tensor(cgr_text *text, const cgr_tensor *tensor, unsigned flags)
{
    const cgr_shape *shape = &tensor->tensor->shape;
    size_t next = 0;
    if (tensor->tensor->data && !(flags & CGR_JSON_TYPED) &&
        !is_vast_and_empty(shape, cgr_arena_config(text->arena))) {
        write_array(text, tensor, shape->dims, shape->rank, &next);
        return;
    }
    cgr_text_format(text, "{\"$tensor\": {\"dtype\": \"%s\", \"shape\": [",
                    cgr_dtype_name(shape->dtype));
    for (size_t axis = 0; axis < shape->rank; axis++)
        cgr_text_format(text, "%s%zu", axis ? ", " : "", shape->dims[axis]);
    add(text, "]");
    if (tensor->tensor->data) {
        add(text, ", \"data\": ");
        write_array(text, tensor, (const size_t[]){cgr_shape_count(shape)}, 1, &next);
    }
    add(text, "}}");
}

/* A list of plain leaves stays on one line. */
static bool takes_lines(const cgr_nest *nest)
{
    for (size_t i = 0; i < nest->container->count; i++) {
        const cgr_nest *item = nest->container->items[i];
        if (nest->kind == CGR_KIND_DICT || item->kind == CGR_KIND_TENSOR || cgri_has_items(item))
            return true;
    }
    return false;
}

static void write_items(cgr_text *text, const cgr_nest *nest, unsigned flags, int level)
{
    const cgri_container *own = nest->container;
    bool lines = (flags & CGR_JSON_INDENT) && takes_lines(nest);
    add(text, own->keys ? "{" : "[");
    for (size_t i = 0; i < own->count && !text->failed; i++) {
        if (i > 0)
            add(text, lines ? "," : ", ");
        if (lines)
            cgr_text_format(text, "\n%*s", 2 * (level + 1), "");
        if (own->keys) {
            write_name(text, own->keys[i]);
            add(text, ": ");
        }
        write_nest(text, own->items[i], flags, level + 1);
    }
    if (lines)
        cgr_text_format(text, "\n%*s", 2 * level, "");
    add(text, own->keys ? "}" : "]");
}

static void write_nest(cgr_text *text, const cgr_nest *nest, unsigned flags, int level)
{
    switch (nest->kind) {
    case CGR_KIND_NONE:
    case CGR_KIND_UNKNOWN:
        add(text, "null");
        break;
    case CGR_KIND_TENSOR:
        write_tensor(text, nest, flags);
        break;
    case CGR_KIND_TUPLE:
        add(text, "{\"$tuple\": ");
        write_items(text, nest, flags, level);
        add(text, "}");
        break;
    case CGR_KIND_COMPOSITE:
        add(text, "{\"$composite\": {\"type\": ");
        write_name(text, nest->container->type);
        add(text, ", \"parts\": ");
        write_items(text, nest, flags, level);
        add(text, "}}");
        break;
    case CGR_KIND_DICT:
    case CGR_KIND_LIST:
        write_items(text, nest, flags, level);
        break;
    case CGR_KIND_FLAG:
        add(text, nest->flag ? "true" : "false");
        break;
    case CGR_KIND_INTEGER:
        write_integer(text, nest->integer);
        break;
    case CGR_KIND_REAL:
        write_real(text, nest->real, CGR_FLOAT64);
        break;
    case CGR_KIND_TEXT:
        write_string(text, *nest->text);
        break;
    }
}

void cgr_json_write(cgr_text *text, const cgr_nest *nest, unsigned flags)
{
    if (nest)
        write_nest(text, nest, flags, 0);
    else
        text->failed = true;
}
