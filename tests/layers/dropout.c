/* dropout. */
#include "fixture.h"

TEST(it_does_nothing_at_inference)
{
    assert_runs("{'type': 'dropout', 'rate': 0.9}", "[[1, 2, 3]]", "[[1, 2, 3]]");
}

/* A quarter of the ones survive as 4, so the mean square is 4, with a deviation of 0.07. */
TEST(training_drops_and_scales)
{
    cgr_model *model = load_spec("[{'type': 'parameter', 'shape': [100], 'initializer_spec': 1}, "
                                 "{'type': 'dropout', 'rate': 0.75}]");
    ck_assert_float_eq_tol(train_once(model, random_tensor(0, CGR_SHAPE(100), 1)), 4, 0.3);
}

TEST(the_rate_is_a_chance_below_one)
{
    assert_refused("{'type': 'dropout', 'rate': 1}", NULL, "rate", "below 1");
    assert_refused("{'type': 'dropout', 'rate': -0.5}", NULL, "rate", "-0.5");
}
