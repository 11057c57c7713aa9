/* What ONNX's own cases leave out: other opsets, and integers. */
#include "operators.h"

TEST(gelu_is_exact_or_approximate)
{
    assert_gives(GRAPH(20, "'float32', 2", "", "['y', 'Gelu', 'x']"), "[-1, 2]",
                 "{'y': [-0.1586553, 1.9544997]}");
    assert_gives(GRAPH(20, "'float32', 2", "", "['y', 'Gelu', 'x', {'approximate': 'tanh'}]"),
                 "[-1, 2]", "{'y': [-0.1588080, 1.9545977]}");
}

TEST(an_old_softmax_spans_the_axes_that_follow)
{
    assert_gives(GRAPH(11, "'float32', 1, 2, 2", "", "['y', 'Softmax', 'x']"), "[[[1, 1], [1, 1]]]",
                 "{'y': [[[0.25, 0.25], [0.25, 0.25]]]}");
}

TEST(old_opsets_have_attributes_where_new_ones_have_inputs)
{
    assert_gives(GRAPH(9, "'float32', 3", "",
                       "['s', 'Slice', 'x', {'starts': [1], 'ends': [9223372036854775807]}],"
                       " ['c', 'Clip', 's', {'max': 2.5}], ['y', 'Unsqueeze', 'c', {'axes': [0]}]"),
                 "[1, 2, 3]", "{'y': [[2, 2.5]]}");
    assert_gives(
        GRAPH(18, "'int32', 2, 2", "'a': [-1]", "['y', 'ReduceMean', 'x', 'a', {'keepdims': 0}]"),
        "[[1, 4], [-1, -4]]", "{'y': [2, -2]}");
}

TEST(a_split_may_be_uneven_from_opset_18)
{
    assert_gives(GRAPH(18, "'float32', 3", "", "[['a', 'y'], 'Split', 'x', {'num_outputs': 2}]"),
                 "[1, 2, 3]", "{'y': [3]}");
    assert_graph_refused(GRAPH(17, "'float32', 3", "", "[['a', 'y'], 'Split', 'x']"), "[1, 2, 3]",
                         "do not add up");
}

TEST(a_narrower_integer_keeps_the_low_bits)
{
    assert_gives(GRAPH(17, "'int64', 3", "", "['y', 'Cast', 'x', {'to': 2}]"), "[200, 257, -1]",
                 "{'y': [200, 1, 255]}");
    assert_gives(GRAPH(17, "'int64', 2", "", "['y', 'Cast', 'x', {'to': 6}]"),
                 "[9223372036854775807, -7]", "{'y': [-1, -7]}");
}

TEST(products_and_maxima_take_integers_and_flags)
{
    assert_gives(GRAPH(17, "'int64', 1, 2", "'w': [[1, 2], [3, 4]], 'b': [1, 0]",
                       "['y', 'Gemm', 'x', 'w', 'b', {'alpha': 2.0}]"),
                 "[[16777217, 1]]", "{'y': [[33554441, 67108876]]}");
    assert_gives(GRAPH(20, "'bool', 2, 2", "'a': [1]", "['y', 'ReduceMax', 'x', 'a']"),
                 "[[true, false], [false, false]]", "{'y': [[true], [false]]}");
}

TEST(unlike_dtypes_are_not_joined)
{
    assert_graph_refused(GRAPH(17, "'float32', 1", "'k': [1]", "['y', 'Add', 'x', 'k']"), "[1]",
                         "Add", "int64");
    assert_graph_refused(
        GRAPH(17, "'float32', 1", "'k': [1]", "['y', 'Concat', 'x', 'k', {'axis': 0}]"), "[1]",
        "int64");
}

TEST(an_average_counts_its_padding_but_not_its_overhang)
{
    assert_gives(GRAPH(19, "'float32', 1, 1, 4", "",
                       "['y', 'AveragePool', 'x', {'kernel_shape': [3], 'strides': [2],"
                       " 'pads': [1, 1], 'ceil_mode': 1, 'count_include_pad': 1}]"),
                 "[[[1, 2, 3, 4]]]", "{'y': [[[1, 3, 2]]]}");
}

#define SPARSE_POOL(outputs, operation, padding) \
    GRAPH(17, "'float32', 1, 1, 8", "",          \
          "[" outputs ", '" operation            \
          "', 'x', {'kernel_shape': [1], 'strides': [5], 'auto_pad': '" padding "'}]")

