/* layer_norm. */
#include "step.h"

TEST(rows_are_standardised_then_scaled_and_offset)
{
    assert_step("layer_norm",
                "{'inputs': [{'data': [[1, 3], [8, 4]]}, {'data': [2, 3]}, {'data': [0, 1]}]}",
                "[[-2, 4], [2, -2]]");
    assert_step("layer_norm", "{'inputs': [{'data': [[1, 3], [1, 'NaN']]}], 'attributes': [3]}",
                "[[-0.5, 0.5], ['NaN', 'NaN']]");
}

TEST(with_rms_the_mean_stays)
{
    assert_step("layer_norm",
                "{'inputs': [{'data': [[1, 7]]}, {'data': [2, 3]}], 'attributes': [0, 1]}",
                "[[0.4, 4.2]]");
}

TEST(a_row_far_from_zero_loses_nothing)
{
    assert_step("layer_norm",
                "{'inputs': [{'data': [[1000000, 1000000, 1000001], "
                "[1000.1, 1000.1, 1000.1]]}], 'attributes': [1e-9]}",
                "[[-0.7071068, -0.7071068, 1.4142136], [0, 0, 0]]");
}

TEST(what_does_not_fit_is_refused)
{
    assert_step_fails("layer_norm", "{'inputs': [[2, 3], [2]]}", "scale", "[3]", "[2]");
    assert_step_fails("layer_norm", "{'inputs': [[2, 3], null, [3, 3]]}", "offset", "[3,3]");
    assert_step_fails("layer_norm", "{'inputs': [[2]], 'attributes': [-1]}", "epsilon");
    assert_step_fails("layer_norm", "{'inputs': [{'data': [1], 'outer': 1}]}", "outer axes");
}
