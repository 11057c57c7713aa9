/* Dtypes, and arithmetic on shapes. */
#include "value/node.h"

#include <string.h>

static const char *const dtype_names[] = {
    [CGR_FLOAT32] = "float32", [CGR_FLOAT64] = "float64", [CGR_INT64] = "int64",
    [CGR_INT32] = "int32",     [CGR_INT16] = "int16",     [CGR_UINT8] = "uint8",
    [CGR_BOOL] = "bool",       [CGR_STRING] = "string",
};

static const size_t dtype_sizes[] = {
    [CGR_FLOAT32] = sizeof(float), [CGR_FLOAT64] = sizeof(double),    [CGR_INT64] = sizeof(int64_t),
    [CGR_INT32] = sizeof(int32_t), [CGR_INT16] = sizeof(int16_t),     [CGR_UINT8] = sizeof(uint8_t),
    [CGR_BOOL] = sizeof(bool),     [CGR_STRING] = sizeof(cgr_string),
};

size_t cgr_dtype_size(cgr_dtype dtype)
{
    return (size_t)dtype < CGR_COUNT(dtype_sizes) ? dtype_sizes[dtype] : 0;
}

const char *cgr_dtype_name(cgr_dtype dtype)
{
    return (size_t)dtype < CGR_COUNT(dtype_names) ? dtype_names[dtype] : "unknown";
}

cgr_status cgr_dtype_parse(const char *name, cgr_dtype *dtype, cgr_error *error)
{
    if (!name)
        return CGR_FAIL(error, CGR_ERROR_VALUE, "expected the name of a dtype, such as \"int32\"");
    if (strcmp(name, "float") == 0)
        name = "float32";
    else if (strcmp(name, "int") == 0)
        name = "int32";
    for (size_t i = 0; i < CGR_COUNT(dtype_names); i++) {
        if (strcmp(name, dtype_names[i]) == 0) {
            *dtype = (cgr_dtype)i;
            return CGR_OK;
        }
    }
    cgr_error_set(error, CGR_ERROR_VALUE, "unknown dtype \"%.80s\"", name);
    cgr_error_suggest(error, name, dtype_names, CGR_COUNT(dtype_names));
    return CGR_ERROR_VALUE;
}

cgr_status cgri_fail_rank(const cgr_config *config, cgr_error *error)
{
    return CGR_FAIL(error, CGR_ERROR_LIMIT, "a tensor's rank is past the limit of %zu (max_rank)",
                    config->max_rank);
}

cgr_status cgri_shape_check(const cgr_shape *shape, const cgr_config *config, cgr_error *error)
{
    if (shape->rank > config->max_rank)
        return cgri_fail_rank(config, error);
    size_t bytes = cgr_dtype_size(shape->dtype);
    if (bytes == 0)
        return CGR_FAIL(error, CGR_ERROR_VALUE, "%d is not a dtype", (int)shape->dtype);
    if (shape->outer > 2 || shape->outer > shape->rank)
        return CGR_FAIL(error, CGR_ERROR_VALUE, "%s cannot have %zu outer axes",
                        cgr_shape_label(shape).text, shape->outer);

    /* A zero is passed over, or it would hide an overflow among the other sizes. */
    bool overflow = false;
    for (size_t axis = 0; axis < shape->rank; axis++)
        if (shape->dims[axis])
            overflow |= __builtin_mul_overflow(bytes, shape->dims[axis], &bytes);
    if (overflow || bytes > config->max_memory)
        return CGR_FAIL(error, CGR_ERROR_LIMIT,
                        "%s is past the memory limit of %zu bytes (max_memory)",
                        cgr_shape_label(shape).text, config->max_memory);
    return CGR_OK;
}

cgr_status cgri_shape_read(cgr_shape *shape, const cgr_nest *sizes, cgr_error *error)
{
    if (cgr_nest_kind(sizes) != CGR_KIND_LIST)
        return CGR_FAIL(error, CGR_ERROR_VALUE, "expected a list of sizes as the shape, got %s",
                        cgr_nest_label(sizes).text);
    const cgr_config *config = cgr_arena_config(cgri_arena_of(sizes));
    if (cgr_nest_size(sizes) > config->max_rank)
        return cgri_fail_rank(config, error);
    shape->rank = cgr_nest_size(sizes);
    for (size_t axis = 0; axis < shape->rank; axis++) {
        const cgr_nest *size = cgr_nest_item(sizes, axis);
        if (size->kind != CGR_KIND_INTEGER || size->integer < 0)
            return CGR_FAIL(error, CGR_ERROR_VALUE, "expected a size in the shape, got %s",
                            cgr_nest_label(size).text);
        shape->dims[axis] = (uint64_t)size->integer < SIZE_MAX ? (size_t)size->integer : SIZE_MAX;
    }
    return CGR_OK;
}

