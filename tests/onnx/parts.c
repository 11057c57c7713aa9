/* Padding, scattering, resizing and their kin: what ONNX's own cases leave out. */
#include "build.h"
#include "passes/steps.h"

#define GRAPH(opset, input, constants, nodes)                                      \
    "{'opset': " #opset ", 'inputs': {'x': [" input "]}, 'constants': {" constants \
    "}, 'nodes': [" nodes "]}"
#define ROW "'float32', 3"
#define PAD(pads, mode) GRAPH(19, ROW, "'p': " pads, "['y', 'Pad', 'x', 'p', {'mode': '" mode "'}]")

TEST(padding_may_cut_or_be_longer_than_the_axis)
{
    assert_gives(PAD("[5, 1]", "reflect"), "[1, 2, 3]", "{'y': [2, 1, 2, 3, 2, 1, 2, 3, 2]}");
    assert_gives(PAD("[1, 4]", "wrap"), "[1, 2, 3]", "{'y': [3, 1, 2, 3, 1, 2, 3, 1]}");
    assert_gives(PAD("[-1, 2]", "edge"), "[1, 2, 3]", "{'y': [2, 3, 3, 3]}");
    assert_gives(GRAPH(7, ROW, "", "['y', 'Pad', 'x', {'pads': [1, -2], 'value': 0.5}]"),
                 "[1, 2, 3]", "{'y': [0.5, 1]}");
    assert_graph_refused(PAD("[-2, -2]", "constant"), "[1, 2, 3]", "cut more than axis 0");
    assert_graph_refused(PAD("[-3, 1]", "edge"), "[1, 2, 3]", "no elements");
}

#define PADDED_CONV(pads, fill)                                                                 \
    graph_spec(GRAPH(17, "'float32', 'B', 1, 3",                                                \
                     "'p': " pads ", 'v': " fill ", 'k': [[[1.0, 10.0]]]",                      \
                     "['a', 'Pad', 'x', 'p', 'v'], ['y', 'Conv', 'a', 'k', {'pads': [0, 1]}]"), \
               "")

TEST(zeros_before_a_convolution_take_no_step)
{
    assert_steps(PADDED_CONV("[0, 0, 1, 0, 0, 0]", "0.0"), 1, "conv");
    assert_runs(PADDED_CONV("[0, 0, 1, 0, 0, 0]", "0.0"), "[[[1, 2, 3]]]",
                "{'y': [[[10, 21, 32, 3]]]}");
    assert_runs(PADDED_CONV("[0, 0, 1, 0, 0, 0]", "5.0"), "[[[1, 2, 3]]]",
                "{'y': [[[15, 21, 32, 3]]]}");
    assert_runs(PADDED_CONV("[1, 0, 0, 0, 0, 0]", "0.0"), "[[[1, 2, 3]]]",
                "{'y': [[[0, 0, 0]], [[21, 32, 3]]]}");
}

TEST(a_huge_result_is_refused_by_name)
{
    static const char *const cases[][2] = {
        {PAD("[0, 9223372036854775807]", "constant"), "Pad node"},
        {PAD("[0, 2000000000]", "wrap"), "Pad node"},
        {GRAPH(13, ROW, "'r': [600000000]", "['y', 'Tile', 'x', 'r']"), "Tile node"},
        {GRAPH(13, ROW, "'s': [10000000000, 3]", "['y', 'Expand', 'x', 's']"),
         "Expand node for \"y\": float32[10000000000,3]"},
        {GRAPH(13, ROW, "'s': [10000000000]", "['y', 'ConstantOfShape', 's']"),
         "ConstantOfShape node for \"y\": float32[10000000000]"},
        {GRAPH(13, ROW, "'s': [1e30]", "['y', 'Resize', 'x', '', 's']"), "Resize node"},
        {GRAPH(13, ROW, "'s': [1000000000]", "['y', 'Resize', 'x', '', '', 's']"), "Resize node"},
        {GRAPH(13, ROW, "'a': 0.0, 'b': 1e-30", "['y', 'Range', 'a', 'b', 'a']"), "Range node"},
        {GRAPH(13, ROW, "'a': -9223372036854775807, 'b': 9223372036854775807, 'c': 1",
               "['y', 'Range', 'a', 'b', 'c']"),
         "Range node"},
    };
    for (size_t i = 0; i < CGR_COUNT(cases); i++)
        assert_graph_refused(cases[i][0], "[1, 2, 3]", cases[i][1]);
}

