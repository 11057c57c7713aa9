/* graph. */
#include "support/model.h"

#define GRAPH(steps, outputs) "{'type': 'graph', 'steps': [" steps "], 'outputs': " outputs "}"
#define STEP(inputs, layer, outputs) \
    "{'inputs': " inputs ", 'layer': " layer ", 'outputs': " outputs "}"
#define NEGATE(from, to) STEP("'" from "'", "'negate'", "'" to "'")

TEST(steps_come_in_any_order)
{
    assert_runs(GRAPH(STEP("['minus', 'input/y', 'minus']", "'add'", "'sum'") ", " NEGATE("input/x",
                                                                                          "minus"),
                      "{'sum': 'sum', 'rest': ['minus', 'input/y']}"),
                "{'x': [1], 'y': [10]}", "{'sum': [8], 'rest': {'$tuple': [[-1], [10]]}}");
    assert_runs(GRAPH("", "'input'"), "[1]", "[1]");
}

TEST(a_list_names_the_items_of_a_tuple)
{
    assert_runs(GRAPH(STEP("'input'", "'negate'", "['_', 'b', '_']"), "'b/x'"),
                "{'$tuple': [[1], {'x': [2]}, [3]]}", "[-2]");
    assert_refused(GRAPH(STEP("['input', 'input']", "[]", "['a', 'b', 'c']"), "'a'"), NULL,
                   "steps/0", "a tuple of 3", "a (stack) returns a tuple of 2");
    assert_refused(GRAPH(STEP("'input'", "'concat'", "['a']"), "'a'"), NULL, "one tensor");
}

TEST(a_name_is_literal_and_a_path_escaped)
{
    assert_runs(GRAPH(NEGATE("input", "a/b"), "'a~1b'"), "[1]", "[-1]");
}

TEST(a_missing_wire_is_refused)
{
    assert_refused(GRAPH(NEGATE("input", "hidden") ", " NEGATE("hiden/0", "out"), "'out'"), NULL,
                   "#/steps/1/inputs", "did you mean \"hidden\"");
    assert_refused(GRAPH("", "{'x': 'nowhere'}"), NULL, "#/outputs/x", "nowhere");
    assert_refused(GRAPH("", "''"), NULL, "must start at");
    assert_refused(GRAPH(NEGATE("input", "_"), "'_'"), NULL, "no wire \"_\"");
}

TEST(a_missing_part_of_a_wire_is_refused)
{
    assert_refused(GRAPH(NEGATE("input/phase", "out"), "'out'"), "{'pos': [1]}", "steps/0",
                   "input/phase");
    assert_refused(GRAPH(STEP("'input'", "'concat'", "'out'"), "'out/0'"), NULL, "outputs",
                   "out/0");
}

TEST(a_wire_is_defined_once)
{
    assert_refused(GRAPH(NEGATE("input", "x") ", " NEGATE("input", "x"), "'x'"), NULL,
                   "#/steps/1/outputs", "\"x\" is defined twice", "step 0");
    assert_refused(GRAPH(NEGATE("input", "input"), "'input'"), NULL, "twice", "own input");
}

TEST(a_cycle_is_spelled_out)
{
    assert_refused(
        GRAPH(NEGATE("a", "out") ", " NEGATE("c", "a") ", " NEGATE("a", "b") ", " NEGATE("b", "c"),
              "'input'"),
        NULL, "cycle: a -> b -> c -> a");
    assert_refused(GRAPH(NEGATE("a", "a"), "'a'"), NULL, "#/steps/0/inputs", "cycle: a -> a");
}

TEST(malformed_steps_are_refused)
{
    assert_refused("{'type': 'graph', 'steps': {}, 'outputs': 'input'}", NULL,
                   "steps must be a list");
    assert_refused(GRAPH("7", "'input'"), NULL, "#/steps/0");
    assert_refused(GRAPH(STEP("'input'", "'abs'", "['a', 3]"), "'a'"), NULL, "#/steps/0/outputs/1");
    assert_refused(GRAPH("{'inputs': 'input', 'layer': 'abs'}", "'input'"), NULL,
                   "outputs is required");
}

/* Each step reads the one after it, and the last reads `start`. */
static const char *long_graph(size_t count, const char *start)
{
    cgr_text spec = {.arena = arena, .error = &error};
    cgr_text_format(&spec, "{'type': 'graph', 'outputs': 'w0', 'steps': [");
    for (size_t i = 0; i + 1 < count; i++)
        cgr_text_format(&spec, NEGATE("w%zu", "w%zu") ", ", i + 1, i);
    cgr_text_format(&spec, NEGATE("%s", "w%zu") "]}", start, count - 1);
    return cgr_text_finish(&spec);
}

TEST(a_long_graph_needs_no_deep_stack)
{
    assert_value(run_spec(long_graph(50001, "input"), "[3]"), "[-3]");
}

TEST(a_long_cycle_is_cut_short)
{
    assert_refused(long_graph(100, "w0"), NULL, "w0 -> w99 -> w98", "... -> w0");
}
