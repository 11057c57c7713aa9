#include "sources.h"

#include <unistd.h>

#define TENSORS "{'type': 'tensors', 'files': '*.safetensors', 'batch_size': 2}"

static void write_tensors(const char *name, const cgr_nest *tensors)
{
    cgr_safetensors content = {tensors, cgr_dict_new(arena, 0, NULL, NULL, &error)};
    assert_made(tensors);
    assert_ok(cgr_safetensors_write(arena, scratch_path(name), &content, &error));
}

/* From a flat object of arrays. */
static cgr_source *tensors(const char *name, const char *json)
{
    const cgr_nest *arrays = parsed(json);
    const cgr_nest *items[8];
    for (size_t i = 0; i < cgr_nest_size(arrays); i++)
        items[i] = cgr_tensor_convert(arena, cgr_nest_item(arrays, i), CGR_INT32, &error);
    write_tensors(name,
                  cgr_dict_new(arena, cgr_nest_size(arrays), cgr_nest_keys(arrays), items, &error));
    return open_source(TENSORS);
}

TEST(slashes_nest_the_names)
{
    assert_gives(tensors("a.safetensors", "{'o/c/l': [1], 'o-': [2], 'o/s': [[3, 4]], 'o0': [5]}"),
                 "{'o':{'c':{'l':[1]},'s':[[3,4]]},'o-':[2],'o0':[5]}");
    assert_fails(tensors("a.safetensors", "{'o': [1], 'o-': [2], 'o/s': [3]}"), "a.safetensors",
                 "\"o\"");
}

TEST(batches_span_files_that_agree)
{
    tensors("a.safetensors", "{'x': [1, 2, 3]}");
    assert_gives(tensors("b.safetensors", "{'x': [4, 5]}"), "{'x':[1,2]} {'x':[3,4]} {'x':[5]}");
    assert_fails(tensors("b.safetensors", "{'x': [[4]]}"), "b.safetensors", "at x", "int32[1,1]");
    assert_fails(tensors("b.safetensors", "{'y': [4]}"), "b.safetensors", "\"x\"");
}

TEST(a_file_must_hold_rows)
{
    assert_fails(tensors("a.safetensors", "{'x': [1, 2], 'y': [1]}"), "a.safetensors", "1 rows");
    assert_fails(tensors("a.safetensors", "{'x': 1}"), "\"x\" is a scalar");
    assert_fails(tensors("a.safetensors", "{}"), "no tensor");
    assert_gives(tensors("a.safetensors", "{'x': []}"), "");

    cgr_source *source = tensors("a.safetensors", "{'x': [1, 2, 3, 4, 5, 6, 7, 8]}");
    ck_assert_int_eq(truncate(scratch_path("a.safetensors"), 80), 0);
    assert_fails(source, "a.safetensors", "cut short");
}

TEST(a_file_may_be_larger_than_the_memory_limit)
{
    enum {
        ROWS = 600,
        WIDTH = 1000
    };
    const cgr_nest *items[] = {cgr_tensor_new(arena, &CGR_SHAPE(ROWS, WIDTH), NULL, &error),
                               cgr_tensor_new(arena, &CGR_SHAPE(ROWS), NULL, &error)};
    for (size_t row = 0; row < ROWS; row++) {
        ((float *)cgr_tensor_data(items[0]))[(row * WIDTH) + WIDTH - 1] = (float)row;
        ((float *)cgr_tensor_data(items[1]))[row] = -(float)row;
    }
    write_tensors("a.safetensors", cgr_dict_new(arena, 2, CGR_NAMES("x", "y"), items, &error));
    cgr_source *source =
        open_source_in(sources_registry(CGR_SIZED(cgr_config, .max_memory = 1 << 20)), TENSORS);
    for (int row = 0; row < ROWS; row += 2) {
        const cgr_nest *batch = next_batch(source);
        ck_assert_double_eq(cgr_tensor_number(cgr_nest_get(batch, "x"), WIDTH - 1), row);
        ck_assert_double_eq(cgr_tensor_number(cgr_nest_get(batch, "y"), 1), -row - 1);
    }
    assert_gives(source, "");
}
