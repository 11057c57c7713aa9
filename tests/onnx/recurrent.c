/* LSTM and GRU. */
#include "build.h"

/* Three steps of two rows, with lengths, initial state and peepholes. */
static const char *spec_for(bool lstm, const char *direction, const char *lengths,
                            const char *attributes)
{
    int count = direction[0] == 'b' ? 2 : 1, width = lstm ? 20 : 15;
    return graph_spec(
        FORMAT("{'inputs': {'x': ['float32', 3, 'B', 4]}, 'outputs': [%s], 'constants': {'w': "
               "{'random': [%d, %d, 4]},"
               " 'r': {'random': [%d, %d, 5]}, 'b': {'random': [%d, %d]}, 'h0': {'random': [%d, 2, "
               "5]}, 'c0': {'random': [%d, 2, 5]},"
               " 'p': {'random': [%d, 15]}, 'n': {'$tensor': {'dtype': 'int32', 'shape': [2], "
               "'data': %s}}},"
               " 'nodes': [[%s, {'direction': '%s'%s}]]}",
               lstm ? "'y', 'h', 'c'" : "'y', 'h'", count, width, count, width, count, 2 * width,
               count, count, count, lengths,
               lstm ? "['y', 'h', 'c'], 'LSTM', 'x', 'w', 'r', 'b', 'n', 'h0', 'c0', 'p'"
                    : "['y', 'h'], 'GRU', 'x', 'w', 'r', 'b', 'n', 'h0'",
               direction, attributes),
        "");
}

/* A clip that nothing reaches changes no number, but has the cell spelled out. */
PROPERTY(an_unrolled_cell_agrees_with_the_op, 18)
{
    static const char *const directions[] = {"forward", "reverse", "bidirectional"};
    static const char *const lengths[] = {"[3, 3]", "[1, 3]", "[2, 0]"};
    bool lstm = seed % 2;
    const char *usual = lstm ? "" : ", 'linear_before_reset': 1", *op = lstm ? "lstm" : "gru";
    const cgr_nest *results[2];
    for (int unrolled = 0; unrolled < 2; unrolled++) {
        const char *spec = spec_for(lstm, directions[seed / 2 % 3], lengths[seed / 6],
                                    FORMAT("%s%s", usual, unrolled ? ", 'clip': 1e9" : ""));
        ck_assert_int_eq(strstr(steps_of(spec), op) == NULL, unrolled);
        results[unrolled] = run_on_noise(spec, seed);
    }
    assert_close(results[0], results[1]);
}

TEST(a_batch_first_export_takes_one_cell)
{
    const char *spec =
        graph_spec("{'inputs': {'x': ['float32', 'B', 3, 4]}, 'constants': {'w': {'random': [1, "
                   "20, 4]}, 'r': {'random': [1, 20, 5]}, 'one': [1]},"
                   " 'nodes': [['t', 'Transpose', 'x', {'perm': [1, 0, 2]}], ['l', 'LSTM', 't', "
                   "'w', 'r'], ['s', 'Squeeze', 'l', 'one'],"
                   " ['y', 'Transpose', 's', {'perm': [1, 0, 2]}]]}",
                   "");
    ck_assert_str_eq(steps_of(spec), "transpose transpose lstm transpose transpose");
}

#define ONE_UNIT(attributes)                                                                       \
    "{'inputs': {'x': ['float32', 'T', 1, 1]}, 'constants': {'w': [[[1.0], [1.0], [1.0], [1.0]]]," \
    " 'r': [[[0.0], [0.0], [0.0], [0.0]]]}, 'nodes': [[['', 'y'], 'LSTM', 'x', 'w', 'r', "         \
    "{" attributes "}]]}"

/* Each gate is 0.25·2 + 0.25 and the candidate 3·2 + 1, so c is 5.25 and then 0.25·5.25 + 5.25. */
TEST(alphas_and_betas_go_to_the_functions_that_take_them)
{
    assert_gives(
        ONE_UNIT(
            "'activations': ['HardSigmoid', 'Affine', 'Relu'], 'activation_alpha': [0.25, 3.0],"
            " 'activation_beta': [0.25, 1.0], 'input_forget': 1"),
        "[[[2]], [[2]]]", "{'y': [[[4.921875]]]}");
}

TEST(what_does_not_fit_is_named)
{
    assert_graph_refused(ONE_UNIT("'activations': ['Tanh', 'Mish', 'Tanh']"), "[[[1]]]",
                         "\"Mish\"");
    assert_graph_refused(ONE_UNIT("'activations': ['Tanh']"), "[[[1]]]", "needs 3 activations");
    assert_graph_refused(ONE_UNIT("'hidden_size': 2"), "[[[1]]]", "hidden_size of 2");
    assert_graph_refused(ONE_UNIT("'direction': 'bidirectional'"), "[[[1]]]",
                         "input 2 must be float32[2,4,1]");
    cgr_model *model = load_spec(spec_for(false, "forward", "[1, 4]", ""));
    assert_made(model);
    ck_assert_ptr_null(open_session(model, CGR_SIZED(cgr_trace, .batch = 2)));
    assert_says("GRU", "4");
}
