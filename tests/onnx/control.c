/* If, Loop and Scan. */
#include "build.h"

#include <cgraph/random.h>

#define IF(outputs, condition, then, otherwise)                                                   \
    "[" outputs ", 'If', '" condition "', {'then_branch': {" then "}, 'else_branch': {" otherwise \
    "}}]"
#define NODES(list) "'nodes': [" list "]"

TEST(a_known_condition_builds_one_branch)
{
    const char *graph =
        "{'inputs': {'x': ['float32', 'B', 2]}, 'constants': {'one': [1], 'axes': [0]},"
        " 'nodes': [['s', 'Shape', 'x', {'end': 1}], ['c', 'Equal', 's', 'one']," IF(
            "'y'", "c", NODES("['y', 'Squeeze', 'x', 'axes']"), "'outputs': ['x']") "]}";
    assert_gives(graph, "[[1, 2]]", "{'y': [1, 2]}");
    assert_gives(graph, "[[1, 2], [3, 4]]", "{'y': [[1, 2], [3, 4]]}");
}

TEST(branches_that_data_chooses_must_agree_in_shape)
{
    const char *graph = "{'inputs': {'c': ['bool'], 'x': ['float32', 1, 2]}, 'nodes': [" IF(
        "'y'", "c", NODES("['y', 'Transpose', 'x']"), "'outputs': ['x']") "]}";
    assert_graph_refused(graph, "{'c': true, 'x': [[1, 2]]}", "If node", "float32[2,1]",
                         "float32[1,2]", "\"constants\"");
    assert_runs(graph_spec(graph, "'constants': {'c': true}"), "[[1, 2]]", "{'y': [[1], [2]]}");
}

/* `nodes` give the float32 't' of one element. They are taken if both conditions hold. */
static const char *nested(const char *nodes)
{
    return graph_spec(
        FORMAT(
            "{'inputs': {'a': ['bool'], 'b': ['bool', 1], 'x': ['float32', 1], 'n': ['int64', 1]},"
            " 'constants': {'w': [0.5, 1.5], 'far': [9], 'zero': [0], 'other': [7.0],"
            " 'cell': {'random': [1, 4, 1]}, 'axes': [0, 1]}, 'nodes': [" IF(
                "'y'", "a",
                NODES(IF("'y'", "b", "'outputs': ['t'], " NODES("%s"), "'outputs': ['other']")),
                "'outputs': ['other']") "]}",
            nodes),
        "");
}

#define AS_FLOAT ", ['t', 'Cast', 'i', {'to': 1}]"

TEST(only_the_branch_that_is_taken_can_fail)
{
    static const char *const failing[] = {
        "['t', 'Gather', 'w', 'n']",
        "['t', 'GatherElements', 'w', 'n']",
        "['t', 'Gather', 'x', 'far']",
        "['t', 'Gather', 'w', 'far']",
        "['l', 'Log', 'x'], ['i', 'Cast', 'l', {'to': 7}]" AS_FLOAT,
        "['l', 'Log', 'x'], ['i', 'ArgMax', 'l']" AS_FLOAT,
        "['l', 'Log', 'x'], ['d', 'Div', 'far', 'far'], ['h', 'OneHot', 'l', 'd', 'w'],"
        " ['t', 'Squeeze', 'h', 'zero']",
        "['l', 'Log', 'x'], ['m', 'Unsqueeze', 'l', 'zero'], ['d', 'Multinomial', 'm'],"
        " ['i', 'Squeeze', 'd', 'zero']" AS_FLOAT,
        "['i', 'Mod', 'n', 'zero']" AS_FLOAT,
        "['l', 'Log', 'x'], ['i', 'ArgMin', 'l']" AS_FLOAT,
        "['l', 'Log', 'x'], ['i', 'CastLike', 'l', 'n']" AS_FLOAT,
        "['l', 'Log', 'x'], ['k', 'Shape', 'x'], ['t', 'TopK', 'l', 'k']",
        "['k', 'Unsqueeze', 'n', 'zero'], ['t', 'GatherND', 'w', 'k']",
        "['k', 'Unsqueeze', 'n', 'zero'], ['t', 'ScatterND', 'x', 'k', 'x']",
        "['t', 'ScatterElements', 'x', 'n', 'x']",
        "['d', 'Sub', 'n', 'n'], ['i', 'Div', 'n', 'd']" AS_FLOAT,
        "['i', 'Div', 'n', 'zero']" AS_FLOAT,
        "['i', 'Div', 'far', 'zero']" AS_FLOAT,
        "['m', 'Neg', 'n'], ['i', 'Pow', 'zero', 'm']" AS_FLOAT,
        "['s', 'Unsqueeze', 'x', 'axes'], ['k', 'Cast', 'n', {'to': 6}],"
        " [['', 'h'], 'LSTM', 's', 'cell', 'cell', '', 'k', {'hidden_size': 1}],"
        " ['t', 'Squeeze', 'h', 'axes']",
    };
    static const char *const untaken[] = {"true, 'b': [false]", "false, 'b': [true]"};
    for (size_t i = 0; i < CGR_COUNT(failing); i++) {
        const char *spec = nested(failing[i]);
        for (size_t k = 0; k < CGR_COUNT(untaken); k++)
            assert_runs(spec, FORMAT("{'a': %s, 'x': [-1], 'n': [5]}", untaken[k]), "{'y': [7]}");
        ck_assert_ptr_null(run_spec(spec, "{'a': true, 'b': [true], 'x': [-1], 'n': [5]}"));
        ck_assert_msg(error.status == CGR_ERROR_RUN, "%s: %s", failing[i], error.message);
    }
}

