/* ONNX's dtypes and tensors. */
#include "file.h"
#include "skeleton.h"

#include <inttypes.h>
#include <string.h>

/* By ONNX's numbers. */
static const struct {
    const char *name;
    bool supported;
    cgr_dtype dtype;
} dtypes[] = {
    {.name = "undefined"},
    {"float32", true, CGR_FLOAT32},
    {"uint8", true, CGR_UINT8},
    {"int8", true, CGR_INT16},
    {.name = "uint16"},
    {"int16", true, CGR_INT16},
    {"int32", true, CGR_INT32},
    {"int64", true, CGR_INT64},
    {.name = "string"},
    {"bool", true, CGR_BOOL},
    {"float16", true, CGR_FLOAT32},
    {"float64", true, CGR_FLOAT64},
    {.name = "uint32"},
    {.name = "uint64"},
    {.name = "complex64"},
    {.name = "complex128"},
    {"bfloat16", true, CGR_FLOAT32},
    {.name = "float8e4m3fn"},
    {.name = "float8e4m3fnuz"},
    {.name = "float8e5m2"},
    {.name = "float8e5m2fnuz"},
    {.name = "uint4"},
    {.name = "int4"},
    {.name = "float4e2m1"},
    {.name = "float8e8m0"},
    {.name = "uint2"},
    {.name = "int2"},
};

onnx_dtype dtype_known(int64_t code)
{
    return (uint64_t)code < CGR_COUNT(dtypes) && dtypes[code].supported ? (onnx_dtype)code
                                                                        : ONNX_UNKNOWN;
}

const char *dtype_name(onnx_dtype dtype)
{
    return dtypes[dtype].name;
}

cgr_dtype dtype_carrier(onnx_dtype dtype)
{
    return dtypes[dtype].dtype;
}

onnx_dtype dtype_plain(cgr_dtype carrier)
{
    for (size_t code = 0; code < CGR_COUNT(dtypes); code++)
        if (strcmp(dtypes[code].name, cgr_dtype_name(carrier)) == 0)
            return dtype_known((int64_t)code);
    return ONNX_UNKNOWN;
}

static bool is_half(int32_t code)
{
    return code == ONNX_FLOAT16 || code == ONNX_BFLOAT16;
}

cgr_status dtype_read(int64_t code, cgr_dtype *dtype, cgr_error *error)
{
    if ((uint64_t)code >= CGR_COUNT(dtypes))
        return UNSUPPORTED(error, "dtype number %" PRId64 " is not supported", code);
    if (!dtypes[code].supported)
        return UNSUPPORTED(error, "dtype %s is not supported", dtypes[code].name);
    *dtype = dtypes[code].dtype;
    return CGR_OK;
}

static cgr_status read_shape(const cgr_load *load, const Onnx__Tensor *message, cgr_shape *shape)
{
    size_t limit = cgr_arena_config(load->arena)->max_rank;
    if (message->n_dims > limit)
        return CGR_FAIL(load->error, CGR_ERROR_LIMIT,
                        "rank %zu is past the limit of %zu (max_rank)", message->n_dims, limit);
    for (size_t axis = 0; axis < message->n_dims; axis++) {
        if ((uint64_t)message->dims[axis] > PTRDIFF_MAX)
            return DAMAGED(load->error, "%" PRId64 " is not a size", message->dims[axis]);
        shape->dims[shape->rank++] = (size_t)message->dims[axis];
    }
    if (dtype_read(message->dtype, &shape->dtype, load->error))
        return load->error->status;
    if (is_half(message->dtype) || message->dtype == ONNX_INT8)
        shape->dtype = is_half(message->dtype) ? CGR_INT16 : CGR_UINT8;
    return cgr_tensor_wrap(load->arena, shape, NULL, load->error) ? CGR_OK : load->error->status;
}

static const char *external_entry(const Onnx__Tensor *message, const char *key)
{
    for (size_t i = 0; i < message->n_external; i++)
        if (strcmp(message->external[i]->key, key) == 0)
            return message->external[i]->value;
    return NULL;
}

/* Leaves `number` alone if there is no such entry. */
static cgr_status external_number(const Onnx__Tensor *message, const char *key, size_t *number,
                                  cgr_error *error)
{
    const char *text = external_entry(message, key);
    if (!text)
        return CGR_OK;
    const char *digit = text;
    for (*number = 0; *digit >= '0' && *digit <= '9' && *number < SIZE_MAX / 10; digit++)
        *number = *number * 10 + (size_t)(*digit - '0');
    if (*digit || digit == text)
        return DAMAGED(error, "expected a count of bytes as the %s, got \"%.80s\"", key, text);
    return CGR_OK;
}

/* `data` comes with the size that the shape needs, which stands for an absent length. */
static cgr_status find_external(cgr_load *load, const Onnx__Tensor *message, cgr_string *data)
{
    const char *location = external_entry(message, "location");
    if (!location || !location[0])
        return DAMAGED(load->error, "its external data has no location");
    size_t offset = 0;
    cgr_string file;
    if (external_number(message, "offset", &offset, load->error) ||
        external_number(message, "length", &data->size, load->error) ||
        cgr_load_file(load, cgr_nest_get(load->options, "file"), location, &file))
        return load->error->status;
    if (offset > file.size || data->size > file.size - offset)
        return DAMAGED(load->error, "needs %zu bytes from offset %zu of %.200s, which has %zu",
                       data->size, offset, location, file.size);
    data->bytes = file.bytes + offset;
    return CGR_OK;
}

