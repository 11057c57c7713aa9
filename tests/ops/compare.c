/* equal and less. */
#include "step.h"

TEST(they_broadcast_and_give_bools)
{
    const char *use = "{'inputs': [{'data': [[1], [2]]}, {'data': [2, 'NaN']}]}";
    assert_step(
        "less", use,
        "{'$tensor': {'dtype': 'bool', 'shape': [2, 2], 'data': [true, false, false, false]}}");
    assert_step("equal", use, "[[false, false], [true, false]]");
}

TEST(no_digit_is_lost)
{
    assert_step("less",
                "{'inputs': [{'data': 9007199254740992, 'dtype': 'int64'}, "
                "{'data': [9007199254740992, 9007199254740993], 'dtype': 'int64'}]}",
                "[false, true]");
    assert_step("equal",
                "{'inputs': [{'data': 1, 'dtype': 'float64'}, "
                "{'data': [1, 1.0000000001], 'dtype': 'float64'}]}",
                "[true, false]");
}

TEST(unlike_dtypes_and_strings_are_refused)
{
    assert_step_fails("less", "{'inputs': [[1], {'data': 1, 'dtype': 'int32'}]}", "one dtype");
    assert_step_fails(
        "equal", "{'inputs': [{'data': 'a', 'dtype': 'string'}, {'data': 'a', 'dtype': 'string'}]}",
        "string");
}
