/* batch-apply. */
#include "support/model.h"

/* Axis 1 is time before a fold, and the features after it. */
#define JOIN "{'type': 'batch-apply', 'sub_component': {'type': 'concat', 'axis': 1}}"

TEST(the_component_sees_folded_data)
{
    assert_runs(JOIN, "{'a': [[[1], [2]]], 'b': [[[3], [4]]]}", "[[[1, 3], [2, 4]]]");
}

TEST(data_without_time_is_refused)
{
    assert_refused(JOIN, "[[1, 2]]", "batch-apply", "a batch and a time axis");
}
