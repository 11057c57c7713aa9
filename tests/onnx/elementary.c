/* Logic, arithmetic and activations, at the edges that ONNX's own cases leave out. */
#include "operators.h"

TEST(nan_is_neither_above_nor_below_nor_equal)
{
    assert_gives(GRAPH(16, "'float32', 4", "'k': 0.0", "['y', 'GreaterOrEqual', 'x', 'k']"),
                 "['NaN', '-Infinity', 0, 'Infinity']", "{'y': [false, false, true, true]}");
    assert_gives(GRAPH(16, "'float32', 4", "'k': 0.0", "['y', 'LessOrEqual', 'x', 'k']"),
                 "['NaN', '-Infinity', 0, 'Infinity']", "{'y': [false, true, true, false]}");
    assert_gives(GRAPH(20, "'float32', 4", "", "['y', 'IsNaN', 'x']"),
                 "['NaN', '-Infinity', 0, 'Infinity']", "{'y': [true, false, false, false]}");
    assert_gives(GRAPH(20, "'float32', 4", "",
                       "['y', 'IsInf', 'x', {'detect_negative': 0, 'detect_positive': 0}]"),
                 "['NaN', '-Infinity', 0, 'Infinity']", "{'y': [false, false, false, false]}");
}

TEST(logic_takes_only_bools)
{
    assert_graph_refused(GRAPH(17, "'float32', 1", "", "['y', 'Not', 'x']"), "[1]", "float32");
    assert_graph_refused(GRAPH(17, "'bool', 1", "'k': [1]", "['y', 'And', 'x', 'k']"), "[true]",
                         "int64");
    assert_graph_refused(GRAPH(17, "'bool', 1", "'k': [1]", "['y', 'Or', 'x', 'k']"), "[true]",
                         "int64");
    assert_graph_refused(GRAPH(17, "'bool', 1", "'k': [1]", "['y', 'Xor', 'x', 'k']"), "[true]",
                         "int64");
}

TEST(rounding_keeps_large_numbers_and_takes_halves_to_even)
{
    assert_gives(GRAPH(22, "'float32', 6", "", "['y', 'Round', 'x']"),
                 "[0.5, -2.5, 3.5, 0.49999997, 'NaN', '-Infinity']",
                 "{'y': [0, -2, 4, 0, 'NaN', '-Infinity']}");
    assert_gives(GRAPH(13, "'float32', 3", "", "['y', 'Ceil', 'x']"), "[-0.5, 1e-30, 1e30]",
                 "{'y': [0, 1, 1e30]}");
    assert_gives(GRAPH(13, "'float32', 3", "", "['y', 'Floor', 'x']"),
                 "[-1e-30, 0.99999994, -1e30]", "{'y': [-1, 0, -1e30]}");
}

TEST(integers_have_signs)
{
    assert_gives(GRAPH(13, "'int64', 3", "", "['y', 'Sign', 'x']"), "[-9223372036854775807, 0, 5]",
                 "{'y': [-1, 0, 1]}");
    assert_gives(GRAPH(13, "'uint8', 2", "", "['y', 'Sign', 'x']"), "[0, 255]", "{'y': [0, 1]}");
}

TEST(a_remainder_is_exact)
{
    assert_gives(GRAPH(13, "'int64', 4", "'k': [-3, 3, -1, -3]", "['y', 'Mod', 'x', 'k']"),
                 "[9007199254740993, -7, -9223372036854775808, 7]", "{'y': [0, 2, 0, -2]}");
    assert_gives(GRAPH(13, "'float32', 3", "'k': 7.0", "['y', 'Mod', 'x', 'k', {'fmod': 1}]"),
                 "[17179869184, -8, 'Infinity']", "{'y': [2, -1, 'NaN']}");
    assert_graph_refused(GRAPH(13, "'int64', 1", "'k': 0", "['y', 'Mod', 'x', 'k']"), "[1]",
                         "by zero");
    assert_graph_refused(GRAPH(13, "'float32', 1", "'k': 2.0", "['y', 'Mod', 'x', 'k']"), "[1]",
                         "fmod");
}

TEST(a_sine_of_a_large_angle_is_right)
{
    assert_gives(GRAPH(22, "'float32', 4", "", "['y', 'Sin', 'x']"),
                 "[100000, 16777216, 1e30, 'Infinity']",
                 "{'y': [0.0357488, -0.7795637, -0.7911634, 'NaN']}");
}

TEST(a_slope_broadcasts_one_way)
{
    assert_gives(GRAPH(16, "'float32', 2, 2", "'k': [[0.5], [-2.0]]", "['y', 'PRelu', 'x', 'k']"),
                 "[[-2, 'Infinity'], [-1, 'NaN']]", "{'y': [[-1, 'Infinity'], [2, 'NaN']]}");
    assert_gives(GRAPH(16, "'int64', 2", "'k': [3]", "['y', 'PRelu', 'x', 'k']"), "[-2, 2]",
                 "{'y': [-6, 2]}");
    assert_graph_refused(GRAPH(16, "'float32', 1", "'k': [0.5, 0.25]", "['y', 'PRelu', 'x', 'k']"),
                         "[1]", "must broadcast");
}

TEST(activations_follow_their_alpha)
{
    assert_gives(GRAPH(12, "'float32', 2", "", "['y', 'Celu', 'x', {'alpha': 2.0}]"), "[-2, 3]",
                 "{'y': [-1.2642411, 3]}");
    assert_gives(GRAPH(12, "'float32', 2", "", "['y', 'Celu', 'x', {'alpha': -2.0}]"), "[-2, 3]",
                 "{'y': [-3.4365637, 3]}");
    assert_graph_refused(GRAPH(12, "'float32', 1", "", "['y', 'Celu', 'x', {'alpha': 0.0}]"), "[1]",
                         "alpha");
    assert_gives(GRAPH(24, "'float32', 2", "", "['y', 'Swish', 'x', {'alpha': 2.0}]"), "[-1, 1]",
                 "{'y': [-0.1192029, 0.8807971]}");
}
