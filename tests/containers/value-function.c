/* value-function. */
#include "support/model.h"

TEST(both_methods_end_in_one_linear_unit)
{
    cgr_model *model = load_spec("{'type': 'value-function', 'network_spec': ['negate']}");
    assert_made(model);
    const char *keys[] = {"dense/kernel", "dense/bias"};
    const cgr_nest *weights[] = {
        cgr_tensor_new(arena, &CGR_SHAPE(2, 1), (float[]){1, 10}, &error),
        cgr_tensor_new(arena, &CGR_SHAPE(1), (float[]){0.5F}, &error),
    };
    assert_made(run_method(model, NULL, "[[1, 2]]"));
    assert_ok(
        cgr_model_set_parameters(model, cgr_dict_new(arena, 2, keys, weights, &error), &error));
    assert_value(run_method(model, "apply", "[[1, 2]]"), "[[-20.5]]");
    assert_value(run_method(model, "value_output", "[[1, 2]]"), "[[-20.5]]");
}

TEST(the_head_takes_no_state)
{
    assert_made(
        run_spec("{'type': 'value-function', 'network_spec': [{'type': 'lstm', 'units': 2}]}",
                 "[[[1], [2]]]"));
}
