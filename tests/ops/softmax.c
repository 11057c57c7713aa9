/* softmax. */
#include "step.h"

TEST(rows_become_probabilities)
{
    assert_step("softmax",
                "{'inputs': [{'data': [[1000, 1001], [3, '-Infinity'], [1, 'NaN']], 'outer': 1}]}",
                "[[0.2689414, 0.7310586], [1, 0], ['NaN', 'NaN']]");
}

TEST(it_needs_an_axis_that_is_not_outer)
{
    assert_step_fails("softmax", "{'inputs': [{'data': [1, 2], 'outer': 1}]}", "outer axes");
    assert_step_fails("softmax", "{'inputs': [[]]}", "no axis");
}