TEST(only_the_branch_that_is_taken_gives_its_numbers)
{
    const char *spec =
        nested("['g', 'Gather', 'w', 'n'], ['r', 'Sqrt', 'x'], ['t', 'Add', 'g', 'r']");
    assert_runs(spec, "{'a': true, 'b': [true], 'x': [4], 'n': [1]}", "{'y': [3.5]}");
    assert_runs(spec, "{'a': true, 'b': [false], 'x': [-4], 'n': [1]}", "{'y': [7]}");
}

TEST(a_branch_that_data_chooses_may_compute_shapes)
{
    assert_runs(nested("['s', 'Shape', 'x'], ['g', 'Gather', 's', 'zero'], ['d', 'Div', 'g', 'g'],"
                       " ['t', 'Reshape', 'x', 'd']"),
                "{'a': true, 'b': [true], 'x': [4], 'n': [1]}", "{'y': [4]}");
}

TEST(broken_branches_are_named)
{
#define CHOOSE(then) \
    "{'inputs': {'c': ['bool']}, 'nodes': [" IF("'y'", "c", then, "'outputs': ['c']") "]}"
    assert_graph_refused(CHOOSE("'outputs': ['ghost']"), NULL, "If node", "\"ghost\" is undefined");
    assert_graph_refused(CHOOSE("'outputs': ['y']"), NULL, "If node", "cycle");
    assert_graph_refused(CHOOSE("'outputs': ['c', 'c']"), NULL, "then_branch has 2");
    assert_graph_refused(CHOOSE("'inputs': ['y'], 'outputs': ['y']"), NULL, "the input \"y\"");
}

/* Doubles 'x' in each turn, and stacks the turns' numbers as 'z'. `more` gives the condition 'go'.
 */
static const char *doubling(const char *count, const char *more, const char *outputs)
{
    return FORMAT("{'inputs': {'x': ['float32', 1]}, 'outputs': [%s], 'constants': {'count': %s,"
                  " 'two': 2, 'limit': [10.0], 'w': [0.5, 1.5, 2.5]},"
                  " 'nodes': [[['y', 'z'], 'Loop', '%s', '', 'x', {'body': {"
                  "  'inputs': ['i', 'c', 'v'], 'outputs': ['go', 'd', 'i'],"
                  "  'nodes': [['d', 'Add', 'v', 'v'], %s]}}]]}",
                  outputs, count ? count : "0", count ? "count" : "", more);
}

#define ALWAYS "['go', 'Identity', 'c']"
#define WHILE_SMALL "['go', 'Less', 'd', 'limit']"

TEST(a_loop_is_unrolled)
{
    assert_gives(doubling("3", ALWAYS, "'y', 'z'"), "[1]", "{'y': [8], 'z': [0, 1, 2]}");
    assert_gives(doubling("0", ALWAYS, "'y', 'z'"), "[1]", "{'y': [1], 'z': []}");
    assert_gives(doubling("-1", ALWAYS, "'y'"), "[1]", "{'y': [1]}");
    assert_gives(doubling(NULL, "['go', 'Less', 'i', 'two']", "'y', 'z'"), "[1]",
                 "{'y': [8], 'z': [0, 1, 2]}");
}

TEST(data_may_end_a_loop_if_no_shape_depends_on_it)
{
    assert_gives(doubling("5", WHILE_SMALL, "'y'"), "[3]", "{'y': [12]}");
    assert_gives(doubling("5", WHILE_SMALL, "'y'"), "[0.125]", "{'y': [4]}");
    assert_graph_refused(doubling("5", WHILE_SMALL, "'z'"), "[3]", "Loop node", "depends on data");
    assert_graph_refused(doubling(NULL, WHILE_SMALL, "'y'"), "[3]", "Loop node", "no count");
}

TEST(a_turn_after_the_end_cannot_fail)
{
    const char *graph = doubling("9", "['g', 'Gather', 'w', 'i'], ['go', 'Less', 'd', 'g']", "'y'");
    assert_gives(graph, "[1]", "{'y': [2]}");
    assert_graph_refused(graph, "[0.125]", "Gather node", "3");
}

