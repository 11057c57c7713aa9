/* Inputs, outputs and state. */
#include "build.h"

static const char two_heads[] =
    "{'inputs': {'a': ['float32', 'B', 2], 'n/b': ['int64', 'B']}, 'outputs': ['y', 'z'],"
    " 'nodes': [['y', 'Neg', 'a'], ['z', 'Abs', 'n/b']]}";

/* A running total, whose batch is on axis 1. */
static const char *total(const char *batch, const char *options)
{
    return graph_spec(
        FORMAT("{'inputs': {'x': ['float32', %s, 1], 'in': ['float32', 1, %s, 1]}, 'outputs': "
               "['y', 'out'],"
               " 'nodes': [['out', 'Add', 'in', 'x'], ['y', 'Flatten', 'out', {'axis': 2}]]}",
               batch, batch),
        options);
}

#define KEPT "'state': {'in': 'out'}"

TEST(inputs_go_by_name_with_the_models_dtypes)
{
    assert_gives(two_heads, "{'a': [[1, 2]], 'n/b': [-9007199254740993]}",
                 "{'y': [[-1, -2]], 'z': [9007199254740993]}");
    assert_graph_refused(two_heads, "{'a': [[1, 2]]}", "n/b");
    assert_graph_refused(two_heads, "{'a': [[1, 2]], 'n/b': [1.5]}", "1.5");
    assert_graph_refused(two_heads, "{'a': [[1, 2, 3]], 'n/b': [1]}", "float32[B,2]", "[1,3]");
}

TEST(an_input_that_the_outputs_do_not_need_may_be_left_out)
{
    const char *spec = graph_spec(two_heads, "'outputs': ['y']");
    assert_runs(spec, "[[1, 2]]", "{'y': [[-1, -2]]}");
    assert_runs(spec, "{'a': [[1, 2]], 'n/b': [1]}", "{'y': [[-1, -2]]}");
    assert_refused(spec, "{'a': [[1, 2]], 'c': [1]}", "\"c\"");
}

TEST(an_output_may_be_an_input_or_an_initializer)
{
    assert_gives("{'inputs': {'x': ['bool', 2]}, 'constants': {'k': 3}, 'outputs': ['x', 'k']}",
                 "[true, false]", "{'x': [true, false], 'k': 3}");
}

TEST(unknown_names_are_refused_with_the_known_ones)
{
    assert_refused(graph_spec(two_heads, "'outputs': ['w']"), NULL, "#/outputs/0",
                   "no output \"w\"", "y, z");
    assert_refused(graph_spec(two_heads, "'outputs': []"), NULL, "at least one");
    assert_refused(graph_spec(two_heads, "'state': {'c': 'y'}"), NULL, "no input \"c\"");
    assert_refused(graph_spec(two_heads, "'state': {'a': 1}"), NULL, "name of an output");
    assert_refused(graph_spec(two_heads, "'state': ['a']"), NULL, "expected an object");
}

TEST(in_a_stack_it_checks_its_input_and_hands_on_the_batch_axis)
{
    const char *spec = FORMAT(
        "['abs', %s, {'type': 'select', 'inputs': 'y'}, {'type': 'reshape', 'flatten': true}]",
        graph_spec("{'inputs': {'x': ['float32', 'B', 1, 2]}, 'nodes': [['y', 'Neg', 'x']]}", ""));
    assert_runs(spec, "[[[1, -2]], [[3, 4]]]", "[[-1, -2], [-3, -4]]");
    assert_refused(spec, "[[1, 2]]", "input \"x\" takes float32[B,1,2]", "float32[1,2]");
}

static const char reshaped[] =
    "{'inputs': {'x': ['float32', 2], 's': ['int64', 2]}, 'nodes': [['y', 'Reshape', 'x', 's']]}";

TEST(a_constant_input_disappears_and_may_decide_a_shape)
{
    const char *spec = graph_spec(reshaped, "'constants': {'s': [2, 1]}");
    assert_runs(spec, "[1, 2]", "{'y': [[1], [2]]}");
    assert_refused(spec, "{'x': [1, 2], 's': [1, 2]}", "\"s\"");
}

TEST(a_wrong_constant_is_refused_where_it_is_written)
{
    assert_refused(graph_spec(reshaped, "'constants': {'t': 1}"), NULL, "#/constants/t", "s, x");
    assert_refused(graph_spec(reshaped, "'constants': {'s': 1}"), NULL, "#/constants/s",
                   "int64[2]");
    assert_refused(graph_spec(reshaped, "'constants': {'s': [1.5, 2]}"), NULL, "#/constants/s",
                   "1.5");
    assert_refused(graph_spec(reshaped, "'constants': [1]"), NULL, "expected an object");
    assert_refused(total("1", KEPT ", 'constants': {'in': [[[1]]]}"), NULL, "both state and");
    assert_made(load_spec(graph_spec(two_heads, "'outputs': ['y'], 'constants': {'n/b': [1]}")));
    assert_warned("\"n/b\" has no effect");
}

TEST(an_initializer_that_is_an_input_may_be_given)
{
    const char *graph = "{'inputs': {'x': ['float32', 'B', 2], 'w': ['float32', 2]},"
                        " 'constants': {'w': [0.5, 1.5]}, 'nodes': [['y', 'Add', 'x', 'w']]}";
    assert_gives(graph, "[[1, 2]]", "{'y': [[1.5, 3.5]]}");
    assert_gives(graph, "{'x': [[1, 2]], 'w': [10, 20]}", "{'y': [[11, 22]]}");
    assert_graph_refused(graph, "{'x': [[1, 2]], 'w': [10]}", "w", "float32[2]");
    assert_runs(graph_spec(graph, "'constants': {'w': [3, 4]}"), "[[1, 2]]", "{'y': [[4, 6]]}");
    cgr_session *session =
        open_session(load_spec(graph_spec(graph, "")), CGR_SIZED(cgr_trace, .batch = 1));
    ck_assert_uint_eq(cgr_nest_size(cgr_session_inputs(session)), 1);
}

