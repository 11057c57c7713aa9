/* Random networks of containers and layers: the optimised program equals the reference. */
#include "support/model.h"

#include <cgraph/random.h>

enum {
    MOST_WIRES = 7
};

typedef struct generator {
    uint64_t key, draws;
    bool timed; /* the tensor at hand has a time axis */
} generator;

/* A spec from one tensor to one tensor. */
typedef struct piece {
    const char *spec;
    size_t width; /* of the result's last axis */
} piece;

#define FORMAT(...) cgr_format(arena, &error, __VA_ARGS__)

static piece any_piece(generator *random, size_t width, int depth);

static size_t below(generator *random, size_t count)
{
    return cgr_random_bits(random->key, random->draws++) % count;
}

static piece dense(generator *random, size_t units)
{
    static const char *const activations[] = {"linear", "relu", "tanh", "sigmoid", "elu", "swish"};
    return (piece){FORMAT("{'type': 'dense', 'units': %zu, 'activation': '%s', 'biases_spec': 0.1}",
                          units, activations[below(random, CGR_COUNT(activations))]),
                   units};
}

static piece layer(generator *random, size_t width)
{
    static const char *const keeping[] = {
        "[]",
        "'identity'",
        "'negate'",
        "'abs'",
        "'softmax'",
        "'encoding-network'",
        "{'type': 'clip', 'min': -0.5}",
        "{'type': 'affine', 'scale': 0.5, 'offset': 0.25}",
        "[{'type': 'select', 'inputs': ['', '']}, 'product', 'clip']",
    };
    size_t units = 1 + below(random, 20);
    switch (below(random, 6)) {
    case 0:
        return (piece){FORMAT("{'type': '%s', 'units': %zu, 'stateful': true}",
                              below(random, 2) ? "lstm" : "gru", units),
                       units};
    case 1:
        return (piece){FORMAT("{'type': 'slice', 'start': %zu, 'stop': %zu}", width / 2, width),
                       width - (width / 2)};
    case 2:
    case 3:
        return dense(random, units);
    default:
        return (piece){keeping[below(random, CGR_COUNT(keeping))], width};
    }
}

/* A spec whose result is as wide as its input. */
static const char *unit_keeping(generator *random, size_t width, int depth)
{
    piece inner = any_piece(random, width, depth);
    return inner.width == width ? inner.spec
                                : FORMAT("[%s, %s]", inner.spec, dense(random, width).spec);
}

/* Its steps are listed in a random order, and some are of no use to the outputs. */
static piece graph(generator *random, size_t width, int depth)
{
    const char *names[MOST_WIRES] = {"input"};
    size_t widths[MOST_WIRES] = {width};
    size_t count = 2 + below(random, MOST_WIRES - 1);
    const char *steps = NULL;
    for (size_t i = 1; i < count; i++) {
        size_t a = below(random, i);
        size_t b = below(random, i);
        bool alike = widths[a] == widths[b];
        piece inner = any_piece(random, alike ? widths[a] : widths[a] + widths[b], depth);
        names[i] = FORMAT("w%zu", i);
        widths[i] = inner.width;
        const char *step =
            FORMAT("{'inputs': ['%s', '%s'], 'layer': ['%s', %s], 'outputs': '%s'}", names[a],
                   names[b], alike ? "add" : "concat", inner.spec, names[i]);
        if (steps)
            step = below(random, 2) ? FORMAT("%s, %s", step, steps) : FORMAT("%s, %s", steps, step);
        steps = step;
    }
    size_t other = below(random, count);
    return (piece){FORMAT("[{'type': 'graph', 'steps': [%s], 'outputs': ['%s', '%s']}, 'concat']",
                          steps, names[count - 1], names[other]),
                   widths[count - 1] + widths[other]};
}

