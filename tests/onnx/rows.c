/* Finding the batch axis of state in models of fixed sizes. Sizes are 2 wherever they can be, so
 * that none gives the axis away. */
#include "build.h"

/* The input is x, and the state goes from h to n. */
static const char *recurrent(const char *x, const char *h, const char *nodes, const char *options)
{
    return graph_spec(
        FORMAT("{'inputs': {'x': ['float32', %s], 'h': ['float32', %s]}, 'outputs': ['n'],"
               " 'constants': {'w': {'random': [1, 6, 2]}, 'k': {'random': [2, 2]}, 'j': 1,"
               "  'zero': [0], 'cube': [2, 2, 2], 'layer': [1, 2, 2], 'flat': [4]},"
               " 'nodes': [%s]}",
               x, h, nodes),
        FORMAT("'state': {'h': 'n'}%s", options));
}

/* The elements of a state of ones after row 0 is reset, as "0011"; NULL if that is refused. */
static const char *after_reset(const char *spec)
{
    cgr_session *session = open_session(load_spec(spec), NULL);
    assert_made(session);
    assert_ok(cgr_session_run(session, &error));
    const cgr_tensor *state = cgr_nest_get(cgr_nest_get(cgr_session_state(session), ""), "h");
    size_t count = cgr_shape_count(cgr_tensor_shape(state));
    const cgr_nest *ones = cgr_nest_copy(arena, cgr_session_state(session), &error);
    float *elements = cgr_tensor_data(cgr_nest_get(cgr_nest_get(ones, ""), "h"));
    for (size_t i = 0; i < count; i++)
        elements[i] = 1;
    assert_ok(cgr_session_set_state(session, ones, &error));
    if (cgr_session_reset_rows(session, 1, (size_t[]){0}, &error))
        return NULL;
    char *digits = cgr_alloc(arena, count + 1, 1, &error);
    for (size_t i = 0; i < count; i++)
        digits[i] = cgr_tensor_number(state, i) == 0 ? '0' : '1';
    return digits;
}

#define assert_clears(x, h, nodes, digits) \
    ck_assert_pstr_eq(after_reset(recurrent(x, h, nodes, "")), digits)

#define GRU(outputs, x, h) "[" outputs ", 'GRU', '" x "', 'w', 'w', '', '', '" h "']"
#define TWO_LAYERS(h, n)                                                    \
    "[['a', 'b'], 'Split', '" h "'], " GRU("['', 'c']", "x", "a") ", " GRU( \
        "['', 'd']", "c", "b") ", ['" n "', 'Concat', 'c', 'd', {'axis': 0}]"

TEST(a_recurrent_operator_names_its_batch)
{
    assert_clears("1, 2, 2", "1, 2, 2", GRU("['', 'n']", "x", "h"), "0011");
    assert_clears("2, 2, 2", "2, 2, 2", TWO_LAYERS("h", "n"), "00110011");
    assert_clears("2, 2, 2", "2, 1, 2",
                  "[['', 'n'], 'GRU', 'x', 'w', 'w', '', '', 'h', {'layout': 1}]", "0011");
}

TEST(the_axis_is_followed_through_transposes_and_reshapes)
{
    assert_clears("2, 2, 2", "2, 2, 2",
                  "['t', 'Transpose', 'h', {'perm': [0, 2, 1]}], " TWO_LAYERS(
                      "t", "u") ", ['n', 'Transpose', 'u', {'perm': [0, 2, 1]}]",
                  "01010101");
    assert_clears("2, 2, 2", "2, 2",
                  "['t', 'Reshape', 'h', 'layer'], " GRU("['', 'u']", "x",
                                                         "t") ", ['n', 'Squeeze', 'u', 'zero']",
                  "0011");
}

TEST(a_cell_made_of_products_has_the_rows_of_its_input)
{
    assert_clears("2, 2", "2, 2", "['n', 'Gemm', 'h', 'k', 'x']", "0011");
    assert_clears("2, 2", "2, 2",
                  "['t', 'Gemm', 'h', 'k', 'x', {'transA': 1}], ['n', 'Transpose', 't']", "0101");
    assert_clears("2, 2", "2, 2, 2",
                  "['a', 'Gather', 'h', 'j'], ['b', 'MatMul', 'a', 'k'], ['c', 'Add', 'b', 'x'], "
                  "['n', 'Expand', 'c', 'cube']",
                  "00110011");
    assert_clears("2, 2", "2, 2, 2",
                  "['a', 'ReduceSum', 'h', 'zero', {'keepdims': 0}], ['c', 'Add', 'a', 'x'], ['n', "
                  "'Expand', 'c', 'cube']",
                  "00110011");
    assert_clears("1, 2, 2", "2, 2", "['s', 'Squeeze', 'x', 'zero'], ['n', 'Gemm', 'h', 'k', 's']",
                  "0011");
}