TEST(a_triangle_takes_any_diagonal_at_run_time)
{
    const char *graph = GRAPH(14, "'int64'", "'m': [[1, 2], [3, 4]]", "['y', 'Trilu', 'm', 'x']");
    assert_gives(graph, "1", "{'y': [[0, 2], [0, 0]]}");
    assert_gives(graph, "9223372036854775807", "{'y': [[0, 0], [0, 0]]}");
    assert_gives(graph, "-9223372036854775807", "{'y': [[1, 2], [3, 4]]}");
}

TEST(each_coordinate_must_lie_within_its_own_axis)
{
    const char *spec = graph_spec(GRAPH(13, "'int64', 2", "'m': [[1, 2], [3, 4]], 'u': 9",
                                        "['y', 'ScatterND', 'm', 'x', 'u']"),
                                  "");
    assert_runs(spec, "[-1, 0]", "{'y': [[1, 2], [9, 4]]}");
    assert_refused(spec, "[0, 2]", "ScatterND node", "index 2", "below 2");
}

TEST(a_tensor_may_be_scattered_into_itself)
{
    assert_gives(
        GRAPH(13, ROW, "'i': [1, 2, 0]",
              "['n', 'Neg', 'x'], ['s', 'ScatterElements', 'n', 'i', 'n'], ['y', 'Neg', 's']"),
        "[1, 2, 3]", "{'y': [3, 1, 2]}");
}

TEST(old_opsets_resize_from_the_first_corner)
{
    assert_gives(GRAPH(7, ROW, "", "['y', 'Upsample', 'x', {'scales': [2.0], 'mode': 'linear'}]"),
                 "[1, 2, 4]", "{'y': [1, 1.5, 2, 3, 4, 4]}");
    assert_gives(GRAPH(10, ROW, "'s': [0.7]", "['y', 'Resize', 'x', 's']"), "[1, 2, 4]",
                 "{'y': [1, 4]}");
}

TEST(integers_are_resized_to_the_nearest)
{
    assert_gives(GRAPH(13, "'int32', 2", "'s': [4]",
                       "['y', 'Resize', 'x', '', '', 's', {'mode': 'linear'}]"),
                 "[-5, 6]", "{'y': [-5, -2, 3, 6]}");
}

TEST(a_resize_says_what_it_does_not_do)
{
    assert_graph_refused(
        GRAPH(13, ROW, "'s': [2.0]", "['y', 'Resize', 'x', '', 's', {'mode': 'cubic'}]"),
        "[1, 2, 3]", "mode \"cubic\"");
    assert_graph_refused(GRAPH(13, "'float32', 1", "", "['y', 'Resize', 'x', '', 'x']"), "[2]",
                         "\"scales\" must be a constant");
    assert_gives(GRAPH(13, ROW, "'s': [0.75]",
                       "['y', 'Resize', 'x', '', 's', {'mode': 'linear',"
                       " 'coordinate_transformation_mode': 'align_corners'}]"),
                 "[0, 1, 2]", "{'y': [0, 1.6]}");
    assert_warned("Resize node", "not whole");
}

#define GROUPS(opset, scales, offsets)                                \
    GRAPH(opset, "'float32', 1, 4", "'s': " scales ", 'b': " offsets, \
          "['y', 'GroupNormalization', 'x', 's', 'b', {'num_groups': 2, 'epsilon': 0.0}]")