bool cgr_shape_equal(const cgr_shape *a, const cgr_shape *b)
{
    return a->dtype == b->dtype && a->rank == b->rank &&
           memcmp(a->dims, b->dims, a->rank * sizeof(size_t)) == 0;
}

cgr_status cgr_shape_insert(cgr_shape *shape, size_t axis, size_t size, cgr_error *error)
{
    if (shape->rank >= CGR_MAX_RANK)
        return cgri_fail_rank(&(cgr_config){.max_rank = CGR_MAX_RANK}, error);
    if (axis > shape->rank)
        return CGR_FAIL(error, CGR_ERROR_BUILD, "%s has no place for an axis at %zu",
                        cgr_shape_label(shape).text, axis);
    if (axis < shape->outer && shape->outer == 2)
        return CGR_FAIL(error, CGR_ERROR_BUILD, "%s has its batch and time axes already",
                        cgr_shape_label(shape).text);
    memmove(shape->dims + axis + 1, shape->dims + axis, (shape->rank - axis) * sizeof(size_t));
    shape->dims[axis] = size;
    shape->rank++;
    if (axis < shape->outer)
        shape->outer++;
    return CGR_OK;
}

void cgr_shape_remove(cgr_shape *shape, size_t axis)
{
    if (axis >= shape->rank)
        return;
    shape->rank--;
    memmove(shape->dims + axis, shape->dims + axis + 1, (shape->rank - axis) * sizeof(size_t));
    shape->dims[shape->rank] = 0;
    if (axis < shape->outer) {
        shape->outer--;
        shape->time_major = false;
    }
}

static size_t inner_rank(const cgr_shape *shape)
{
    return shape->rank - shape->outer;
}

cgr_shape cgr_shape_align(const cgr_shape *shape, const cgr_shape *target)
{
    cgr_shape aligned = *target;
    aligned.dtype = shape->dtype;
    for (size_t axis = 0; axis < aligned.rank; axis++)
        aligned.dims[axis] = 1;

    size_t outer = shape->outer <= target->outer ? shape->outer : 0;
    if (outer == 1 && target->outer == 2 && target->time_major)
        aligned.dims[1] = shape->dims[0];
    else
        memcpy(aligned.dims, shape->dims, outer * sizeof(size_t));
    for (size_t back = 1; back <= shape->rank - outer && back <= aligned.rank; back++)
        aligned.dims[aligned.rank - back] = shape->dims[shape->rank - back];
    return aligned;
}

cgr_status cgr_shape_broadcast(const cgr_shape *a, const cgr_shape *b, cgr_shape *result,
                               cgr_error *error)
{
    if (a->outer == 2 && b->outer == 2 && a->time_major != b->time_major)
        return CGR_FAIL(error, CGR_ERROR_BUILD, "only one of %s and %s is time-major",
                        cgr_shape_label(a).text, cgr_shape_label(b).text);
    const cgr_shape *leader = b->outer > a->outer ? b : a;
    cgr_shape joined = {
        .dtype = a->dtype,
        .time_major = leader->time_major,
        .rank = leader->outer + inner_rank(inner_rank(b) > inner_rank(a) ? b : a),
        .outer = leader->outer,
    };
    if (joined.rank > CGR_MAX_RANK)
        return cgri_fail_rank(&(cgr_config){.max_rank = CGR_MAX_RANK}, error);

    cgr_shape left = cgr_shape_align(a, &joined);
    cgr_shape right = cgr_shape_align(b, &joined);
    for (size_t axis = 0; axis < joined.rank; axis++) {
        size_t one = left.dims[axis];
        size_t other = right.dims[axis];
        if (one != other && one != 1 && other != 1)
            return CGR_FAIL(error, CGR_ERROR_BUILD, "%s and %s do not broadcast: %zu against %zu",
                            cgr_shape_label(a).text, cgr_shape_label(b).text, one, other);
        joined.dims[axis] = one == 1 ? other : one;
    }
    *result = joined;
    return CGR_OK;
}
