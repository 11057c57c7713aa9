/* concat. */
#include "step.h"

TEST(it_joins_along_any_axis)
{
    assert_step("concat", "{'inputs': [{'data': [[1, 2]]}, {'data': [[3, 4], [5, 6]]}]}",
                "[[1, 2], [3, 4], [5, 6]]");
    assert_step("concat",
                "{'inputs': [{'data': [[1], [2]]}, [2, 0], {'data': [[3, 4, 5], [6, 7, 8]]}], "
                "'attributes': [1]}",
                "[[1, 3, 4, 5], [2, 6, 7, 8]]");
}

TEST(it_moves_any_dtype)
{
    assert_step("concat",
                "{'inputs': [{'data': [[1], [2]], 'dtype': 'int32'}, "
                "{'data': [[3], [-4]], 'dtype': 'int32'}], 'attributes': [1]}",
                "{'$tensor': {'dtype': 'int32', 'shape': [2, 2], 'data': [1, 3, 2, -4]}}");
    assert_step("concat",
                "{'inputs': [{'data': ['a'], 'dtype': 'string'}, "
                "{'data': ['b', 'c'], 'dtype': 'string'}]}",
                "['a', 'b', 'c']");
}

TEST(the_result_keeps_the_outer_axes)
{
    ck_assert_uint_eq(
        outer_axes("concat",
                   "{'inputs': [[1, 1, 1], {'data': [[[2]]], 'outer': 2, 'time_major': true}], "
                   "'attributes': [2]}"),
        TIME_MAJOR);
}

TEST(inputs_that_do_not_join_are_refused)
{
    assert_step_fails("concat", "{'inputs': [[2, 3], [2, 4]]}", "axis 0", "[2,3]", "[2,4]");
    assert_step_fails("concat", "{'inputs': [[2], [2, 1]]}", "[2]", "[2,1]");
    assert_step_fails("concat", "{'inputs': [[1], {'data': [1], 'dtype': 'int32'}]}", "int32");
    assert_step_fails("concat", "{'inputs': [[2], [2]], 'attributes': [1]}", "axis", "below 1");
    assert_step_fails("concat", "{'inputs': [[2], null]}", "input");
    assert_step_fails("concat",
                      "{'inputs': [{'data': [[1]], 'outer': 2}, "
                      "{'data': [[2]], 'outer': 2, 'time_major': true}]}",
                      "time-major");
}

TEST(each_input_gets_its_part_of_the_gradient)
{
    assert_gradient("concat",
                    "{'inputs': [[2, 1], [2, 0], [2, 2]], 'attributes': [1], "
                    "'dy': {'data': [1, 2, 3, 4, 5, 6]}}",
                    "{'$tuple': [[[1], [4]], [[], []], [[2, 3], [5, 6]]]}");
}