TEST(groups_have_one_scale_each_before_opset_21)
{
    assert_gives(GROUPS(18, "[1.0, 2.0]", "[0.0, 5.0]"), "[[0, 2, 9, 1]]",
                 "{'y': [[-1, 1, 7, 3]]}");
    assert_gives(GROUPS(21, "[1.0, 2.0, 3.0, 4.0]", "[0.0, 0.0, 0.0, 5.0]"), "[[0, 2, 9, 1]]",
                 "{'y': [[-1, 2, 3, 1]]}");
    assert_graph_refused(GROUPS(21, "[1.0, 2.0]", "[0.0, 5.0]"), "[[0, 2, 9, 1]]",
                         "must be float32[4]");
}

TEST(a_norm_of_zero_leaves_zeros)
{
    assert_gives(GRAPH(22, "'float32', 2, 2", "", "['y', 'LpNormalization', 'x', {'p': 1}]"),
                 "[[0, 0], [-1, 3]]", "{'y': [[0, 0], [-0.25, 0.75]]}");
}

#define EINSUM(inputs, equation)                                   \
    GRAPH(12, "'float32', 2, 2", "'w': [[1.0, 0.0], [10.0, 1.0]]", \
          "['y', 'Einsum', " inputs ", {'equation': '" equation "'}]")
#define SQUARE "[[1, 2], [3, 4]]"

TEST(einsum_is_a_chain_of_products)
{
    assert_gives(EINSUM("'x'", "ii"), SQUARE, "{'y': 5}");
    assert_gives(EINSUM("'x'", "aB"), SQUARE, "{'y': [[1, 3], [2, 4]]}");
    assert_gives(EINSUM("'x', 'w', 'x'", "ij, jk, k... -> ...i"), SQUARE,
                 "{'y': [[27, 55], [50, 102]]}");
    assert_steps(graph_spec(EINSUM("'w', 'x'", "uf,bf->bu"), ""), 1, "dense");
}

TEST(an_equation_must_fit_its_operands)
{
    assert_graph_refused(EINSUM("'x'", "ijk"), SQUARE, "does not fit input 0");
    assert_graph_refused(EINSUM("'x'", "ij,jk"), SQUARE, "does not fit input 0");
    assert_graph_refused(EINSUM("'x', 'w'", "ij,j?"), SQUARE, "does not fit input 1");
    assert_graph_refused(EINSUM("'x'", "ij->k"), SQUARE, "no valid result");
    assert_graph_refused(EINSUM("'x'", "ij->ii"), SQUARE, "no valid result");
}

/* Keys of zeros make each result the mean of the values that it sees. */
TEST(a_causal_query_sees_the_past_and_shares_its_head)
{
    assert_gives(
        GRAPH(23, "'float32', 1, 2, 2",
              "'k': [[[0.0], [0.0]]], 'v': [[[4.0], [9.0]]], 'pk': [[[[0.0]]]], 'pv': [[[[2.0]]]]",
              "['y', 'Attention', 'x', 'k', 'v', '', 'pk', 'pv',"
              " {'is_causal': 1, 'q_num_heads': 2, 'kv_num_heads': 1}]"),
        "[[[1, 2], [3, 4]]]", "{'y': [[[3, 3], [5, 5]]]}");
}

TEST(a_rotation_turns_pairs_by_their_position)
{
    assert_gives(GRAPH(23, "'float32', 1, 2, 3",
                       "'c': [[1.0], [0.0]], 's': [[0.0], [1.0]], 'p': [[1, 0]]",
                       "['y', 'RotaryEmbedding', 'x', 'c', 's', 'p', {'num_heads': 1, "
                       "'rotary_embedding_dim': 2}]"),
                 "[[[1, 2, 3], [4, 5, 6]]]", "{'y': [[[-2, 1, 3], [4, 5, 6]]]}");
}
