/* The walk over the wire format: large data stays in the file, and nesting has a limit. */
#include "build.h"

#include <cgraph/random.h>

#include <stdlib.h>

enum {
    COUNT = 600,

    /* Field numbers. */
    MODEL_GRAPH = 7,
    GRAPH_NODE = 1,
    GRAPH_INITIALIZER = 5,
    NODE_ATTRIBUTE = 5,
    ATTRIBUTE_TENSOR = 5,
    ATTRIBUTE_GRAPH = 6,
    FLOATS = 4,
    RAW = 9,
    DOUBLES = 10,
    RAW_SPAN = 1009
};

#define BYTES(literal) ((cgr_string){literal, sizeof(literal) - 1})

static cgr_string joined(cgr_string first, cgr_string second)
{
    cgr_text text = {.arena = arena, .error = &error};
    cgr_text_add(&text, first.bytes, first.size);
    cgr_text_add(&text, second.bytes, second.size);
    return (cgr_string){cgr_text_finish(&text), text.size};
}

static cgr_string varint(size_t number)
{
    char *bytes = cgr_alloc(arena, 10, 1, &error);
    size_t size = 0;
    do {
        bytes[size++] = (char)((number & 0x7f) | (number > 0x7f ? 0x80 : 0));
    } while (number >>= 7);
    return (cgr_string){bytes, size};
}

static cgr_string field(size_t number, cgr_string payload)
{
    return joined(joined(varint(number << 3 | 2), varint(payload.size)), payload);
}

static const cgr_tensor *ramp(cgr_dtype dtype)
{
    const cgr_shape shape = {.dtype = dtype, .rank = 1, .dims = {COUNT}};
    const cgr_tensor *made = cgr_tensor_new(arena, &shape, NULL, &error);
    for (int i = 0; i < COUNT; i++)
        if (dtype == CGR_FLOAT32)
            ((float *)cgr_tensor_data(made))[i] = (float)i;
        else
            ((double *)cgr_tensor_data(made))[i] = i;
    return made;
}

static cgr_string elements(const cgr_tensor *tensor, size_t first, size_t end)
{
    size_t size = cgr_dtype_size(cgr_tensor_shape(tensor)->dtype);
    return (cgr_string){(const char *)cgr_tensor_data(tensor) + first * size, (end - first) * size};
}

/* The fields of a tensor "y" of COUNT elements, but for its data. */
static cgr_string header(cgr_dtype dtype)
{
    return joined(joined(BYTES("\x42\x01y\x08"), varint(COUNT)),
                  dtype == CGR_FLOAT32 ? BYTES("\x10\x01") : BYTES("\x10\x0b"));
}

/* A model whose output is "y", with these further fields in its graph. `shift` moves them. */
static const char *spec_with(cgr_string fields, size_t shift)
{
    cgr_string unknown = field(999, (cgr_string){"1234567", shift});
    cgr_string model =
        joined(joined(unknown, packed(graph_message("{}"))), field(MODEL_GRAPH, fields));
    return FORMAT("{'type': 'onnx', 'file': '%s'}", write_bytes("model.onnx", model));
}

static const char *initializer_spec(cgr_dtype dtype, cgr_string data, size_t shift)
{
    return spec_with(field(GRAPH_INITIALIZER, joined(header(dtype), data)), shift);
}

static void assert_holds(const char *spec, const cgr_tensor *expected)
{
    const cgr_nest *result = run_spec(spec, "{}");
    assert_made(result);
    assert_close(cgr_nest_item(result, 0), expected);
}

PROPERTY(large_data_may_lie_at_any_address, 32)
{
    cgr_dtype dtype = seed / 8 % 2 ? CGR_FLOAT64 : CGR_FLOAT32;
    size_t number = seed / 16 % 2 ? RAW : dtype == CGR_FLOAT32 ? FLOATS : DOUBLES;
    cgr_string data = field(number, elements(ramp(dtype), 0, COUNT));
    assert_holds(initializer_spec(dtype, data, seed % 8), ramp(dtype));
}

