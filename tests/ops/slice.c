/* slice. */
#include "step.h"

#define USE(attributes) \
    "{'inputs': [{'data': [[1, 2, 3, 4], [5, 6, 7, 8]]}], 'attributes': [" attributes "]}"

TEST(it_steps_either_way)
{
    assert_step("slice", USE("1, 1, 2"), "[[2, 3], [6, 7]]");
    assert_step("slice", USE("1, 0, 2, 3"), "[[1, 4], [5, 8]]");
    assert_step("slice", USE("1, 3, 4, -1"), "[[4, 3, 2, 1], [8, 7, 6, 5]]");
    assert_step("slice", USE("0, 1, 2, -1"), "[[5, 6, 7, 8], [1, 2, 3, 4]]");
    assert_step("slice", USE("1, 2, 1, 1e30"), "[[3], [7]]");
    assert_step("slice", USE("1, 4, 0"), "[[], []]");
    assert_step(
        "slice",
        "{'inputs': [{'data': ['a', 'b', 'c'], 'dtype': 'string'}], 'attributes': [0, 2, 2, -2]}",
        "['c', 'a']");
}

TEST(a_range_outside_the_axis_is_refused)
{
    assert_step_fails("slice", USE("1, 3, 2"), "3 to 4", "axis 1", "[2,4]");
    assert_step_fails("slice", USE("1, 1, 3, -1"), "1 to -1");
    assert_step_fails("slice", USE("1, 4, 2, -1"), "4 to 3");
    assert_step_fails("slice", USE("1, 0, 2, 1e300"), "elements 0 to");
    assert_step_fails("slice", USE("1, 0, 2, 0.5"), "step");
    assert_step_fails("slice", USE("1, -1, 1"), "start");
    assert_step_fails("slice", USE("1, 0, 1e19"), "count");
    assert_step_fails("slice", USE("2, 0, 1"), "axis");
}

TEST(the_gradient_is_zero_outside_the_slice)
{
    assert_gradient(
        "slice", "{'inputs': [[2, 4]], 'attributes': [1, 3, 2, -2], 'dy': {'data': [1, 2, 3, 4]}}",
        "[[0, 2, 0, 1], [0, 4, 0, 3]]");
    assert_gradient("slice", "{'inputs': [[3]], 'attributes': [0, 9, 0], 'dy': [0]}", "[0, 0, 0]");
}
