/* The model's own functions. */
#include "build.h"

#define MODEL(nodes, functions) \
    "{'inputs': {'x': ['float32', 'B', 2]}, 'nodes': [" nodes "], 'functions': {" functions "}}"

#define LEAKY(fallback)                                                 \
    "'Leaky': {'inputs': ['a'], 'attributes': {'slope': " fallback "}," \
    " 'nodes': [['y', 'LeakyRelu', 'a', {'alpha': {'reference': 'slope'}}]]}"

TEST(an_attribute_is_the_callers_or_the_default_or_absent)
{
    assert_gives(MODEL("['t', 'Leaky', 'x', {'slope': 0.25}], ['y', 'Leaky', 't']", LEAKY("0.5")),
                 "[[-8, 1]]", "{'y': [[-1, 1]]}");
    assert_gives(MODEL("['y', 'Leaky', 'x']", LEAKY("null")), "[[-100, 1]]", "{'y': [[-1, 1]]}");
    assert_graph_refused(MODEL("['y', 'Leaky', 'x', {'slop': 0.25}]", LEAKY("0.5")), NULL,
                         "Leaky node", "\"slop\"");
    assert_graph_refused(MODEL("['y', 'Elu', 'x', {'alpha': {'reference': 'a'}}]", ""), NULL,
                         "outside any function");
}

TEST(an_attribute_reaches_through_branches_and_further_calls)
{
    assert_gives(
        MODEL("['y', 'Outer', 'x', {'k': 0.25}]",
              LEAKY("0.5") ", 'Outer': {'inputs': ['a'], 'attributes': {'k': null}, 'nodes': ["
                           " ['m', 'ReduceMax', 'a'], ['c', 'Equal', 'm', 'm'],"
                           " ['y', 'If', 'c', {'else_branch': {'outputs': ['a']}, 'then_branch':"
                           " {'nodes': [['y', 'Leaky', 'a', {'slope': {'reference': 'k'}}]]}}]]}"),
        "[[-8, 1]]", "{'y': [[-2, 1]]}");
}

TEST(a_call_may_leave_out_inputs_and_outputs)
{
#define CLIPPED                                                            \
    "'F': {'inputs': ['a', 'low', 'high'], 'outputs': ['d', 'y', 'high']," \
    " 'nodes': [['d', 'Det', 'a'], ['y', 'Clip', 'a', 'low', 'high']]}"
    assert_gives(
        MODEL("['k', 'Constant', {'value_float': 1.0}], [['d', 'y'], 'F', 'x', '', 'k']", CLIPPED),
        "[[-8, 3]]", "{'y': [[-8, 1]]}");
    assert_graph_refused(MODEL("[['', '', 'y'], 'F', 'x']", CLIPPED), NULL, "F node", "\"high\"");
    assert_graph_refused(MODEL("['y', 'F', 'x', 'x', 'x', 'x']", CLIPPED), NULL, "has 4 inputs");
}

TEST(a_narrow_dtype_passes_into_a_function_and_out)
{
    assert_gives(MODEL("['n', 'Cast', 'x', {'to': 3}], [['t', 'k'], 'F', 'n', 'x'],"
                       " ['y', 'Add', 't', 't']",
                       "'F': {'inputs': ['a', 'b'], 'outputs': ['y', 'b'],"
                       " 'nodes': [['s', 'Add', 'a', 'a'], ['y', 'Max', 's', 'a']]}"),
                 "[[100, 1]]", "{'y': [[-56, 4]]}");
}

TEST(a_function_sees_only_its_own_wires)
{
    assert_graph_refused(MODEL("['y', 'F']", "'F': {'nodes': [['y', 'Neg', 'x']]}"), NULL,
                         "\"x\" is undefined");
}