TEST(layers_that_keep_shapes_hand_on_the_input_space)
{
    const char *model =
        graph_spec("{'inputs': {'x': ['float32', 'B', 2]}, 'nodes': [['y', 'Neg', 'x']]}", "");
    const char *spec =
        FORMAT("[['abs'], {'type': 'standardize', 'mean': [1, 2], 'variance': 1}, %s]", model);
    cgr_session *session = open_session(load_spec(spec), CGR_SIZED(cgr_trace, .batch = 3));
    assert_made(session);
    assert_made(cgr_session_input(session, "x", CGR_FLOAT32, 6, &error));

    /* The layers may take more than the model does. */
    assert_runs(spec, "{'$tensor': {'dtype': 'uint8', 'shape': [1, 1], 'data': [4]}}",
                "{'y': [[-3, -2]]}");

    const char *changing[] = {"{'type': 'one-hot', 'depth': 2}", "{'type': 'dense', 'units': 2}",
                              "{'type': 'select', 'inputs': 'k'}"};
    for (size_t i = 0; i < CGR_COUNT(changing); i++) {
        cgr_model *loaded = load_spec(FORMAT("['abs', %s, %s]", changing[i], model));
        assert_made(loaded);
        ck_assert_ptr_null(cgr_model_space(loaded, NULL));
    }
}

TEST(in_a_stack_no_fraction_is_cut_off)
{
    assert_refused(FORMAT("['abs', %s]", graph_spec(two_heads, "'outputs': ['z']")), "[1.5]",
                   "takes int64[B]", "float32[1]");
}

TEST(state_is_kept_and_reset_by_rows)
{
    cgr_session *session =
        open_session(load_spec(total("'B'", KEPT)), CGR_SIZED(cgr_trace, .batch = 2));
    assert_value(run_session(session, "{'x': [[1], [2]]}"), "{'y': [[1], [2]]}");
    assert_value(run_session(session, "{'x': [[1], [2]]}"), "{'y': [[2], [4]]}");
    assert_ok(cgr_session_reset_rows(session, 1, (size_t[]){1}, &error));
    assert_value(cgr_session_state(session), "{'': {'in': [[[2], [0]]]}}");
}

TEST(state_of_a_fixed_size_has_rows_too)
{
    cgr_session *session =
        open_session(load_spec(total("3", KEPT)), CGR_SIZED(cgr_trace, .batch = 1));
    assert_made(run_session(session, "{'x': [[1], [2], [3]]}"));
    assert_ok(cgr_session_reset_rows(session, 1, (size_t[]){0}, &error));
    assert_value(cgr_session_state(session), "{'': {'in': [[[0], [2], [3]]]}}");
}

TEST(of_two_dynamic_axes_the_batch_is_the_one_that_an_input_has)
{
    const char *graph =
        "{'inputs': {'x': ['float32', 'B', 1], 'in': ['float32', 'layers', 'B', 1]},"
        " 'outputs': ['out'], 'nodes': [['out', 'Add', 'in', 'x']]}";
    cgr_session *session =
        open_session(load_spec(graph_spec(graph, KEPT)), CGR_SIZED(cgr_trace, .batch = 2));
    assert_made(run_session(session, "{'x': [[1], [2]]}"));
    assert_ok(cgr_session_reset_rows(session, 1, (size_t[]){0}, &error));
    assert_value(cgr_session_state(session), "{'': {'in': [[[0], [2]]]}}");
}

TEST(state_must_keep_its_shape)
{
    assert_refused(total("'B'", "'state': {'in': 'y'}"), "[[1]]", "\"in\" from \"y\"",
                   "float32[1,1,1]");
}

TEST(a_saved_model_keeps_its_options)
{
    const char *path = scratch_path("saved.safetensors");
    assert_ok(cgr_model_save(load_spec(total("'B'", KEPT)), path, &error));
    cgr_model *model = cgr_model_load(test_registry(), path, &error);
    assert_value(run_method(model, NULL, "[[5]]"), "{'y': [[5]]}");
    cgr_model_release(model);
}

TEST(a_model_of_fixed_sizes_has_only_its_own_batch)
{
    cgr_model *model = load_spec(total("3", KEPT));
    assert_made(open_session(model, CGR_SIZED(cgr_trace, .batch = 3)));
    ck_assert_ptr_null(open_session(model, CGR_SIZED(cgr_trace, .batch = 2)));
    assert_says("batch of 2", "float32[3,1]");
    model = load_spec(FORMAT(
        "[%s]",
        graph_spec("{'inputs': {'x': ['float32', 1, 4]}, 'nodes': [['y', 'Neg', 'x']]}", "")));
    ck_assert_ptr_null(open_session(model, CGR_SIZED(cgr_trace, .batch = 4)));
    assert_says("batch of 4");
}

TEST(a_space_in_a_spec_that_has_no_batch_earns_a_warning)
{
    cgr_model *model =
        load_spec("{'input_space': {'type': 'float', 'shape': [3], 'add_batch_rank': false}}");
    assert_made(open_session(model, CGR_SIZED(cgr_trace, .batch = 2)));
    assert_warned("batch of 2", "float32[3]");
}
