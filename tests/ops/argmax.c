/* argmax. */
#include "step.h"

TEST(it_finds_the_first_of_the_largest)
{
    assert_step("argmax",
                "{'inputs': [{'data': [[1, 3, 3], ['-Infinity', '-Infinity', '-Infinity']]}]}",
                "{'$tensor': {'dtype': 'int64', 'shape': [2], 'data': [1, 0]}}");
    assert_step("argmax", "{'inputs': [{'data': [false, true, true], 'dtype': 'bool'}]}", "1");
    assert_step("argmax",
                "{'inputs': [{'data': [9007199254740992, 9007199254740993], 'dtype': 'int64'}]}",
                "1");
}

TEST(nan_fails_the_run)
{
    assert_step_fails("argmax", "{'inputs': [{'data': [[1, 2], [3, 'NaN']]}]}", "row 1", "NaN");
}

TEST(it_needs_numbers_on_a_last_axis)
{
    assert_step_fails("argmax", "{'inputs': [[2, 0]]}", "empty");
    assert_step_fails("argmax", "{'inputs': [{'data': [1, 2], 'outer': 1}]}", "outer axes");
    assert_step_fails("argmax", "{'inputs': [{'data': ['a'], 'dtype': 'string'}]}", "string");
}