/* The answers are ONNX Runtime's. */
TEST(a_pool_with_elements_to_spare_is_centered)
{
    const char *x = "[[[1, 2, 3, 4, 5, 6, 7, 8]]]";
    assert_gives(SPARSE_POOL("'y'", "MaxPool", "SAME_UPPER"), x, "{'y': [[[2, 7]]]}");
    assert_gives(SPARSE_POOL("['m', 'y']", "MaxPool", "SAME_UPPER"), x, "{'y': [[[1, 6]]]}");
    assert_gives(SPARSE_POOL("'y'", "AveragePool", "SAME_UPPER"), x, "{'y': [[[2, 7]]]}");
    assert_gives(SPARSE_POOL("'y'", "AveragePool", "SAME_LOWER"), x, "{'y': [[[1, 6]]]}");
}

TEST(a_window_is_checked)
{
    assert_graph_refused(
        GRAPH(17, "'float32', 1, 1, 2", "", "['y', 'MaxPool', 'x', {'kernel_shape': [3]}]"),
        "[[[1, 2]]]", "window of 3");
    assert_graph_refused(GRAPH(17, "'float32', 1, 1, 2", "",
                               "['y', 'MaxPool', 'x', {'kernel_shape': [1], 'strides': [0]}]"),
                         "[[[1, 2]]]", "\"strides\"");
}

TEST(an_integer_to_a_float_power_keeps_its_digits)
{
    const char *graph = "{'inputs': {'x': ['int64', 'B'], 'e': ['float32', 'B']}, 'nodes': [['y', "
                        "'Pow', 'x', 'e']]}";
    const cgr_nest *result =
        run_spec(graph_spec(graph, ""), "{'x': [259, 16777217, 10, 2], 'e': [3, 1, 9.5, -1]}");
    ck_assert_str_eq(printed(result, 0), "{\"y\": [17373979, 16777217, 3162277660, 0]}");
    graph = "{'inputs': {'x': ['int64', 'B']}, 'constants': {'e': 3.0}, 'nodes': [['y', 'Pow', "
            "'x', 'e']]}";
    ck_assert_str_eq(printed(run_spec(graph_spec(graph, ""), "[1000001]"), 0),
                     "{\"y\": [1000003000003000001]}");
}

TEST(nan_is_true)
{
    assert_gives("{'inputs': {'x': ['float32', 4]}, 'nodes': [['y', 'Cast', 'x', {'to': 9}]]}",
                 "['NaN', 0, -0.0, -0.5]", "{'y': [true, false, false, true]}");
}

/* Each row normalises to [-1, 1]. */
#define NORMALIZED(constants)               \
    GRAPH(17, "'float32', 2, 2", constants, \
          "['y', 'LayerNormalization', 'x', 's', 'b', {'epsilon': 0.0}]")

TEST(the_scale_and_bias_of_a_layer_normalisation_broadcast)
{
    const char *input = "[[1, 3], [0, 8]]";
    assert_gives(NORMALIZED("'s': 2.0, 'b': [[0.5, 1.0]]"), input, "{'y': [[-1.5, 3], [-1.5, 3]]}");
    assert_gives(NORMALIZED("'s': [[2.0], [3.0]], 'b': [0.5]"), input,
                 "{'y': [[-1.5, 2.5], [-2.5, 3.5]]}");
    assert_graph_refused(NORMALIZED("'s': [1.5, 2.0, 3.0], 'b': 0.5"), input, "must broadcast");
    assert_graph_refused(NORMALIZED("'s': 1.5, 'b': [[[0.5]]]"), input, "must broadcast");
}

TEST(axes_that_lie_apart_are_reduced_together)
{
    assert_gives(
        GRAPH(11, "'float32', 2, 2, 2, 1", "", "['y', 'ReduceSum', 'x', {'axes': [0, 2]}]"),
        "[[[[1], [2]], [[4], [8]]], [[[16], [32]], [[64], [128]]]]", "{'y': [[[[51]], [[204]]]]}");
}

TEST(an_old_batch_normalisation_may_have_statistics_for_each_position)
{
    assert_gives(
        GRAPH(
            7, "'float32', 1, 1, 2", "'s': [[2.0, 3.0]], 'b': [[0.5, 0.0]], 'v': [[4.0, 1.0]]",
            "['y', 'BatchNormalization', 'x', 's', 'b', 'b', 'v', {'spatial': 0, 'epsilon': 0.0}]"),
        "[[[1, 2]]]", "{'y': [[[1, 6]]]}");
}

TEST(a_rounding_mode_leaves_a_cast_to_integers_alone)
{
    assert_gives(GRAPH(24, "'float32', 2", "", "['y', 'Cast', 'x', {'to': 6, 'round_mode': 'up'}]"),
                 "[1.5, -1.5]", "{'y': [1, -1]}");
}