static piece branches(generator *random, size_t width, int depth)
{
    piece a = any_piece(random, width, depth);
    piece b = any_piece(random, width, depth);
    size_t sum = a.width + b.width;
    switch (below(random, 4)) {
    case 0:
        return (piece){FORMAT("{'type': 'parallel', 'branches': [%s, %s], 'combine': 'concat'}",
                              a.spec, b.spec),
                       sum};
    case 1:
        return (piece){
            FORMAT(
                "[{'type': 'select', 'inputs': {'a': '', 'b': ''}}, {'type': 'nest-map', 'layers': "
                "{'a': %s, 'b': %s}}, 'nest-flatten', 'concat']",
                a.spec, b.spec),
            sum};
    case 2:
        return (piece){
            FORMAT("[{'type': 'select', 'inputs': ['', '']}, {'type': 'multi-input-stream-nn', "
                   "'input_network_specs': [%s, %s]}]",
                   a.spec, b.spec),
            sum};
    default:
        return (piece){
            FORMAT(
                "{'type': 'encoding-network', 'preprocessing_layers': [%s, %s], "
                "'preprocessing_combiner': 'concat', 'fc_layer_params': [9], 'activation': 'tanh'}",
                a.spec, b.spec),
            9};
    }
}

static piece folded(generator *random, size_t width, int depth)
{
    random->timed = false;
    piece inner = any_piece(random, width, depth);
    random->timed = true;
    return (piece){FORMAT("{'type': 'batch-apply', 'sub_component': %s}", inner.spec), inner.width};
}

static piece row(generator *random, size_t width, int depth)
{
    piece first = any_piece(random, width, depth);
    piece second = any_piece(random, first.width, depth);
    return (piece){FORMAT("[%s, %s]", first.spec, second.spec), second.width};
}

static piece any_piece(generator *random, size_t width, int depth)
{
    switch (depth-- > 0 ? below(random, 7) : SIZE_MAX) {
    case 0:
        return graph(random, width, depth);
    case 1:
        return branches(random, width, depth);
    case 2:
        return (piece){FORMAT("{'type': 'residual', 'activation': 'tanh', 'residual_unit': %s}",
                              unit_keeping(random, width, depth)),
                       width};
    case 3:
        return (piece){
            FORMAT("{'type': 'repeater', 'sub_component': %s}", unit_keeping(random, width, depth)),
            width};
    case 4:
        return (random->timed ? folded : row)(random, width, depth);
    case 5:
        return row(random, width, depth);
    default:
        return layer(random, width);
    }
}

static const cgr_nest *run_on(cgr_session *session, const cgr_tensor *input)
{
    assert_ok(cgr_session_feed(session, input, &error));
    assert_ok(cgr_session_run(session, &error));
    return cgr_session_outputs(session);
}

/* The outputs include the input and one tensor twice, and three runs carry state along. */
PROPERTY(the_optimised_program_equals_the_reference, 100)
{
    generator random = {.key = seed, .timed = seed % 2};
    size_t width = 1 + below(&random, 20);
    piece body = graph(&random, width, 3);
    const char *spec =
        FORMAT("{'input_space': {'type': 'float', 'shape': [%zu], 'add_batch_rank': true, "
               "'add_time_rank': %s}, 'type': 'parallel', "
               "'branches': [[], %s], 'combine': {'type': 'select', 'inputs': ['1', '0', '1']}}",
               width, random.timed ? "true" : "false", body.spec);
    cgr_trace trace = {
        .size = sizeof trace, .batch = 1 + below(&random, 9), .time = random.timed ? 3 : 0};
    cgr_session *optimised = open_session(load_spec(spec), &trace);
    assert_made(optimised);
    trace.reference = true;
    cgr_session *reference = open_session(load_spec(spec), &trace);
    assert_made(reference);

    const cgr_shape *shape = cgr_tensor_shape(cgr_session_inputs(reference));
    for (int run = 0; run < 3; run++) {
        const cgr_tensor *input = cgr_tensor_new(arena, shape, NULL, &error);
        assert_made(input);
        float *elements = cgr_tensor_data(input);
        for (size_t i = 0; i < cgr_shape_count(shape); i++)
            elements[i] = ((float)below(&random, 201) / 100) - 1;
        const cgr_nest *result = run_on(optimised, input);
        assert_close(result, run_on(reference, input));
        ck_assert_uint_eq(cgr_shape_last(cgr_tensor_shape(cgr_nest_item(result, 0))), body.width);
    }
}
