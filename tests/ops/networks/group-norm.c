/* group_norm. */
#include "../step.h"

#define TWO_PLACES "{'data': [[1, 3, 8, 8], [3, 1, 4, 4]]}"

TEST(groups_are_standardised_over_places_then_scaled_offset_and_activated)
{
    assert_step("group_norm", "{'inputs': [" TWO_PLACES "], 'attributes': [0, 0, 2]}",
                "[[-1, 1, 1, 1], [1, -1, -1, -1]]");
    assert_step("group_norm",
                "{'inputs': [" TWO_PLACES ", {'data': [1, 2, 3, 4]}, {'data': [0, 0, 0, 5]}], "
                "'attributes': [1, 0, 2]}",
                "[[0, 2, 3, 9], [1, 0, 0, 1]]");
}

TEST(nan_stays_in_its_group_and_its_image)
{
    assert_step("group_norm",
                "{'inputs': [{'data': [[[1, 'NaN'], [3, 0]], [[3, 1], [1, 3]]]}], "
                "'attributes': [0, 0, 2, 3]}",
                "[[[-0.5, 'NaN'], [0.5, 'NaN']], [[0.5, -0.5], [-0.5, 0.5]]]");
}

TEST(a_group_far_from_zero_loses_nothing)
{
    assert_step("group_norm",
                "{'inputs': [{'data': [[1000000, 1000.1], [1000000, 1000.1], [1000001, 1000.1]]}], "
                "'attributes': [0, 0, 2, 1e-9]}",
                "[[-0.7071068, 0], [-0.7071068, 0], [1.4142136, 0]]");
}

TEST(groups_that_do_not_fit_are_refused)
{
    assert_step_fails("group_norm", "{'inputs': [[2, 3]]}", "groups", "at least 1");
    assert_step_fails("group_norm", "{'inputs': [[2, 3]], 'attributes': [0, 0, 2]}", "3 channels",
                      "2 groups");
    assert_step_fails("group_norm", "{'inputs': [[3]], 'attributes': [0, 0, 1]}", "places", "[3]");
    assert_step_fails("group_norm", "{'inputs': [[2, 3], [2]], 'attributes': [0, 0, 1]}", "scale");
    assert_step_fails("group_norm", "{'inputs': [[2, 3], null, [2]], 'attributes': [0, 0, 1]}",
                      "offset");
    assert_step_fails("group_norm", "{'inputs': [[2, 3]], 'attributes': [0, 0, 1, -1]}", "epsilon");
}
