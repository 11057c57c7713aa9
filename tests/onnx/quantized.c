/* Quantisation and integer products, beyond ONNX's own cases. */
#include "build.h"
#include "passes/steps.h"

#include <cgraph/random.h>

#define GRAPH(input, constants, nodes)                                                           \
    "{'opset': 23, 'inputs': {'x': [" input "]}, 'constants': {" constants "}, 'nodes': [" nodes \
    "]}"
#define INT8(output, input) "['" output "', 'Cast', '" input "', {'to': 3}], "
#define UINT8(output, input) "['" output "', 'Cast', '" input "', {'to': 2}], "

TEST(a_tie_goes_to_even_before_the_zero_point_is_added)
{
    const char *graph = GRAPH("'float32', 6", "'s': 2.5, 'k': 1",
                              INT8("z", "k") "['y', 'QuantizeLinear', 'x', 's', 'z']");
    assert_gives(graph, "[1.25, 3.75, -1.25, -6.25, 1e30, -1e30]",
                 "{'y': [1, 3, 1, -1, 127, -128]}");
    assert_graph_refused(
        GRAPH("'float32', 1", "'s': 0.5", "['r', 'Sqrt', 'x'], ['y', 'QuantizeLinear', 'r', 's']"),
        "[-1]", "NaN");
}

TEST(scales_may_go_by_axis_or_by_block)
{
    assert_gives(
        GRAPH("'int8', 2, 2", "'s': [0.5, 2]", "['y', 'DequantizeLinear', 'x', 's', {'axis': -2}]"),
        "[[1, -2], [3, 4]]", "{'y': [[0.5, -1], [6, 8]]}");
    assert_gives(GRAPH("'float32', 1, 3", "'s': [[0.5, 2]]",
                       "['y', 'QuantizeLinear', 'x', 's', {'block_size': 2, 'output_dtype': 5}]"),
                 "[[1, -200, 8]]", "{'y': [[2, -400, 4]]}");
    assert_graph_refused(
        GRAPH("'int8', 1, 3", "'s': [0.5, 2]", "['y', 'DequantizeLinear', 'x', 's']"),
        "[[1, 2, 3]]", "\"s\"", "does not fit");
    assert_graph_refused(GRAPH("'int8', 1", "'s': 0.5, 'k': 1",
                               UINT8("z", "k") "['y', 'DequantizeLinear', 'x', 's', 'z']"),
                         "[1]", "\"z\" must be int8, but is uint8");
}

TEST(dynamic_quantisation_of_zeros_gives_zeros)
{
    assert_gives(GRAPH("'float32', 2", "",
                       "[['q', 's', 'z'], 'DynamicQuantizeLinear', 'x'], ['y', 'DequantizeLinear', "
                       "'q', 's', 'z']"),
                 "[0, 0]", "{'y': [0, 0]}");
}

TEST(zero_points_may_go_by_row_and_by_column)
{
    assert_gives(GRAPH("'uint8', 2, 2",
                       "'k': [[[1, -2], [3, 4]], [[0, 0], [0, 0]]], 'r': [1, 255], 'c': [-128, 1]",
                       INT8("w", "k") UINT8("a", "r")
                           INT8("b", "c") "['y', 'MatMulInteger', 'x', 'w', 'a', 'b']"),
                 "[[2, 3], [0, 255]]",
                 "{'y': [[[391, 3], [-32895, 765]], [[384, -3], [-32640, 255]]]}");
}

/* 255·127·601 is odd, and above 2²⁴. */
TEST(deep_sums_are_exact)
{
    static const char *const operators[][3] = {{"MatMulInteger", "1, 601", "601, 1"},
                                               {"ConvInteger", "1, 601, 1", "1, 601, 1"}};
    for (size_t i = 0; i < CGR_COUNT(operators); i++) {
        const char *graph =
            FORMAT(GRAPH("'uint8', 1", "'k': 127, 'left': [%s], 'right': [%s]",
                         INT8("n", "k") "['a', 'Expand', 'x', 'left'], ['b', 'Expand', 'n', "
                                        "'right'], ['y', '%s', 'a', 'b']"),
                   operators[i][1], operators[i][2], operators[i][0]);
        const cgr_nest *results = run_spec(graph_spec(graph, ""), "[255]");
        assert_made(results);
        ck_assert_double_eq(cgr_tensor_number(cgr_nest_get(results, "y"), 0), 255 * 127 * 601);
    }
}

/* The integers are small, so Conv on floats is exact too. */
PROPERTY(an_integer_convolution_equals_the_float_one, 12)
{
    int groups = 1 + (int)(cgr_random_bits(seed, 0) % 3);
    int channels = seed % 2 ? 50 : 3;
    const char *window =
        FORMAT("{'group': %d, 'pads': [1, 0, 2, 1], 'strides': [%d, 1], 'dilations': [1, %d]}",
               groups, 1 + (int)seed % 3, 1 + (int)seed / 6);
    const char *graph =
        FORMAT("{'inputs': {'x': ['float32', 'B', %d, 5, 4]}, 'outputs': ['got', 'expected'],"
               " 'constants': {'w': {'random': [6, %d, 3, 2]}, 's': 0.125, 'k': 7, 'unit': 1.0,"
               "  'steps': [0.25, 0.25, 0.25, 0.25, 0.25, 0.25], 'j': [1, -2, 3, 0, 5, -6]},"
               " 'nodes': [" UINT8("a", "k")
                   INT8("b", "j") "['q', 'QuantizeLinear', 'x', 's', 'a'], ['v', 'QuantizeLinear', "
                                  "'w', 'steps', 'b', {'axis': 0}],"
                                  "['sums', 'ConvInteger', 'q', 'v', 'a', 'b', %s], ['got', "
                                  "'Cast', 'sums', {'to': 1}],"
                                  "['f', 'DequantizeLinear', 'q', 'unit', 'a'], ['g', "
                                  "'DequantizeLinear', 'v', 'unit', 'b', {'axis': 0}],"
                                  "['expected', 'Conv', 'f', 'g', %s]]}",
               groups * channels, channels, window, window);
    const cgr_nest *results = run_on_noise(graph_spec(graph, ""), seed);
    assert_close(cgr_nest_get(results, "got"), cgr_nest_get(results, "expected"));
}

TEST(dequantised_weights_stay_bytes)
{
#define LAYER(rows)                                                                                \
    GRAPH("'float32', 'B', 70", "'w': {'random': [70, 90]}, 's': 0.01, 'k': 3",                    \
          INT8("z", "k") "['q', 'QuantizeLinear', 'w', 's', 'z'], ['v', 'DequantizeLinear', 'q', " \
                         "'s', 'z'],"                                                              \
                         "['i', 'QuantizeLinear', 'x', 's', 'z'], ['d', 'DequantizeLinear', 'i', " \
                         "'s', 'z'], ['y', 'MatMul', '" rows "', 'v']")
    assert_steps(graph_spec(LAYER("x"), ""), 1, "narrow_dense");
    assert_steps(graph_spec(LAYER("d"), ""), 1, "quantize integer_matmul elements");
}
