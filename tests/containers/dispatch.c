/* The dispatcher, seen through stacks: spreading, arity and the collapse of the result. */
#include "support/model.h"

#define DIFFERENCE "{'type': 'subtract', 'scope': 'diff'}"
#define SUM "{'type': 'dense', 'scope': 'sum', 'units': 1, 'weights_spec': 1}"

TEST(a_dict_is_keywords_and_a_tuple_positions)
{
    assert_runs("[" DIFFERENCE "]", "{'b': [1], 'a': [5]}", "[4]");
    assert_runs("[" DIFFERENCE "]", "{'$tuple': [[1], [5]]}", "[-4]");
    assert_runs("[" SUM "]", "{'inputs': [[1, 2]]}", "[[3]]");
    assert_runs("[" SUM "]", "{'$tuple': [[[1, 2]]]}", "[[3]]");
}

TEST(only_the_top_level_is_spread)
{
    assert_refused("[" DIFFERENCE "]", "{'$tuple': [{'$tuple': [[1], [5]]}]}", "diff");
    assert_refused("[" DIFFERENCE "]", "{'$composite': {'type': 'P', 'parts': [[1], [5]]}}",
                   "diff");
    assert_refused("[" DIFFERENCE "]", "{'a': {'x': [1]}, 'b': [1]}", "diff", "tensor");
}

TEST(none_is_no_argument)
{
    assert_refused("[" SUM "]", "null", "sum", "inputs");
}

TEST(declared_arity_is_checked_without_input)
{
    assert_refused("[{'scope': 'tower', 'layers': [" SUM ", " DIFFERENCE "]}]", NULL, "tower/sum",
                   "tower/diff");
    assert_refused("[{'type': 'container-splitter', '_args': ['x', 'y', 'z'], 'scope': "
                   "'three'}, " DIFFERENCE "]",
                   NULL, "three", "diff");
    assert_refused("[{'type': 'container-merger', '_args': ['a', 'gain']}, " DIFFERENCE "]", NULL,
                   "gain", "diff");
}

TEST(the_error_names_the_real_ends_through_nested_stacks)
{
    assert_refused("[[" SUM ", []], [], [[], [" DIFFERENCE "]]]", NULL, "stack/sum",
                   "stack-2/stack-1/diff");
}

TEST(arity_that_depends_on_the_input_waits_for_it)
{
    const char *spec = "[{'type': 'negate', 'scope': 'flip'}, " DIFFERENCE "]";
    assert_runs(spec, "{'$tuple': [[1], [5]]}", "[4]");
    assert_refused(spec, "[1]", "flip", "diff");
    assert_refused(spec, "{'a': [1], 'b': [1], 'gain': [1]}", "flip", "diff", "gain");
}

TEST(the_final_result_is_collapsed_once)
{
    assert_runs("[]", "{'$tuple': [[1]]}", "[1]");
    assert_runs("[]", "{'$tuple': []}", "{}");
    assert_runs("[]", "null", "{}");
    assert_runs("[]", "{'$tuple': [{'$tuple': [[1]]}]}", "{'$tuple': [[1]]}");
}

TEST(nothing_is_collapsed_inside)
{
    assert_runs("[[{'type': 'select', 'inputs': ['']}], {'type': 'select', 'inputs': {'k': ''}}]",
                "[1]", "{'k': {'$tuple': [[1]]}}");
}