TEST(a_scan_follows_its_axes_and_directions)
{
#define SCAN(attributes)                                                               \
    "{'inputs': {'x': ['float32', 2, 'T']}, 'constants': {'zeros': [0.0, 0.0]}, "      \
    "'outputs': ['y', 'z'], 'nodes': [[['y', 'z'], 'Scan', 'zeros', 'x', {" attributes \
    ", 'num_scan_inputs': 1, 'body': {'inputs': ['s', 'e'], 'outputs': ['t', 't'], "   \
    "'nodes': [['t', 'Add', 's', 'e']]}}]]}"
    const char *input = "[[1, 2, 3], [10, 20, 30]]";
    assert_gives(SCAN("'scan_input_axes': [-1]"), input,
                 "{'y': [6, 60], 'z': [[1, 10], [3, 30], [6, 60]]}");
    assert_gives(SCAN("'scan_input_axes': [1], 'scan_input_directions': [1],"
                      " 'scan_output_axes': [-1], 'scan_output_directions': [1]"),
                 input, "{'y': [6, 60], 'z': [[6, 5, 3], [60, 50, 30]]}");
    assert_gives(
        SCAN("'scan_input_axes': [1]"), "[[], []]",
        "{'y': [0, 0], 'z': {'$tensor': {'dtype': 'float32', 'shape': [0, 2], 'data': []}}}");
    assert_graph_refused(SCAN("'scan_input_axes': [1, 1]"), input, "\"scan_input_axes\" needs 1");
    assert_graph_refused(SCAN("'scan_input_directions': [2]"), input, "only 0 and 1");
}

TEST(a_scan_of_opset_8_has_a_batch_axis)
{
    assert_gives("{'opset': 8, 'inputs': {'x': ['float32', 2, 2]}, 'constants': {'k': [0.5, 1.0]},"
                 " 'outputs': ['y', 'z'], 'nodes': [[['y', 'z'], 'Scan', '', 'k', 'x',"
                 " {'num_scan_inputs': 1, 'directions': [1], 'body': {'inputs': ['s', 'e'],"
                 " 'outputs': ['t', 't'], 'nodes': [['t', 'Add', 's', 'e']]}}]]}",
                 "[[1, 2], [10, 20]]", "{'y': [3.5, 31], 'z': [[2.5, 3.5], [21, 31]]}");
}

/* Loops of these counts, each inside the one before, that add 1 to 'x' in the innermost. */
static const char *counting(size_t depth, const int64_t *counts)
{
    const char *nodes = "['y', 'Add', 'x', 'one']";
    while (depth--)
        nodes =
            FORMAT("['n', 'Constant', {'value_int': %lld}], ['y', 'Loop', 'n', '', 'x', {'body':"
                   " {'inputs': ['i', 'c', 'x'], 'outputs': ['c', 'y'], 'nodes': [%s]}}]",
                   (long long)counts[depth], nodes);
    return FORMAT("{'inputs': {'x': ['int64']}, 'constants': {'one': 1}, 'nodes': [%s]}", nodes);
}

TEST(nested_loops_multiply_their_turns)
{
    for (uint64_t draw = 0; draw < 12; draw++) {
        int64_t counts[4], product = 1;
        size_t depth = 1 + draw % CGR_COUNT(counts);
        for (size_t i = 0; i < depth; i++)
            product *= counts[i] = (int64_t)(cgr_random_bits(draw, i) % 5);
        assert_gives(counting(depth, counts), "0", FORMAT("{'y': %lld}", (long long)product));
    }
}

TEST(too_many_turns_are_refused_before_they_are_unrolled)
{
    assert_graph_refused(counting(1, (int64_t[]){1000000000}), "0", "Loop node",
                         "1000000000 turns");
    assert_refused(graph_spec(counting(3, (int64_t[]){1000, 1000, 1000}), "'constants': {'x': 0}"),
                   "{}", "Loop node", "1000 turns", "limit");
}

TEST(a_loop_that_never_ends_meets_the_limit)
{
    cgr_registry *registry = registry_with(CGR_SIZED(cgr_config, .max_steps = 4000));
    const char *spec = graph_spec(doubling(NULL, "['go', 'Equal', 'i', 'i']", "'y'"), "");
    cgr_model *model = cgr_model_new(registry, parsed(spec), &error);
    assert_made(model);
    ck_assert_ptr_null(cgr_program_new(model, CGR_SIZED(cgr_trace, .batch = 1), &error));
    assert_says("Loop node", "limit of 1000 nodes");
    cgr_model_release(model);
    cgr_registry_release(registry);
}

TEST(subgraphs_nested_past_the_limit_are_refused_by_their_node)
{
    const char *graph = "{'inputs': {'c': ['bool']}, 'nodes': [" IF("'y'", "c", "'outputs': ['c']",
                                                                    "'outputs': ['c']") "]}";
    Onnx__Model *model = graph_message(graph);
    Onnx__Graph *innermost = model->graph;
    for (int depth = 1; depth <= 40; depth++) {
        if (depth == 30)
            assert_runs(model_spec(model, ""), "true", "{'y': true}");
        innermost = innermost->nodes[0]->attributes[1]->graph = graph_message(graph)->graph;
        innermost->n_inputs = 0;
    }
    assert_refused(model_spec(model, ""), NULL, "If node for \"y\"", "nested past the limit");
}