/* Before opset 13, Softmax goes over all the axes from its own on. */
TEST(a_function_has_its_own_opset)
{
#define SOFT(opset) \
    "'F': {'opset': " opset ", 'inputs': ['a'], 'nodes': [['y', 'Softmax', 'a', {'axis': 0}]]}"
    assert_gives(MODEL("['y', 'F', 'x']", SOFT("11")), "[[3, 3]]", "{'y': [[0.5, 0.5]]}");
    assert_gives(MODEL("['y', 'F', 'x']", SOFT("13")), "[[3, 3]]", "{'y': [[1, 1]]}");
}

TEST(domains_and_overloads_tell_functions_apart)
{
    Onnx__Model *model = graph_message(
        MODEL("['y', 'F', 'x']", "'F': {'inputs': ['a'], 'nodes': [['y', 'Neg', 'a']]},"
                                 " 'G': {'inputs': ['a'], 'nodes': [['y', 'Abs', 'a']]}"));
    Onnx__Node *call = model->graph->nodes[0];
    model->functions[1]->name = "F";
    assert_refused(model_spec(model, ""), NULL, "\"F\" is defined twice");
    model->functions[1]->overload = "other";
    assert_runs(model_spec(model, ""), "[[-1, 2]]", "{'y': [[1, -2]]}");
    call->overload = "other";
    assert_runs(model_spec(model, ""), "[[-1, 2]]", "{'y': [[1, 2]]}");
    call->domain = "own";
    assert_refused(model_spec(model, ""), NULL, "operators: own.F:other");
    model->functions[1]->domain = "own";
    assert_runs(model_spec(model, ""), "[[-1, 2]]", "{'y': [[1, 2]]}");
}

TEST(recursion_is_refused)
{
    assert_graph_refused(MODEL("['y', 'F', 'x']",
                               "'F': {'inputs': ['a'], 'nodes': [['y', 'G', 'a']]},"
                               " 'G': {'inputs': ['a'], 'nodes': [['y', 'F', 'a']]}"),
                         NULL, "G node", "\"F\" is recursive");
}

/* Each function calls the next once or twice, and the last negates. */
static const char *tower(int height, bool twice)
{
    cgr_text functions = {.arena = arena, .error = &error};
    for (int i = 0; i < height; i++)
        cgr_text_format(
            &functions,
            "'F%d': {'inputs': ['a'], 'nodes': [['t', 'F%d', 'a'], ['y', 'F%d', '%s']]},", i, i + 1,
            i + 1, twice ? "t" : "a");
    return FORMAT(
        MODEL("['y', 'F0', 'x']", "%s 'F%d': {'inputs': ['a'], 'nodes': [['y', 'Neg', 'a']]}"),
        cgr_text_finish(&functions), height);
}

TEST(functions_may_nest_and_multiply_only_up_to_the_limits)
{
    assert_gives(tower(63, false), "[[1, 2]]", "{'y': [[-1, -2]]}");
    assert_graph_refused(tower(2000, false), NULL, "node for", "limit of 64");
    assert_gives(tower(5, true), "[[1, 2]]", "{'y': [[1, 2]]}");
    assert_graph_refused(tower(50, true), NULL, "node for", "limit of 250000 nodes");
}

TEST(the_batch_axis_of_state_is_followed_into_a_function)
{
    const char *spec = graph_spec(
        "{'inputs': {'x': ['float32', 2, 2], 'in': ['float32', 2, 2]}, 'outputs': ['out'],"
        " 'nodes': [['out', 'F', 'x', 'in']], 'functions': {'F': {'inputs': ['a', 'b'],"
        " 'nodes': [['t', 'Transpose', 'a'], ['y', 'Add', 't', 'b']]}}}",
        "'state': {'in': 'out'}");
    cgr_session *session = open_session(load_spec(spec), CGR_SIZED(cgr_trace, .batch = 1));
    assert_made(run_session(session, "{'x': [[1, 2], [3, 4]]}"));
    assert_ok(cgr_session_reset_rows(session, 1, (size_t[]){0}, &error));
    assert_value(cgr_session_state(session), "{'': {'in': [[0, 3], [0, 4]]}}");
}
