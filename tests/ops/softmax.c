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

TEST(log_probabilities_keep_what_probabilities_lose)
{
    assert_step("log_softmax",
                "{'inputs': [{'data': [[1000, 1001], [0, -500], [3, '-Infinity'], "
                "['-Infinity', '-Infinity']]}]}",
                "[[-1.3132617, -0.3132617], [0, -500], [0, '-Infinity'], ['NaN', 'NaN']]");
}

TEST(a_masked_logit_leaves_the_gradient_finite)
{
    const char *use = "{'inputs': [{'data': [0, 0, '-Infinity']}], 'dy': {'data': [1, 0, 0]}}";
    assert_gradient("softmax", use, "[0.25, -0.25, 0]");
    assert_gradient("log_softmax", use, "[0.5, -0.5, 0]");
}
