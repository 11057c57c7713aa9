/* gather and gather_elements. */
#include "step.h"

#define TABLE "{'data': [[1, 2], [3, 4], [5, 6]]}"
#define USE(indices, attributes)                                                                  \
    "{'inputs': [" TABLE ", {'dtype': 'int64', 'data': " indices "}], 'attributes': [" attributes \
    "]}"

TEST(the_axis_gives_way_to_those_of_the_indices)
{
    assert_step("gather", USE("[[2], [0]]", "0"), "[[[5, 6]], [[1, 2]]]");
    assert_step("gather", USE("1", "1"), "[2, 4, 6]");
    assert_step("gather", USE("[-1, -3]", "0, 1"), "[[5, 6], [1, 2]]");
}

TEST(elements_are_picked_one_by_one)
{
    assert_step("gather_elements", USE("[[1], [0], [1]]", "1"), "[[2], [3], [6]]");
    assert_step("gather_elements", USE("[[1, 1, 0]]", "1"), "[[2, 2, 1]]");
    assert_step("gather_elements", USE("[[-1, 0], [1, 1]]", "0, 1"), "[[5, 2], [3, 4]]");
}

TEST(outer_axes_come_from_what_leads)
{
    ck_assert_uint_eq(outer_axes("gather", USE("[[0]], 'outer': 2, 'time_major': true", "0")),
                      TIME_MAJOR);
    ck_assert_uint_eq(outer_axes("gather", USE("[0], 'outer': 1", "1")), 0);
    ck_assert_uint_eq(outer_axes("gather", "{'inputs': [{'data': [[[1]]], 'outer': 2}, "
                                           "{'data': 0, 'dtype': 'int32'}], 'attributes': [1]}"),
                      1);
    ck_assert_uint_eq(outer_axes("gather_elements", USE("[[0]], 'outer': 1", "1")), 1);
}

TEST(an_index_out_of_range_fails_the_run)
{
    assert_step_fails("gather", USE("[0, 3]", "0"), "index 3", "element 1", "below 3");
    assert_step_fails("gather", USE("-1", "0"), "index -1", "at least 0");
    assert_step_fails("gather", USE("-9223372036854775808", "0, 1"), "at least -3");
    assert_step_fails("gather_elements", USE("[[2]]", "1"), "index 2", "below 2");
}

TEST(indices_that_do_not_fit_are_refused)
{
    assert_step_fails("gather", "{'inputs': [[2], [1]]}", "integer", "float32");
    assert_step_fails("gather", USE("0", "2"), "axis");
    assert_step_fails("gather_elements", USE("[0]", "0"), "rank");
    assert_step_fails("gather_elements", USE("[[0, 0, 0]]", "0"), "[3,2]", "[1,3]");
}

TEST(a_repeated_index_sums_its_gradients)
{
    assert_gradient("gather",
                    "{'inputs': [[3, 2], {'data': [2, 0, 2], 'dtype': 'int32'}], "
                    "'dy': {'data': [1, 2, 3, 4, 5, 6]}}",
                    "{'$tuple': [[[3, 4], [0, 0], [6, 8]], null]}");
    assert_gradient("gather_elements",
                    "{'inputs': [[2, 2], {'data': [[1, 1]], 'dtype': 'int32'}], "
                    "'attributes': [1], 'dy': {'data': [1, 2]}}",
                    "{'$tuple': [[[0, 3], [0, 0]], null]}");
}
