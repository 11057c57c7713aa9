/* where. */
#include "step.h"

#define MASK "{'data': [true, false], 'dtype': 'bool'}"
#define ROW_MASK "{'data': [true, false], 'dtype': 'bool', 'outer': 1}"

TEST(it_picks_from_either_side)
{
    assert_step("where", "{'inputs': [" MASK ", {'data': [[1, 'NaN'], [3, 4]]}, {'data': -1}]}",
                "[[1, -1], [3, -1]]");
    assert_step("where", "{'inputs': [" ROW_MASK ", {'data': [1, 2]}, {'data': -1}]}",
                "[[1, 2], [-1, -1]]");
    assert_step("where",
                "{'inputs': [" MASK ", {'data': 'a', 'dtype': 'string'}, "
                "{'data': ['b', 'c'], 'dtype': 'string'}]}",
                "['a', 'c']");
}

TEST(the_gradient_goes_to_the_side_that_was_picked)
{
    assert_gradient("where",
                    "{'inputs': [" MASK ", [2, 2], []], 'dy': {'data': [1, 2, 3, 'Infinity']}}",
                    "{'$tuple': [null, [[1, 0], [3, 0]], 'Infinity']}");
}

TEST(inputs_that_do_not_fit_are_refused)
{
    assert_step_fails("where", "{'inputs': [[2], [2], [2]]}", "bool");
    assert_step_fails("where", "{'inputs': [" MASK ", [2], " MASK "]}", "one dtype");
    assert_step_fails("where", "{'inputs': [" MASK ", [3], [3]]}", "broadcast");
}
