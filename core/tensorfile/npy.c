/* Reading NumPy files: a magic string, a Python dict that describes the array, and its bytes. */
#include "tensorfile/stored.h"

#include <cgraph/file.h>
#include <cgraph/tensorfile.h>

#include <inttypes.h>
#include <string.h>

#define MAGIC "\x93NUMPY"

/* Only arrays of records, which are not supported, have longer headers. */
#define MAX_HEADER 65535

typedef struct description {
    const cgri_stored_type *type;
    bool big_endian, fortran_order;
    cgr_shape shape;
} description;

static const char *read_header(cgr_arena *scratch, FILE *file, uint64_t *size, cgr_error *error)
{
    unsigned char start[sizeof MAGIC + 1];
    if (cgri_stored_read(file, start, sizeof start, error))
        return NULL;
    if (memcmp(start, MAGIC, strlen(MAGIC)) != 0) {
        cgr_error_set(error, CGR_ERROR_FORMAT, "not a NumPy file");
        cgr_file_blame_format((cgr_string){(const char *)start, sizeof start}, error);
        return NULL;
    }
    int version = start[strlen(MAGIC)];
    if (version < 1 || version > 3)
        return CGR_FAIL_NULL(error, CGR_ERROR_FORMAT, "expected version 1, 2 or 3, got %d",
                             version);
    uint32_t length = 0;
    size_t width = version == 1 ? 2 : 4;
    if (cgri_stored_read(file, &length, width, error))
        return NULL;
    if (length > MAX_HEADER)
        return CGR_FAIL_NULL(error, CGR_ERROR_FORMAT,
                             "expected a header of at most %d bytes, got %" PRIu32, MAX_HEADER,
                             length);
    char *header = cgr_alloc(scratch, (size_t)length + 1, 1, error);
    *size = sizeof start + width + length;
    return header && cgri_stored_read(file, header, length, error) == CGR_OK ? header : NULL;
}

/* Passes over spaces, and then over `token` if it comes next. */
static bool accept(const char **next, const char *token)
{
    *next += strspn(*next, " \t\r\n");
    if (strncmp(*next, token, strlen(token)) != 0)
        return false;
    *next += strlen(token);
    return true;
}

static bool read_string(const char **next, cgr_label *string)
{
    if (!accept(next, "'") && !accept(next, "\""))
        return false;
    const char *end = strchr(*next, (*next)[-1]);
    if (!end)
        return false;
    *string = (cgr_label){""};
    cgri_label_add(string, "%.*s", (int)(end - *next), *next);
    *next = end + 1;
    return true;
}

/* Counts axes past the room in the shape too, so that the limit on rank can refuse them. */
static bool read_sizes(const char **next, cgr_shape *shape)
{
    if (!accept(next, "("))
        return false;
    for (shape->rank = 0; !accept(next, ")"); shape->rank++) {
        size_t size = 0;
        const char *first = *next;
        for (; **next >= '0' && **next <= '9'; ++*next)
            size = size < SIZE_MAX / 10 ? (10 * size) + (size_t)(**next - '0') : SIZE_MAX;
        if (*next == first)
            return false;
        if (shape->rank < CGR_MAX_RANK)
            shape->dims[shape->rank] = size;
        accept(next, "L");
        if (!accept(next, ",") && **next != ')')
            return false;
    }
    return true;
}

static bool read_dict(const char *next, cgr_label *code, description *array)
{
    bool ordered = false;
    bool shaped = false;
    bool good = accept(&next, "{");
    while (good && !accept(&next, "}")) {
        cgr_label key;
        if (!read_string(&next, &key) || !accept(&next, ":"))
            return false;
        if (strcmp(key.text, "descr") == 0) {
            good = read_string(&next, code);
        } else if (strcmp(key.text, "fortran_order") == 0) {
            array->fortran_order = accept(&next, "True");
            good = ordered = array->fortran_order || accept(&next, "False");
        } else {
            good = shaped = strcmp(key.text, "shape") == 0 && read_sizes(&next, &array->shape);
        }
        accept(&next, ",");
    }
    return good && ordered && shaped && code->text[0];
}

static cgr_status describe(const char *header, description *array, cgr_error *error)
{
    cgr_label code = {""};
    if (!read_dict(header, &code, array))
        return CGR_FAIL(error, CGR_ERROR_FORMAT,
                        "expected the header of a plain array, got \"%.*s\"",
                        (int)strnlen(header, 80), header);
    array->big_endian = code.text[0] == '>';
    array->type = cgri_stored_type_find(code.text + (strchr("<>|=", code.text[0]) != NULL), true);
    if (!array->type)
        return CGR_FAIL(error, CGR_ERROR_FORMAT, "the dtype \"%.80s\" is not supported", code.text);
    array->shape.dtype = array->type->dtype;
    return CGR_OK;
}

/* In Fortran's order the first axis moves fastest. */
static const cgr_tensor *reorder(cgr_arena *arena, const cgr_tensor *stored, cgr_error *error)
{
    const cgr_shape *shape = cgr_tensor_shape(stored);
    const cgr_tensor *tensor = stored ? cgr_tensor_new(arena, shape, NULL, error) : NULL;
    if (!tensor)
        return NULL;
    const char *source = cgr_tensor_data(stored);
    char *target = cgr_tensor_data(tensor);
    size_t width = cgr_dtype_size(shape->dtype);
    size_t count = cgr_shape_count(shape);
    for (size_t i = 0; i < count; i++) {
        size_t place = 0;
        for (size_t axis = 0, rest = i; axis < shape->rank; rest /= shape->dims[axis++])
            place = (place * shape->dims[axis]) + (rest % shape->dims[axis]);
        memcpy(target + (place * width), source + (i * width), width);
    }
    return tensor;
}

static const cgr_tensor *read_array(cgr_arena *arena, cgr_arena *scratch, FILE *file,
                                    cgr_error *error)
{
    uint64_t size = 0;
    uint64_t start = 0;
    if (cgri_stored_size(file, &size, error))
        return NULL;
    const char *header = read_header(scratch, file, &start, error);
    description array = {0};
    if (!header || describe(header, &array, error) ||
        cgri_shape_check(&array.shape, cgr_arena_config(arena), error))
        return NULL;
    size_t bytes = cgr_shape_count(&array.shape) * array.type->width;
    if (size - start != bytes)
        return CGR_FAIL_NULL(error, CGR_ERROR_FORMAT,
                             "%s takes %zu bytes, but %" PRIu64 " follow the header",
                             cgr_shape_label(&array.shape).text, bytes, size - start);
    const cgr_tensor *tensor =
        cgri_stored_tensor(array.fortran_order ? scratch : arena, file, &array.shape, array.type,
                           array.big_endian, error);
    return array.fortran_order ? reorder(arena, tensor, error) : tensor;
}

const cgr_tensor *cgr_npy_read(cgr_arena *arena, FILE *file, const char *name, cgr_error *error)
{
    cgr_arena *scratch = cgr_arena_new(cgr_arena_config(arena), error);
    const cgr_tensor *tensor = scratch ? read_array(arena, scratch, file, error) : NULL;
    cgr_arena_release(scratch);
    if (!tensor)
        cgr_error_prefix(error, "%s: ", name);
    return tensor;
}
