/* Decoding a SequenceExample with protobuf-c. */
#include "example.h"
#include "data.h"
#include "packed.h"

#include "plugins/data/example.pb-c.h"

#include <string.h>

/* Decoded, a message of many small fields takes many times its bytes, so there is a budget. */
typedef struct budget {
    cgr_arena *arena;
    size_t left;
    bool failed;
    cgr_error *error;
} budget;

static void *allocate(void *user, size_t size)
{
    budget *self = user;
    void *memory = NULL;
    if (size <= self->left)
        memory = cgr_alloc(self->arena, 1, size, self->error);
    else
        cgr_error_set(self->error, CGR_ERROR_LIMIT,
                      "decoding is past the memory limit of %zu bytes (max_memory)",
                      cgr_arena_config(self->arena)->max_memory);
    self->left -= memory ? size : 0;
    self->failed |= !memory;
    return memory;
}

static const void *unpack(cgr_arena *arena, const ProtobufCMessageDescriptor *type,
                          cgr_string bytes, cgr_error *error)
{
    budget memory = {.arena = arena, .left = cgr_arena_config(arena)->max_memory, .error = error};
    ProtobufCAllocator allocator = {allocate, leave_to_arena, &memory};
    const void *message =
        protobuf_c_message_unpack(type, &allocator, bytes.size, (const uint8_t *)bytes.bytes);
    if (!message && !memory.failed)
        cgr_error_set(error, CGR_ERROR_FORMAT, "the bytes are no %s", type->short_name);
    return message;
}

static cgr_string string_of(ProtobufCBinaryData data)
{
    return (cgr_string){data.len ? (const char *)data.data : "", data.len};
}

const cgr_map *example_lists(cgr_arena *scratch, cgr_string record, cgr_error *error)
{
    const Tfrecord__SequenceExample *example =
        unpack(scratch, &tfrecord__sequence_example__descriptor, record, error);
    if (!example)
        return NULL;
    size_t count = example->feature_lists ? example->feature_lists->n_lists : 0;
    cgr_map *lists = cgr_map_new(scratch, error);
    cgr_string *values = cgr_alloc(scratch, count, sizeof *values, error);
    if (!lists || !values || cgr_map_reserve(lists, count, error))
        return NULL;
    for (size_t i = 0; i < count; i++) {
        const Tfrecord__NamedList *entry = example->feature_lists->lists[i];
        cgr_string name = string_of(entry->name);
        char *key = cgr_alloc(scratch, name.size + 1, 1, error);
        if (!key)
            return NULL;
        memcpy(key, name.bytes, name.size);
        values[i] = string_of(entry->value);
        if (strlen(key) == name.size && cgr_map_put(lists, key, &values[i], error))
            return NULL;
    }
    return lists;
}

const cgr_tensor *steps_new(cgr_arena *arena, const cgr_shape *step, size_t count, cgr_error *error)
{
    cgr_shape shape = *step;
    if (cgr_shape_insert(&shape, 0, count, error))
        return NULL;
    shape.outer = 1;
    return cgr_tensor_new(arena, &shape, NULL, error);
}

typedef struct step_values {
    cgr_dtype dtype;
    size_t count;
    const void *data; /* strings are ProtobufCBinaryData */
} step_values;

/* A step of no kind has no values. */
static step_values values_of(const Tfrecord__Feature *step, cgr_dtype wanted)
{
    switch (step->kind_case) {
    case TFRECORD__FEATURE__KIND_STRINGS:
        return (step_values){CGR_STRING, step->strings->n_values, step->strings->values};
    case TFRECORD__FEATURE__KIND_FLOATS:
        return (step_values){CGR_FLOAT32, step->floats->n_values, step->floats->values};
    case TFRECORD__FEATURE__KIND_INTEGERS:
        return (step_values){CGR_INT64, step->integers->n_values, step->integers->values};
    default:
        return (step_values){.dtype = wanted};
    }
}

static cgr_status check_steps(const Tfrecord__FeatureList *list, const cgr_shape *step,
                              cgr_error *error)
{
    size_t width = cgr_shape_count(step);
    for (size_t i = 0; i < list->n_steps; i++) {
        step_values given = values_of(list->steps[i], step->dtype);
        if (given.dtype != step->dtype || given.count != width)
            return CGR_FAIL(error, CGR_ERROR_FORMAT,
                            "step %zu: expected %zu %s value%s, got %zu of %s", i, width,
                            cgr_dtype_name(step->dtype), width == 1 ? "" : "s", given.count,
                            cgr_dtype_name(given.dtype));
    }
    return CGR_OK;
}

static cgr_status copy_values(cgr_arena *arena, step_values given, void *target, cgr_error *error)
{
    if (given.dtype != CGR_STRING) {
        memcpy(target, given.data, given.count * cgr_dtype_size(given.dtype));
        return CGR_OK;
    }
    cgr_string *strings = target;
    for (size_t i = 0; i < given.count; i++) {
        cgr_string string = string_of(((const ProtobufCBinaryData *)given.data)[i]);
        char *bytes = cgr_alloc(arena, string.size + 1, 1, error);
        if (!bytes)
            return error->status;
        strings[i] = (cgr_string){memcpy(bytes, string.bytes, string.size), string.size};
    }
    return CGR_OK;
}

static const cgr_tensor *stack_steps(cgr_arena *arena, const Tfrecord__FeatureList *list,
                                     const cgr_shape *step, cgr_error *error)
{
    if (!list || check_steps(list, step, error))
        return NULL;
    const cgr_tensor *tensor = steps_new(arena, step, list->n_steps, error);
    char *target = cgr_tensor_data(tensor);
    for (size_t i = 0; tensor && i < list->n_steps; i++, target += cgr_shape_bytes(step))
        if (copy_values(arena, values_of(list->steps[i], step->dtype), target, error))
            return NULL;
    return tensor;
}

const cgr_tensor *example_steps(cgr_arena *arena, cgr_string list, const cgr_shape *step,
                                cgr_error *error)
{
    size_t count = packed_count(list, step);
    if (count > 0) {
        const cgr_tensor *tensor = steps_new(arena, step, count, error);
        if (!tensor || packed_read(list, step, cgr_tensor_data(tensor)))
            return tensor;
    }
    cgr_arena *scratch = cgr_arena_new(cgr_arena_config(arena), error);
    if (!scratch)
        return NULL;
    const cgr_tensor *tensor = stack_steps(
        arena, unpack(scratch, &tfrecord__feature_list__descriptor, list, error), step, error);
    cgr_arena_release(scratch);
    return tensor;
}
