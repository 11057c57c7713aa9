/* Linking, pruning and checking the nodes of a graph. */
#include "build.h"

#define GRAPH(nodes) "{'inputs': {'x': ['float32', 'B', 2]}, 'nodes': [" nodes "]}"

TEST(nodes_may_come_in_any_order)
{
    assert_gives(GRAPH("['y', 'Add', 't', 't'], ['t', 'Relu', 'x']"), "[[1, -2]]",
                 "{'y': [[2, 0]]}");
}

TEST(broken_wiring_is_named)
{
    assert_graph_refused(GRAPH("['t', 'Add', 'x', 'y'], ['y', 'Relu', 't']"), NULL, "cycle",
                         "\"y\"");
    assert_graph_refused(GRAPH("['y', 'Add', 'x', 'ghost']"), NULL, "Add",
                         "\"ghost\" is undefined");
    assert_graph_refused(GRAPH("['t', 'Relu', 'x']"), NULL, "\"y\" is undefined");
    assert_graph_refused(GRAPH("['y', 'Relu', 'x'], ['y', 'Neg', 'x']"), NULL,
                         "\"y\" is defined twice");
    assert_graph_refused(GRAPH("['y', 'Add', 'x', '']"), NULL, "lacks its input 1");
    assert_graph_refused(GRAPH("['y', 'Relu', 'x', 'x']"), NULL, "at most 1");
    assert_graph_refused(GRAPH("[['t', 'y'], 'Relu', 'x']"), NULL, "output 1");
}

TEST(a_sparse_initializer_is_refused_by_name)
{
    Onnx__Model *model = graph_message(GRAPH("['y', 'Add', 'x', 'w']"));
    Onnx__Tensor values = ONNX__TENSOR__INIT;
    Onnx__SparseTensor sparse = ONNX__SPARSE_TENSOR__INIT;
    values.name = (char[]){"w"};
    sparse.values = &values;
    model->graph->n_sparse_initializers = 1;
    model->graph->sparse_initializers = (Onnx__SparseTensor *[]){&sparse};
    assert_refused(model_spec(model, ""), NULL, "sparse initializer \"w\"");
}

TEST(unsupported_operators_are_listed_once_each_unless_pruned)
{
    Onnx__Model *model = graph_message(
        "{'inputs': {'x': ['float32', 1]}, 'outputs': ['y', 'c'], 'nodes': [['y', 'Neg', 'x'],"
        " ['a', 'Det', 'x'], ['b', 'Det', 'a'], ['c', 'Relu', 'b']]}");
    model->graph->nodes[3]->domain = "com.example";
    assert_refused(model_spec(model, ""), NULL, "operators: Det, com.example.Relu.",
                   "\"outputs\" can choose results that need none: \"y\"");
    assert_runs(model_spec(model, "'outputs': ['y']"), "[1]", "{'y': [-1]}");
}

TEST(the_list_of_operators_covers_bodies_and_gives_no_vain_advice)
{
    assert_graph_refused(
        "{'inputs': {'x': ['bool']}, 'outputs': ['y', 'z'], 'nodes': [['a', 'Det', 'x'],"
        " ['y', 'F', 'x'], ['z', 'If', 'x', {'then_branch': {'outputs': ['a']},"
        " 'else_branch': {'nodes': [['y', 'NonZero', 'x']]}}]],"
        " 'functions': {'F': {'inputs': ['x'], 'nodes': [['y', 'Unique', 'x']]}}}",
        NULL, "Unique, Det, NonZero");
    ck_assert_ptr_null(strstr(error.message, "outputs"));
    assert_refused(graph_spec("{'inputs': {'x': ['float32', 1]}, 'outputs': ['y', 'x', 'z'],"
                              " 'nodes': [['y', 'Det', 'x'], ['z', 'Neg', 'x']]}",
                              "'state': {'x': 'y'}"),
                   NULL, "Det");
    ck_assert_ptr_null(strstr(error.message, "outputs"));
}

TEST(an_attribute_is_never_ignored)
{
    assert_graph_refused(GRAPH("['y', 'Relu', 'x', {'alpha': 0.5}]"), NULL, "Relu", "\"alpha\"");
    assert_graph_refused(GRAPH("['y', 'Elu', 'x', {'alpha': 1}]"), NULL,
                         "\"alpha\" must be a float");
    assert_graph_refused(GRAPH("['y', 'Gelu', 'x', {'approximate': 'fast'}]"), "[[1, 2]]",
                         "\"fast\"");
    assert_graph_refused(GRAPH("['y', 'Cast', 'x', {'to': 17}]"), "[[1, 2]]", "float8e4m3fn");
    assert_graph_refused(GRAPH("['y', 'Constant', {'value_string': 'a'}]"), NULL, "value_string");
}

TEST(a_required_attribute_is_asked_for_at_load)
{
    assert_graph_refused(GRAPH("['y', 'Concat', 'x', 'x']"), NULL, "lacks the attribute \"axis\"");
}

TEST(no_shape_depends_on_data)
{
    assert_graph_refused(
        "{'inputs': {'s': ['int64', 1]}, 'nodes': [['y', 'ConstantOfShape', 's']]}", "[2]",
        "must be a constant");
}

TEST(a_chain_may_be_deeper_than_the_stack)
{
    cgr_text nodes = {.arena = arena, .error = &error};
    for (int i = 0; i < 30000; i++)
        cgr_text_format(&nodes, "['t%d', 'Neg', 't%d'],", i + 1, i);
    Onnx__Model *model = graph_message(
        FORMAT("{'inputs': {'t0': ['float32', 1]}, 'nodes': [%s ['y', 'Neg', 't30000']]}",
               cgr_text_finish(&nodes)));
    assert_value(run_spec(model_spec(model, ""), "[3]"), "{'y': [-3]}");
}
