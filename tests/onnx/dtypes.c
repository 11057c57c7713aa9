/* Float16, bfloat16, int8 and float64. */
#include "build.h"
#include "passes/steps.h"

#define GRAPH(input, constants, nodes)                                                           \
    "{'opset': 21, 'inputs': {'x': [" input "]}, 'constants': {" constants "}, 'nodes': [" nodes \
    "]}"
#define TENSOR(dtype, shape, data) \
    "{'$tensor': {'dtype': '" dtype "', 'shape': [" shape "], 'data': [" data "]}}"
#define CAST(output, input, to) "['" output "', 'Cast', '" input "', {'to': " #to "}]"

static double first_number(const char *graph, const char *input)
{
    const cgr_nest *results = run_spec(graph_spec(graph, ""), input);
    assert_made(results);
    return cgr_tensor_number(cgr_nest_get(results, "y"), 0);
}

TEST(a_cast_rounds_and_arithmetic_does_not)
{
    assert_gives(GRAPH("'float32', 4", "", CAST("y", "x", 10)), "[2049, 2051, 0.1, -65519]",
                 "{'y': " TENSOR("float32", "4", "2048, 2052, 0.0999756, -65504") "}");
    assert_gives(GRAPH("'int64', 2", "", CAST("y", "x", 16)), "[257, 259]", "{'y': [256, 260]}");
    assert_gives(GRAPH("'float64', 1", "", CAST("y", "x", 10)), "[2049.000000001]",
                 "{'y': [2050]}");
    assert_gives(GRAPH("'float16', 1", "", "['y', 'Mul', 'x', 'x']"), "[301]", "{'y': [90601]}");
    assert_gives(GRAPH("'bfloat16', 1", "'k': [257.5]", "['y', 'CastLike', 'k', 'x']"), "[0]",
                 "{'y': [258]}");
}

TEST(int8_is_int16_to_the_host_and_wraps)
{
    assert_gives(GRAPH("'int8', 3", "", "['y', 'Add', 'x', 'x']"), "[100, -128, 3]",
                 "{'y': " TENSOR("int16", "3", "-56, 0, 6") "}");
    assert_gives(GRAPH("'int8', 2", "", "['y', 'Abs', 'x']"), "[-128, -3]", "{'y': [-128, 3]}");
    assert_gives(GRAPH("'int16', 1", "", "['y', 'Add', 'x', 'x']"), "[100]", "{'y': [200]}");
    assert_gives(GRAPH("'uint8', 2", "", CAST("y", "x", 3)), "[200, 7]", "{'y': [-56, 7]}");
    assert_gives(GRAPH("'int8', 1", "", CAST("y", "x", 2)), "[-56]", "{'y': [200]}");
    assert_graph_refused(GRAPH("'int8', 1", "", "['y', 'Neg', 'x']"), "[128]", "128", "int8");
    assert_graph_refused(GRAPH("'float32', 1", "", CAST("y", "x", 3)), "[-129]", "-129", "int8");
}

TEST(mixed_dtypes_are_refused_wherever_they_meet)
{
    assert_graph_refused(
        GRAPH("'float16', 1", "'k': [0.5]", "['r', 'Relu', 'x'], ['y', 'Add', 'r', 'k']"), "[1]",
        "\"r\" is float16", "\"k\" is float32");
    assert_graph_refused(
        GRAPH("'float16', 1", "", CAST("b", "x", 16) ", ['y', 'Max', 'x', 'x', 'b']"), "[1]",
        "float16", "bfloat16");
    assert_graph_refused(GRAPH("'int8', 1", "", CAST("s", "x", 5) ", ['y', 'Equal', 'x', 's']"),
                         "[1]", "int8", "int16");
    assert_graph_refused(GRAPH("'float64', 1", "'k': [0.5]", "['y', 'Add', 'x', 'k']"), "[1]",
                         "float64", "float32");
    assert_gives(
        GRAPH("'float16', 1", "'k': [0.5]",
              "['c', 'Equal', 'x', 'x'], ['w', 'Where', 'c', 'k', 'k'], ['y', 'Add', 'w', 'k']"),
        "[1]", "{'y': [1]}");
}

TEST(float64_is_computed_in_float32_but_moved_whole)
{
    assert_gives(GRAPH("'float64', 1", "", "['t', 'Tanh', 'x'], ['y', 'Add', 't', 'x']"), "[1]",
                 "{'y': " TENSOR("float64", "1", "1.7615942") "}");
    static const char *const passing[] = {"['y', 'Identity', 'x']",
                                          "['y', 'Max', 'x']",
                                          "['y', 'Clip', 'x']",
                                          "['y', 'ReduceSum', 'x', {'keepdims': 0}]",
                                          "['y', 'Concat', 'x', 'x', {'axis': 0}]",
                                          "['y', 'Pow', 'x', 'one']"};
    for (size_t i = 0; i < CGR_COUNT(passing); i++)
        ck_assert_double_eq(
            first_number(FORMAT(GRAPH("'float64', 1", "'one': 1", "%s"), passing[i]), "[0.1]"),
            0.1);
}

static Onnx__Model *with_listed(int32_t dtype, int32_t number)
{
    Onnx__Model *model = graph_message(
        GRAPH("'float32', 1", "'w': [0.5]", CAST("v", "w", 1) ", ['y', 'Mul', 'x', 'v']"));
    Onnx__Tensor *weights = model->graph->initializers[0];
    weights->dtype = dtype;
    weights->has_raw = false;
    weights->n_int32s = 1;
    weights->int32s = cgr_duplicate(arena, &number, 1, sizeof number, &error);
    return model;
}

TEST(narrow_numbers_may_be_listed_as_int32)
{
    assert_runs(model_spec(with_listed(10, 0xc100), ""), "[2]", "{'y': [-5]}");
    assert_runs(model_spec(with_listed(16, 0xc020), ""), "[2]", "{'y': [-5]}");
    assert_runs(model_spec(with_listed(3, -128), ""), "[2]", "{'y': [-256]}");
    assert_refused(model_spec(with_listed(10, 0x10000), ""), NULL, "65536 is no float16");
    assert_refused(model_spec(with_listed(3, 128), ""), NULL, "128 is no int8");
}

TEST(large_narrow_weights_are_read_as_they_are_stored)
{
    const char *product =
        GRAPH("'float32', 'B', 70", "'w': {'random': [90, 70]}, 'b': {'random': [90]}",
              CAST("h", "w", 10) "," CAST("v", "h",
                                          1) ", ['t', 'Transpose', 'v'], ['p', 'MatMul', 'x', 't'],"
                                             "['s', 'Add', 'p', 'b'], ['y', 'Elu', 's']");
    assert_steps(graph_spec(product, ""), 1, "narrow_dense");
    const char *table = GRAPH("'int64', 'B'", "'w': {'random': [90, 70]}",
                              CAST("h", "w", 16) ", ['y', 'Gather', 'h', 'x']");
    assert_steps(graph_spec(table, ""), 3, "gather widen");
}
