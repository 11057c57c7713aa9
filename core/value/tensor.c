/* Making and reading tensors. */
#include "value/internal.h"
#include "value/node.h"
#include "value/number.h"

#include <cgraph/convert.h>

#include <math.h>
#include <string.h>

static cgr_nest *shape_alone(cgr_arena *arena, const cgr_shape *shape, cgr_error *error)
{
    if (!shape || cgri_shape_check(shape, cgr_arena_config(arena), error))
        return NULL;
    cgr_nest *node = cgri_node_new(arena, CGR_KIND_TENSOR, error);
    if (!node)
        return NULL;
    node->tensor = cgr_alloc(arena, 1, sizeof(cgri_tensor), error);
    if (!node->tensor)
        return NULL;
    node->tensor->shape = *shape;
    return node;
}

static cgr_nest *with_own_data(cgr_arena *arena, const cgr_shape *shape, const void *data,
                               cgr_error *error)
{
    cgr_nest *node = shape_alone(arena, shape, error);
    void *own = node ? cgr_alloc_aligned(arena, cgr_shape_bytes(shape), error) : NULL;
    if (!own)
        return NULL;
    node->tensor->data = own;
    if (data)
        memcpy(own, data, cgr_shape_bytes(shape));
    if (shape->dtype != CGR_STRING)
        return node;

    cgr_string *strings = own;
    size_t count = cgr_shape_count(shape);
    for (size_t i = 0; i < count; i++) {
        strings[i].bytes = cgri_bytes_copy(arena, strings[i], error);
        if (!strings[i].bytes)
            return NULL;
    }
    return node;
}

const cgr_tensor *cgr_tensor_new(cgr_arena *arena, const cgr_shape *shape, const void *data,
                                 cgr_error *error)
{
    return with_own_data(arena, shape, data, error);
}

const cgr_tensor *cgr_tensor_wrap(cgr_arena *arena, const cgr_shape *shape, void *data,
                                  cgr_error *error)
{
    cgr_nest *node = shape_alone(arena, shape, error);
    if (node)
        node->tensor->data = data;
    return node;
}

cgr_nest *cgri_tensor_copy(cgr_arena *arena, const cgr_tensor *tensor, cgr_error *error)
{
    const cgri_tensor *source = tensor->tensor;
    cgr_nest *copy = source->data ? with_own_data(arena, &source->shape, source->data, error)
                                  : shape_alone(arena, &source->shape, error);
    if (!copy)
        return NULL;
    copy->tensor->bounds = source->bounds;
    copy->tensor->spelled = source->spelled;
    if (!source->name)
        return copy;
    copy->tensor->name = cgr_format(arena, error, "%s", source->name);
    return copy->tensor->name ? copy : NULL;
}

const cgr_tensor *cgri_tensor_outline(cgr_arena *arena, const cgr_tensor *tensor, cgr_error *error)
{
    cgr_nest *outline = shape_alone(arena, cgr_tensor_shape(tensor), error);
    if (outline)
        outline->tensor->bounds = tensor->tensor->bounds;
    return outline;
}

const cgr_tensor *cgri_tensor_shapeless(cgr_arena *arena, cgr_error *error)
{
    cgr_nest *node = shape_alone(arena, &(cgr_shape){0}, error);
    if (node)
        node->tensor->shapeless = true;
    return node;
}

static bool is_tensor(const cgr_nest *nest)
{
    return nest && nest->kind == CGR_KIND_TENSOR;
}

cgr_shape *cgri_outline_shape(const cgr_tensor *outline)
{
    return &outline->tensor->shape;
}

const cgr_arena *cgri_nest_arena(const cgr_nest *nest)
{
    return cgri_arena_of(nest);
}

void *cgri_tensor_symbol(const cgr_tensor *tensor)
{
    return is_tensor(tensor) ? tensor->tensor->symbol : NULL;
}

void cgri_tensor_set_symbol(const cgr_tensor *tensor, void *symbol)
{
    tensor->tensor->symbol = symbol;
}

const cgr_shape *cgr_tensor_shape(const cgr_tensor *tensor)
{
    return is_tensor(tensor) ? &tensor->tensor->shape : NULL;
}

void *cgr_tensor_data(const cgr_tensor *tensor)
{
    return is_tensor(tensor) ? tensor->tensor->data : NULL;
}

const char *cgr_tensor_name(const cgr_tensor *tensor)
{
    return is_tensor(tensor) ? tensor->tensor->name : NULL;
}

double cgr_tensor_number(const cgr_tensor *tensor, size_t index)
{
    const void *data = cgr_tensor_data(tensor);
    if (!data)
        return (double)NAN;
    switch (tensor->tensor->shape.dtype) {
    case CGR_FLOAT32:
        return (double)((const float *)data)[index];
    case CGR_FLOAT64:
        return ((const double *)data)[index];
    case CGR_INT64:
        return (double)((const int64_t *)data)[index];
    case CGR_INT32:
        return ((const int32_t *)data)[index];
    case CGR_INT16:
        return ((const int16_t *)data)[index];
    case CGR_UINT8:
        return ((const uint8_t *)data)[index];
    case CGR_BOOL:
        return ((const uint8_t *)data)[index] != 0;
    case CGR_STRING:
        break;
    }
    return (double)NAN;
}

bool cgr_tensor_bounds(const cgr_tensor *tensor, double *low, double *high)
{
    if (!is_tensor(tensor) || !tensor->tensor->bounds.declared)
        return false;
    *low = tensor->tensor->bounds.low;
    *high = tensor->tensor->bounds.high;
    return true;
}

cgr_status cgri_narrowing_check(const cgr_tensor *tensor, cgr_error *error)
{
    const double *reals = tensor->tensor->data;
    size_t count = reals ? cgr_shape_count(&tensor->tensor->shape) : 0;
    for (size_t i = 0; i < count; i++) {
        if (!cgri_overflows_single(reals[i]))
            continue;
        char digits[CGRI_NUMBER_SIZE];
        cgri_format_real(digits, reals[i], CGR_FLOAT64);
        return CGR_FAIL(error, CGR_ERROR_VALUE,
                        "element %zu: expected float32, got %s, which is out of range", i, digits);
    }
    return CGR_OK;
}

void cgri_narrow(float *target, const double *source, size_t count)
{
    for (size_t i = 0; i < count; i++)
        target[i] = (float)source[i];
}
