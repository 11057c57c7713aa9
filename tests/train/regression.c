/* mse and huber. */
#include "lesson.h"

#define INPUTS "[[0.5, -1.0], [2.0, 0.25], [-1.5, 1.0]]"
#define TARGETS "[[0.1, 3.0], [-4.0, 0.0], [0.3, -0.2]]"

TEST(mse_is_the_mean_over_all_elements)
{
    assert_loss("'mse'", "[[1.0, 2.0], [3.0, 4.0]]", "[[1.0, 0.0], [0.0, 5.0]]", 3.5);
    assert_loss("'mse'", "[1, 2]", "[4, 2]", 4.5);
}

TEST(huber_goes_on_straight_past_delta)
{
    assert_loss("'huber'", "[0.5, -3.0]", "[0.0, 0.0]", (0.125 + 2.5) / 2);
    assert_loss("{'type': 'huber', 'delta': 2}", "[1.5, 3.0]", "[0.0, 0.0]", (1.125 + 4) / 2);
    assert_refused("{'type': 'huber', 'delta': 0}", NULL, "/delta", "above 0");
}

TEST(shapes_are_never_broadcast)
{
    assert_loss_fails("'mse'", "[[1.0], [2.0]]", "[1.0, 2.0]", "float32[2,1]", "float32[2]");
    assert_loss_fails("'huber'", "{'a': [1.0]}", "[1.0]", "result", "must be a tensor");
}

TEST(what_is_not_finite_stays_so)
{
    assert_runs("'huber'",
                "{'$tuple': [{'$tensor': {'dtype': 'float32', 'shape': [2], "
                "'data': ['NaN', 1]}}, [0, 0]]}",
                "'NaN'");
    assert_runs("'mse'", "{'$tuple': [[1e30, 1], [0, 0]]}", "'Infinity'");
}

PROPERTY(gradients_match_finite_differences, 4)
{
    const char *model = "{'type': 'dense', 'units': 2}";
    check_gradient(model, "'mse'", INPUTS, TARGETS, seed);
    check_gradient(model, "{'type': 'huber', 'delta': 1.5}", INPUTS, TARGETS, seed);
    check_gradient(model,
                   "[{'type': 'select', 'inputs': ['1', '0']}, 'mse', "
                   "{'type': 'multiply', 'factor': 0.3}]",
                   INPUTS, TARGETS, seed);
}