TEST(with_a_batch_of_one_the_state_is_one_row)
{
    assert_clears("2, 1, 2", "2, 1, 2", TWO_LAYERS("h", "n"), "0000");
    assert_clears("1, 2", "1, 2", "['n', 'Add', 'h', 'x']", "00");
    assert_clears("2", "2", "['t', 'Add', 'h', 'x'], ['n', 'MatMul', 't', 'k']", "00");
}

TEST(rows_are_copied_where_the_axis_is_clear)
{
    const size_t first[] = {0};
    cgr_session *session =
        open_session(load_spec(recurrent("2, 1, 2", "2, 1, 2", TWO_LAYERS("h", "n"), "")), NULL);
    assert_made(session);
    assert_ok(cgr_session_copy_rows(session, session, 1, NULL, first, &error));
    session = open_session(load_spec(recurrent("2, 2", "2, 2", "['n', 'Neg', 'h']", "")), NULL);
    assert_made(session);
    ck_assert_int_eq(cgr_session_copy_rows(session, session, 1, NULL, first, &error),
                     CGR_ERROR_VALUE);
    assert_says("copy rows", "batch_axes");
}

TEST(an_unclear_axis_must_be_given)
{
    const char *apart = "['n', 'Neg', 'h']";
    assert_clears("2, 2", "2, 2", apart, NULL);
    assert_says("\"h\"", "float32[2,2]", "batch_axes");
    ck_assert_pstr_eq(after_reset(recurrent("2, 2", "2, 2", apart, ", 'batch_axes': {'h': 0}")),
                      "0011");
    ck_assert_pstr_eq(after_reset(recurrent("2, 2", "2, 2", apart, ", 'batch_axes': {'h': -1}")),
                      "0101");
    assert_clears("1, 2, 2", "4",
                  "['t', 'Reshape', 'h', 'layer'], " GRU("['', 'u']", "x",
                                                         "t") ", ['n', 'Reshape', 'u', 'flat']",
                  NULL);
    assert_clears("1, 2, 2", "1, 2, 2", "['n', 'Add', 'h', 'x']", NULL);
}

/* CumSum may sum over the very axis that lines up with the input's first. */
TEST(an_operator_without_a_rule_leaves_the_axis_unclear)
{
    const char *nodes = "['s', 'CumSum', 'x', 'zero'], ['n', 'Add', 's', 'h']";
    assert_clears("2, 2", "2, 2", nodes, NULL);
    assert_says("batch_axes");
    assert_clears("1, 2", "1, 2", nodes, "00");
    assert_clears("2, 2", "2, 2",
                  "['s', 'Shape', 'h'], ['e', 'Expand', 'x', 's'], ['n', 'Add', 'e', 'h']", "0011");
}

TEST(batch_axes_must_name_axes_of_state)
{
    const char *nodes = "['n', 'Add', 'h', 'x']";
    assert_refused(recurrent("2", "2", nodes, ", 'batch_axes': {'x': 0}"), NULL, "\"x\"", "state");
    assert_refused(recurrent("2", "2", nodes, ", 'batch_axes': {'h': 1}"), NULL, "#/batch_axes/h");
    assert_refused(recurrent("2", "2", nodes, ", 'batch_axes': {'h': 0.5}"), NULL, "0.5");
    assert_refused(recurrent("2", "2", nodes, ", 'batch_axes': [0]"), NULL, "expected an object");
}

TEST(the_batch_is_followed_through_an_equation_and_attention)
{
    assert_clears("2, 2", "2, 2",
                  "['t', 'Einsum', 'x', 'k', {'equation': 'bf,fu->ub'}], ['n', 'Add', 't', 'h']",
                  "0101");
    assert_clears("2, 2, 2", "2, 2, 2",
                  "['m', 'Transpose', 'h', {'perm': [1, 0, 2]}],"
                  " ['a', 'Attention', 'x', 'm', 'm', {'q_num_heads': 1, 'kv_num_heads': 1}],"
                  " ['n', 'Transpose', 'a', {'perm': [1, 0, 2]}]",
                  "00110011");
}
