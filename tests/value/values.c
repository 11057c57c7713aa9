/* Values for the tests of nests, JSON, spaces and tensor files. */
#include "values.h"

#include <cgraph/random.h>
#include <cgraph/structure.h>

#include <math.h>

const cgr_nest *parsed(const char *text)
{
    return cgr_json_parse(arena, quoted(text), strlen(text), "test.json", &error);
}

const cgr_nest *decoded(const char *text)
{
    return cgr_json_decode(arena, parsed(text), &error);
}

const char *spelled(const cgr_nest *nest, unsigned flags)
{
    cgr_text text = {.arena = arena, .error = &error};
    cgr_json_write(&text, nest, flags);
    const char *result = cgr_text_finish(&text);
    assert_made(result);
    return result;
}

void use_config(const cgr_config *config)
{
    cgr_arena_release(arena);
    arena = cgr_arena_new(config, &error);
    assert_made(arena);
}

static void fill_element(void *element, cgr_dtype dtype, uint64_t bits)
{
    if (dtype == CGR_STRING) {
        bits &= bits & 8 ? UINT64_MAX : UINT64_C(0x7f7f7f7f7f7f7f7f);
        const char *bytes = cgr_duplicate(arena, &bits, 1, sizeof bits, &error);
        *(cgr_string *)element = (cgr_string){bytes, bits % 8};
        return;
    }
    if (dtype == CGR_BOOL)
        bits &= 1;
    memcpy(element, &bits, cgr_dtype_size(dtype));
    if (dtype == CGR_FLOAT32 && isnan(*(float *)element))
        *(float *)element = NAN;
    if (dtype == CGR_FLOAT64 && isnan(*(double *)element))
        *(double *)element = NAN;
}

const cgr_tensor *random_tensor(uint64_t key, cgr_dtype dtype)
{
    cgr_shape shape = {.dtype = dtype, .rank = cgr_random_bits(key, 0) % 4};
    for (size_t axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = cgr_random_bits(key, 1 + axis) % 7;
    const cgr_tensor *tensor = cgr_tensor_new(arena, &shape, NULL, &error);
    assert_made(tensor);
    for (size_t i = 0; i < cgr_shape_count(&shape); i++)
        fill_element((char *)cgr_tensor_data(tensor) + (i * cgr_dtype_size(dtype)), dtype,
                     cgr_random_bits(key, 10 + i));
    return tensor;
}

const cgr_nest *random_nest(uint64_t key, int depth)
{
    uint64_t choice = cgr_random_bits(key, 0) % 8;
    if (choice == 7)
        return cgr_none();
    if (depth == 0 || choice == 6)
        return random_tensor(cgr_random_bits(key, 1), cgr_random_bits(key, 2) % (CGR_STRING + 1));
    const cgr_nest *items[4];
    size_t count = cgr_random_bits(key, 1) % 5;
    for (size_t i = 0; i < count; i++)
        items[i] = random_nest(cgr_random_bits(key, 2 + i), depth - 1);
    if (choice == 5)
        return cgr_composite_new(arena, "Pair", count, items, &error);
    if (choice % 2)
        return cgr_tuple_new(arena, count, items, &error);
    return cgr_dict_new(arena, count, CGR_NAMES("z\"\n", "a/b~", "\xc3\xa9", "0"), items, &error);
}

static cgr_status compare_leaves(void *user, const cgr_path *path, const cgr_nest *const *items,
                                 cgr_error *unused)
{
    (void)user, (void)path, (void)unused;
    ck_assert_int_eq(cgr_nest_kind(items[0]), cgr_nest_kind(items[1]));
    const cgr_shape *shape = cgr_tensor_shape(items[0]);
    if (!shape)
        return CGR_OK;
    ck_assert(cgr_shape_equal(shape, cgr_tensor_shape(items[1])));
    if (shape->dtype != CGR_STRING) {
        ck_assert_mem_eq(cgr_tensor_data(items[0]), cgr_tensor_data(items[1]),
                         cgr_shape_bytes(shape));
        return CGR_OK;
    }
    const cgr_string *a = cgr_tensor_data(items[0]);
    const cgr_string *b = cgr_tensor_data(items[1]);
    for (size_t i = 0; i < cgr_shape_count(shape); i++)
        ck_assert(a[i].size == b[i].size && memcmp(a[i].bytes, b[i].bytes, a[i].size) == 0);
    return CGR_OK;
}

void assert_identical(const cgr_nest *a, const cgr_nest *b)
{
    assert_made(a);
    assert_made(b);
    const cgr_nest *both[] = {a, b};
    assert_ok(cgr_nest_visit(2, both, CGR_EXPAND_COMPOSITES, compare_leaves, NULL, &error));
}
