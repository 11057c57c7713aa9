/* parameter. */
#include "fixture.h"

#define PAIR "{'type': 'parameter', 'shape': [2], 'initializer_spec': [1, 2]}"

TEST(it_repeats_over_the_outer_axes_of_any_nest)
{
    assert_runs(PAIR, "{'a': [7, 8, 9], 'b': [[1], [2], [3]]}", "[[1, 2], [1, 2], [1, 2]]");
    assert_runs(PAIR, "[[7, 8, 9]]", "[[1, 2]]");
    assert_runs(SHAPED("[]", PAIR), "[[7, 8]]", "[[[1, 2], [1, 2]]]");
    assert_runs(PAIR, "null", "[1, 2]");
}

TEST(it_starts_as_zeros_and_may_be_a_scalar)
{
    assert_runs("{'type': 'parameter', 'shape': []}", "[[5], [5]]", "[0, 0]");
}

TEST(listed_values_must_have_the_shape)
{
    assert_refused("{'type': 'parameter', 'shape': [3], 'initializer_spec': [1, 2]}", NULL,
                   "initializer_spec", "float32[2]");
}

TEST(it_is_trained_unless_frozen)
{
    const cgr_tensor *input = random_tensor(0, CGR_SHAPE(3, 1), 1);
    assert_trains(PAIR, input);
    cgr_model *model = load_spec(
        "[{'type': 'parameter', 'shape': [1], 'initializer_spec': 2, 'trainable': false}, "
        "{'type': 'dense', 'units': 1}]");
    train_once(model, input);
    assert_value(cgr_nest_get(cgr_model_parameters(model, arena, &error), "parameter/value"),
                 "[2]");
}