/* Dtypes narrower than int32 are listed as int32, and floats among them by their bits. */
static cgr_status narrow(const cgr_load *load, const Onnx__Tensor *message, cgr_dtype dtype,
                         cgr_string *data)
{
    void *narrowed = cgr_alloc(load->arena, message->n_int32s, cgr_dtype_size(dtype), load->error);
    if (!narrowed)
        return load->error->status;
    int32_t low = message->dtype == ONNX_INT16  ? INT16_MIN
                  : message->dtype == ONNX_INT8 ? INT8_MIN
                                                : 0;
    int32_t high = low + (dtype == CGR_INT16 ? UINT16_MAX : UINT8_MAX);
    for (size_t i = 0; i < message->n_int32s; i++) {
        int32_t number = message->int32s[i];
        if (number < low || number > high)
            return DAMAGED(load->error, "%" PRId32 " is no %s", number,
                           dtypes[message->dtype].name);
        if (dtype == CGR_INT16)
            ((int16_t *)narrowed)[i] = (int16_t)number;
        else
            ((uint8_t *)narrowed)[i] = (uint8_t)number;
    }
    *data = (cgr_string){narrowed, message->n_int32s * cgr_dtype_size(dtype)};
    return CGR_OK;
}

static cgr_string spanned(const onnx_file *file, const Onnx__Span *span)
{
    return (cgr_string){file->content.bytes + span->offset, (size_t)span->size};
}

/* Packed floats lie in the file as raw data does. A list may come in pieces, and then `data` comes
 * with those after the span. */
static cgr_status join_span(const cgr_load *load, const onnx_file *file, const Onnx__Span *span,
                            cgr_string *data)
{
    if (!span)
        return CGR_OK;
    cgr_string first = spanned(file, span), rest = *data;
    *data = first;
    if (!rest.size)
        return CGR_OK;
    char *joined = cgr_alloc_aligned(load->arena, first.size + rest.size, load->error);
    if (!joined)
        return load->error->status;
    memcpy(joined, first.bytes, first.size);
    memcpy(joined + first.size, rest.bytes, rest.size);
    *data = (cgr_string){joined, first.size + rest.size};
    return CGR_OK;
}

static cgr_status find_data(cgr_load *load, const onnx_file *file, const Onnx__Tensor *message,
                            cgr_dtype dtype, cgr_string *data)
{
    size_t size = cgr_dtype_size(dtype);
    if (message->is_external)
        return find_external(load, message, data);
    if (message->has_raw)
        *data = (cgr_string){(const char *)message->raw.data, message->raw.len};
    else if (message->raw_span)
        *data = spanned(file, message->raw_span);
    else if (dtype == CGR_FLOAT32) {
        *data = (cgr_string){(const char *)message->floats, message->n_floats * size};
        return join_span(load, file, message->floats_span, data);
    } else if (dtype == CGR_FLOAT64) {
        *data = (cgr_string){(const char *)message->doubles, message->n_doubles * size};
        return join_span(load, file, message->doubles_span, data);
    } else if (dtype == CGR_INT64)
        *data = (cgr_string){(const char *)message->int64s, message->n_int64s * size};
    else if (dtype == CGR_INT32)
        *data = (cgr_string){(const char *)message->int32s, message->n_int32s * size};
    else
        return narrow(load, message, dtype, data);
    return CGR_OK;
}

static cgr_status check_data(const Onnx__Tensor *message, const cgr_shape *shape, cgr_string data,
                             cgr_error *error)
{
    if (data.size != cgr_shape_bytes(shape))
        return DAMAGED(error, "%s%s takes %zu bytes, but the file gives %zu",
                       dtypes[message->dtype].name,
                       cgr_shape_label(shape).text + strlen(cgr_dtype_name(shape->dtype)),
                       cgr_shape_bytes(shape), data.size);
    for (size_t i = 0; shape->dtype == CGR_BOOL && i < data.size; i++)
        if ((uint8_t)data.bytes[i] > 1)
            return DAMAGED(error, "%d is no bool", (uint8_t)data.bytes[i]);
    return CGR_OK;
}

/* Any number of tensors may name one range of an external file, so its size bounds nothing. */
static cgr_status charge(const cgr_load *load, size_t bytes, size_t *total)
{
    size_t limit = cgr_arena_config(load->arena)->max_memory;
    *total += bytes;
    if (*total > limit)
        return CGR_FAIL(load->error, CGR_ERROR_LIMIT,
                        "the weights are past the memory limit of %zu bytes (max_memory)", limit);
    return CGR_OK;
}

const cgr_tensor *tensor_read(cgr_load *load, onnx_file *file, const Onnx__Tensor *message)
{
    cgr_shape shape = {0};
    if (read_shape(load, message, &shape))
        return NULL;
    cgr_string data = {"", cgr_shape_bytes(&shape)};
    if (find_data(load, file, message, shape.dtype, &data) ||
        check_data(message, &shape, data, load->error) ||
        charge(load, data.size, &file->tensor_bytes))
        return NULL;
    uintptr_t address = (uintptr_t)data.bytes;
    if (data.size < LARGE_DATA)
        return cgr_tensor_new(load->arena, &shape, data.bytes, load->error);
    void *shared = (void *)address; // NOLINT(performance-no-int-to-ptr): only read
    return cgr_tensor_wrap(load->arena, &shape, shared, load->error);
}
