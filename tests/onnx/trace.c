/* Each node becomes plain steps that bear its name, and weights become the model's constants. */
#include "build.h"

#include <cgraph/graph.h>

#define GRAPH(input, constants, nodes) \
    "{'inputs': {'x': [" input "]}, 'constants': {" constants "}, 'nodes': [" nodes "]}"

static void assert_steps(const char *nodes, const char *steps)
{
    const char *graph = FORMAT(GRAPH("'float32', 'B', 4, 4, 4",
                                     "'w': {'random': [4, 4]}, 'k': {'random': [4, 4, 2, 2]},"
                                     " 'b': {'random': [4]}, 'v': [0.5, 1.0, 2.0, 3.0], 'n': 0.5",
                                     "%s"),
                               nodes);
    ck_assert_str_eq(steps_of(graph_spec(graph, "")), steps);
}

TEST(no_node_joins_another)
{
    assert_steps("['p', 'MatMul', 'x', 'w'], ['q', 'Add', 'p', 'b'], ['y', 'Relu', 'q']",
                 "dense add activation");
    assert_steps(
        "['p', 'Conv', 'x', 'k', 'b'], ['y', 'BatchNormalization', 'p', 'v', 'b', 'b', 'v']",
        "transpose conv transpose multiply add");
    assert_steps("['p', 'Mul', 'x', 'n'], ['y', 'Softmax', 'p', {'axis': 1}]",
                 "multiply transpose softmax transpose");
}

TEST(a_node_keeps_its_own_weights_in_its_step)
{
    assert_steps("['f', 'Flatten', 'x', {'axis': 3}], ['y', 'Gemm', 'f', 'w', 'b', {'transB': 1}]",
                 "dense");
    assert_steps("['y', 'LayerNormalization', 'x', 'v', 'b']", "layer_norm");
}

TEST(weights_have_their_names_and_no_data)
{
    const char *spec = graph_spec(
        GRAPH("'float32', 'B', 2", "'w': {'random': [2, 2]}",
              "['b', 'Constant', {'value_floats': [0.5, 1.5]}], ['y', 'Gemm', 'x', 'w', 'b']"),
        "");
    cgr_program *program =
        cgr_program_new(load_spec(spec), CGR_SIZED(cgr_trace, .reference = true), &error);
    assert_made(program);
    const cgr_node *dense = cgr_program_graph(program)->first;
    while (strcmp(dense->op->name, "dense") != 0)
        dense = dense->next;
    ck_assert_str_eq(dense->label, "Gemm node for \"y\"");
    for (size_t i = 1; i < 3; i++) {
        ck_assert_str_eq(dense->operands[i]->name, i == 1 ? "w" : "b");
        ck_assert_ptr_null(cgr_tensor_data(dense->operands[i]->tensor));
    }
    cgr_program_release(program);
}

TEST(a_failed_run_names_the_node)
{
    assert_graph_refused(GRAPH("'int64', 'B'", "'w': [0.5, 1.5]", "['y', 'Gather', 'w', 'x']"),
                         "[7]", "Gather node for \"y\"", "7");
}

TEST(shapes_bounds_and_outputs_may_come_from_weights)
{
    assert_gives(GRAPH("'float32', 2", "'w': [2.5, 1.5]",
                       "['s', 'Cast', 'w', {'to': 7}], ['r', 'Reshape', 'x', 's'],"
                       " ['m', 'ReduceMax', 'w'], ['y', 'Clip', 'r', '', 'm']"),
                 "[1, 4]", "{'y': [[1], [2.5]]}");
    assert_gives("{'constants': {'w': [2.5, 1.5]}, 'nodes': [['y', 'Neg', 'w']]}", "{}",
                 "{'y': [-2.5, -1.5]}");
}
