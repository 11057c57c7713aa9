#include "support/model.h"

#include <cgraph/plugin.h>

enum {
    WIRES = 40,
    SIDE = 5
};

/* A random web of steps over square matrices, with views, constants, dead ends and reuse. */
static const cgr_nest *weave(cgr_call *call)
{
    uint64_t key = cgr_get_size(call->options, "seed");
    const cgr_tensor *wires[WIRES] = {call->value};
    cgr_shape square = CGR_SHAPE(SIDE, SIDE);
    cgr_shape flat = CGR_SHAPE((size_t)SIDE * SIDE);
    wires[0] = cgr_reshape(call, call->value, &square);
    wires[1] = cgr_parameter(call, "w", &square,
                             CGR_SIZED(cgr_initializer, .fill = CGR_FILL_UNIFORM, .scale = 1));
    wires[2] = cgr_binary(call, "add", cgr_tensor_new(call->arena, &square, NULL, call->error),
                          cgr_scalar(call, 0.25F));
    for (size_t i = 3; i < WIRES; i++) {
        const cgr_tensor *a = wires[i - 1 - cgr_random_bits(key, 3 * i) % 3];
        const cgr_tensor *b = wires[cgr_random_bits(key, 3 * i + 1) % i];
        const uint64_t choice = cgr_random_bits(key, 3 * i + 2) % 4;
        if (choice == 0)
            wires[i] = cgr_unary(call, "negate", a);
        else if (choice == 1)
            wires[i] = cgr_emit(call, "affine", CGR_INPUTS(cgr_binary(call, "subtract", a, b)),
                                CGR_ATTRIBUTES(0.5, 0.1));
        else if (choice == 2)
            wires[i] = cgr_reshape(call, cgr_reshape(call, b, &flat), &square);
        else
            wires[i] = cgr_emit(call, "dense", CGR_INPUTS(a, b), CGR_ATTRIBUTES(CGR_SOFTSIGN));
    }
    return cgr_tuple_new(
        call->arena, 4,
        CGR_LIST(cgr_nest, wires[WIRES - 1], wires[key % WIRES], wires[0], wires[1]), call->error);
}

static const cgr_type web_type =
    CGR_TYPE("web", .options = CGR_OPTIONS(CGR_OPTION("seed", CGR_OPTION_INTEGER, "0", "")),
             .methods = CGR_METHODS(CGR_METHOD("apply", .call = weave)));
CGR_PLUGIN(web, .types = CGR_TYPES(&web_type));

PROPERTY(the_passes_change_no_result, 60)
{
    assert_ok(cgr_registry_add(test_registry(), &cgr_plugin_web, &error));
    cgr_model *model =
        load_spec(cgr_format(arena, &error, "{'type': 'web', 'seed': %d}", (int)seed));
    const cgr_tensor *input = cgr_tensor_new(arena, &CGR_SHAPE(SIDE, SIDE), NULL, &error);
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++)
        ((float *)cgr_tensor_data(input))[i] = (float)cgr_random_normal(seed, i);
    const cgr_nest *results[2];
    for (int reference = 0; reference < 2; reference++) {
        cgr_session *session =
            open_session(model, CGR_SIZED(cgr_trace, .input = input, .reference = reference));
        assert_made(session);
        assert_ok(cgr_session_feed(session, input, &error));
        for (int run = 0; run < 2; run++) /* the first must leave the input alone */
            assert_ok(cgr_session_run(session, &error));
        results[reference] = cgr_session_outputs(session);
    }
    assert_close(results[0], results[1]);
}

static cgr_status build_within(size_t bytes, bool reference)
{
    const char *spec =
        quoted("{'input_space': {'type': 'float', 'shape': [1000]}, 'layers': ['softmax', "
               "'softmax', 'softmax', 'softmax', 'softmax', 'softmax']}");
    cgr_registry *registry = cgr_registry_new(CGR_SIZED(cgr_config, .max_memory = bytes), &error);
    assert_ok(cgr_registry_search(registry, NULL, NULL, NULL, &error));
    cgr_model *model = cgr_model_parse(registry, spec, strlen(spec), "spec.json", &error);
    cgr_program *program =
        cgr_program_new(model, CGR_SIZED(cgr_trace, .reference = reference), &error);
    cgr_status status = program ? CGR_OK : error.status;
    cgr_registry_release(registry);
    cgr_model_release(model);
    cgr_program_release(program);
    return status;
}

TEST(buffers_are_reused_and_count_toward_the_memory_limit)
{
    assert_ok(build_within(13000, false));
    ck_assert_int_eq(build_within(13000, true), CGR_ERROR_LIMIT);
    assert_says("13000");
}
