/* Reductions and ranks, at the edges that ONNX's own cases leave out. */
#include "operators.h"

#include <cgraph/random.h>

TEST(without_axes_the_steps_around_a_sum_remain)
{
    assert_gives(
        GRAPH(18, "'float32', 2", "", "['y', 'ReduceL1', 'x', {'noop_with_empty_axes': 1}]"),
        "[-3, 1]", "{'y': [3, 1]}");
    assert_gives(
        GRAPH(18, "'float32', 2", "", "['y', 'ReduceL2', 'x', {'noop_with_empty_axes': 1}]"),
        "[-3, 1]", "{'y': [3, 1]}");
    assert_gives(
        GRAPH(18, "'float32', 2", "", "['y', 'ReduceSumSquare', 'x', {'noop_with_empty_axes': 1}]"),
        "[-3, 1]", "{'y': [9, 1]}");
    assert_gives(
        GRAPH(18, "'float32', 2", "", "['y', 'ReduceLogSum', 'x', {'noop_with_empty_axes': 1}]"),
        "[-3, 1]", "{'y': ['NaN', 0]}");
    assert_gives(
        GRAPH(18, "'float32', 2", "", "['y', 'ReduceProd', 'x', {'noop_with_empty_axes': 1}]"),
        "[-3, 1]", "{'y': [-3, 1]}");
    assert_gives(
        GRAPH(18, "'float32', 2", "", "['y', 'ReduceLogSumExp', 'x', {'noop_with_empty_axes': 1}]"),
        "[-3, 1]", "{'y': [-3, 1]}");
}

TEST(an_empty_axis_gives_the_neutral_element)
{
    assert_gives(GRAPH(13, "'int32', 0", "", "['y', 'ReduceMin', 'x']"), "[]",
                 "{'y': [2147483647]}");
    assert_gives(GRAPH(20, "'bool', 0", "", "['y', 'ReduceMin', 'x']"), "[]", "{'y': [true]}");
    assert_gives(GRAPH(13, "'int64', 0", "", "['y', 'ReduceProd', 'x']"), "[]", "{'y': [1]}");
    assert_graph_refused(GRAPH(13, "'float32', 0", "", "['y', 'ArgMin', 'x']"), "[]", "empty");
}

TEST(integers_are_reduced_exactly)
{
    assert_gives(GRAPH(13, "'int64', 5", "", "['y', 'ReduceProd', 'x']"),
                 "[16777217, -3, 5, 7, 11]", "{'y': [-19377685635]}");
    assert_gives(GRAPH(13, "'int64', 2", "", "['y', 'ReduceL2', 'x']"), "[0, -16777217]",
                 "{'y': [16777217]}");
    assert_gives(GRAPH(13, "'int64', 3", "", "['y', 'ArgMin', 'x']"),
                 "[0, -9223372036854775808, 9223372036854775807]", "{'y': [1]}");
    assert_gives(GRAPH(13, "'uint8', 3", "", "['y', 'ArgMin', 'x', {'select_last_index': 1}]"),
                 "[0, 0, 255]", "{'y': [1]}");
    assert_gives(GRAPH(14, "'int64', 3", "'a': -1",
                       "['y', 'CumSum', 'x', 'a', {'reverse': 1, 'exclusive': 1}]"),
                 "[5, 9007199254740992, 1]", "{'y': [9007199254740993, 1, 0]}");
}

TEST(nan_is_kept_or_fails_the_run)
{
    assert_gives(GRAPH(13, "'float32', 3", "", "['y', 'ReduceMin', 'x']"), "[1, 'NaN', 0]",
                 "{'y': ['NaN']}");
    assert_graph_refused(GRAPH(9, "'float32', 2", "", "['y', 'TopK', 'x', {'k': 1}]"), "[1, 'NaN']",
                         "NaN");
}

TEST(k_must_fit_its_axis)
{
    assert_gives(GRAPH(11, "'float32', 2", "'k': [0]", "['y', 'TopK', 'x', 'k']"), "[1, 2]",
                 "{'y': []}");
    assert_graph_refused(GRAPH(11, "'float32', 2", "'k': [3]", "['y', 'TopK', 'x', 'k']"), "[1, 2]",
                         "cannot take 3");
    assert_graph_refused(GRAPH(11, "'float32', 2", "'k': [-1]", "['y', 'TopK', 'x', 'k']"),
                         "[1, 2]", "cannot take -1");
    assert_graph_refused(GRAPH(11, "'float32', 2", "", "['y', 'TopK', 'x']"), "[1, 2]",
                         "needs one number");
}

/* An element's place in the order is the count of those that beat it. */
PROPERTY(top_k_orders_by_value_and_then_by_index, 24)
{
    size_t length = 1 + cgr_random_bits(seed, 100) % 20,
           count = 1 + cgr_random_bits(seed, 101) % length;
    int largest = seed % 2, values[20];
    size_t order[20];
    const char *input = "", *expected = "";
    for (size_t i = 0; i < length; i++) {
        values[i] = (int)(cgr_random_bits(seed, i) % 9) - 4;
        input = FORMAT("%s%s[%d]", input, i ? ", " : "", values[i]);
    }
    for (size_t i = 0; i < length; i++) {
        size_t place = 0;
        for (size_t k = 0; k < length; k++)
            place += values[k] == values[i] ? k < i : (values[k] > values[i]) == largest;
        order[place] = i;
    }
    for (size_t i = 0; i < count; i++)
        expected = FORMAT("%s%s[%zu]", expected, i ? ", " : "", order[i]);
    assert_gives(FORMAT(GRAPH(11, "'%s', %zu, 1", "'k': [%zu]",
                              "[['v', 'y'], 'TopK', 'x', 'k', {'axis': -2, 'largest': %d}]"),
                        seed % 3 ? "float32" : "int32", length, count, largest),
                 FORMAT("[%s]", input), FORMAT("{'y': [%s]}", expected));
}
