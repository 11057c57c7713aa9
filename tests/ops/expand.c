/* expand. */
#include "step.h"

TEST(it_repeats_axes_of_size_one)
{
    assert_step("expand", "{'inputs': [{'data': [[1], [2]]}], 'attributes': [2, 3]}",
                "[[1, 1, 1], [2, 2, 2]]");
    assert_step("expand",
                "{'inputs': [{'data': [[[1], [2]]], 'dtype': 'uint8'}], 'attributes': [2, 2, 2]}",
                "[[[1, 1], [2, 2]], [[1, 1], [2, 2]]]");
    assert_step("expand", "{'inputs': [[2, 1]], 'attributes': [2, 0]}", "[[], []]");
}

TEST(the_gradient_sums_the_repeats)
{
    assert_gradient("expand",
                    "{'inputs': [[1, 2, 1]], 'attributes': [2, 2, 2], "
                    "'dy': {'data': [1, 2, 3, 4, 5, 6, 7, 8]}}",
                    "[[[14], [22]]]");
}

TEST(sizes_that_do_not_fit_are_refused)
{
    assert_step_fails("expand", "{'inputs': [[2]], 'attributes': [4]}", "axis 0", "4");
    assert_step_fails("expand", "{'inputs': [[2]], 'attributes': [3, 2]}", "1 sizes");
    assert_step_fails("expand", "{'inputs': [[1]], 'attributes': [-1]}", "-1");
    assert_step_fails("expand", "{'inputs': [[1, 1, 1]], 'attributes': [2e9, 2e9, 2e9]}", "limit");
}
