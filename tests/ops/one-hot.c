/* one_hot. */
#include "step.h"

TEST(an_id_out_of_range_gives_zeros)
{
    assert_step(
        "one_hot",
        "{'inputs': [{'data': [1, -1, 2, 4294967296], 'dtype': 'int64'}], 'attributes': [2]}",
        "[[0, 1], [0, 0], [0, 0], [0, 0]]");
}

TEST(it_needs_integers_and_a_depth)
{
    assert_step_fails("one_hot", "{'inputs': [[2]], 'attributes': [2]}", "integer", "float32[2]");
    assert_step_fails("one_hot", "{'inputs': [{'data': 1, 'dtype': 'int32'}], 'attributes': [-2]}",
                      "depth");
}
