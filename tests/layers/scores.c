/* softmax, log-softmax, argmax and mask. */
#include "support/model.h"

TEST(softmax_works_row_by_row_on_large_scores)
{
    assert_runs("'softmax'", "[[0, 1.0986123], [1000, 1000]]", "[[0.25, 0.75], [0.5, 0.5]]");
}

TEST(argmax_gives_the_first_of_equals)
{
    assert_runs("'argmax'", "[[1, 3, 3], [2, 0, 1]]",
                "{'$tensor': {'dtype': 'int64', 'shape': [2], 'data': [1, 0]}}");
}

TEST(argmax_does_not_round_integers)
{
    assert_runs("'argmax'",
                "{'$tensor': {'dtype': 'int32', 'shape': [1, 2], 'data': [16777216, 16777217]}}",
                "[1]");
}

TEST(a_bare_batch_is_refused)
{
    assert_refused("[{'type': 'softmax', 'scope': 'odds'}]", "[1, 2]", "odds", "float32[2]");
    assert_refused("[{'type': 'argmax', 'scope': 'best'}]", "[1, 2]", "best", "float32[2]");
}

TEST(log_softmax_keeps_ruled_out_classes_at_minus_infinity)
{
    assert_runs("['mask', 'log-softmax']",
                "{'logits': [[1000, 5, 1000]], 'mask': [[true, false, true]]}",
                "[[-0.6931472, '-Infinity', -0.6931472]]");
}

TEST(a_mask_is_any_numbers_and_is_broadcast)
{
    assert_runs("'mask'", "{'$tuple': [[[1, 2], [3, 4]], [0, 0.5]]}",
                "[['-Infinity', '-Infinity'], [3, 4]]");
    assert_refused("'mask'", "{'$tuple': [[[1, 2]], [[0, 1, 1]]]}", "[1,2]", "[1,3]");
    assert_refused("'mask'",
                   "{'logits': [[1]], 'mask': {'$tensor': {'dtype': 'float32', 'shape': [], "
                   "'data': ['NaN']}}}",
                   "NaN");
}