PROPERTY(a_list_may_come_in_pieces, 16)
{
    const cgr_tensor *whole = ramp(CGR_FLOAT32);
    size_t cut = cgr_random_bits(seed, 0) % COUNT;
    cgr_string lone = joined(varint(FLOATS << 3 | 5), elements(whole, cut, cut + 1));
    cgr_string data = joined(joined(field(FLOATS, elements(whole, 0, cut)), lone),
                             field(FLOATS, elements(whole, cut + 1, COUNT)));
    assert_holds(initializer_spec(CGR_FLOAT32, data, 0), whole);
}

TEST(the_pieces_of_a_merged_tensor_keep_their_order)
{
    const cgr_tensor *whole = ramp(CGR_FLOAT32);
    cgr_string first = joined(header(CGR_FLOAT32), field(FLOATS, elements(whole, 0, 2)));
    cgr_string pieces = joined(field(ATTRIBUTE_TENSOR, first),
                               field(ATTRIBUTE_TENSOR, field(FLOATS, elements(whole, 2, COUNT))));
    cgr_string attribute =
        field(NODE_ATTRIBUTE, joined(BYTES("\x0a\x05value\xa0\x01\x04"), pieces));
    cgr_string node = joined(joined(field(2, BYTES("y")), field(4, BYTES("Constant"))), attribute);
    assert_holds(spec_with(field(GRAPH_NODE, node), 0), whole);
}

TEST(the_last_raw_data_counts)
{
    const cgr_tensor *whole = ramp(CGR_FLOAT32);
    cgr_string data =
        joined(field(RAW, elements(whole, 1, COUNT)), field(RAW, elements(whole, 0, COUNT)));
    assert_holds(initializer_spec(CGR_FLOAT32, data, 0), whole);
}

TEST(a_file_cannot_give_a_span_itself)
{
    cgr_string span = joined(BYTES("\x08\xff\xff\xff\x7f\x10"), varint(COUNT * sizeof(float)));
    assert_refused(initializer_spec(CGR_FLOAT32, field(RAW_SPAN, span), 0), NULL, "gives 0");
}

/* In a node that nothing needs. */
static const char *nested_spec(int subgraphs)
{
    cgr_string graph = BYTES("");
    for (int i = 0; i < subgraphs; i++)
        graph = field(GRAPH_NODE, field(NODE_ATTRIBUTE, field(ATTRIBUTE_GRAPH, graph)));
    cgr_string data = field(RAW, elements(ramp(CGR_FLOAT32), 0, COUNT));
    return spec_with(joined(graph, field(GRAPH_INITIALIZER, joined(header(CGR_FLOAT32), data))), 0);
}

TEST(subgraphs_nest_up_to_a_limit)
{
    assert_holds(nested_spec(32), ramp(CGR_FLOAT32));
    assert_refused(nested_spec(33), NULL, "model.onnx", "nested past the limit of 100");
}

static void *add_up(void *total, size_t bytes)
{
    *(size_t *)total += bytes;
    return malloc(bytes);
}

static void give_back(void *total, void *memory)
{
    (void)total;
    free(memory);
}

PROPERTY(loading_copies_the_file_and_no_weight_again, 2)
{
    Onnx__Model *message = graph_message("{'constants': {'y': {'random': [1000, 1000]}}}");
    Onnx__Tensor *weights = message->graph->initializers[0];
    weights->has_raw = seed % 2;
    weights->n_floats = weights->has_raw ? 0 : weights->raw.len / sizeof(float);
    weights->floats = (void *)weights->raw.data;
    const char *path = write_model("model.onnx", message);

    size_t total = 0;
    cgr_registry *registry = registry_with(
        CGR_SIZED(cgr_config, .allocate = add_up, .deallocate = give_back, .user = &total));
    total = 0;
    cgr_model *model = cgr_model_load(registry, path, &error);
    assert_made(model);
    ck_assert_uint_lt(total, weights->raw.len + weights->raw.len / 4);
    cgr_model_release(model);
    cgr_registry_release(registry);
}
