/* quantile. */
#include "step.h"

TEST(repeated_boundaries_all_count)
{
    assert_step(
        "quantile",
        "{'inputs': [{'data': ['-Infinity', 0, 1, 1.5, 3, 'NaN']}, {'data': [0, 1, 1, 3]}]}",
        "[0, 0.25, 0.75, 0.75, 1, 'NaN']");
}

PROPERTY(bisection_agrees_with_counting, 20)
{
    size_t size = seed + 1;
    const char *boundaries = "-2";
    for (int i = 1; i < (int)size; i++)
        boundaries = cgr_format(arena, &error, "%s, %de-1", boundaries, i / 2 * 4 - 20);
    const char *use = cgr_format(arena, &error, "{'inputs': [[43], {'data': [%s]}]}", boundaries);
    const cgr_tensor *x = cgr_nest_item(step_inputs(use), 0),
                     *list = cgr_nest_item(step_inputs(use), 1);
    const cgr_tensor *y = run_step("quantile", use, false);
    assert_made(y);
    for (size_t i = 0; i < 43; i++) {
        float passed = 0;
        for (size_t k = 0; k < size; k++)
            passed += cgr_tensor_number(list, k) <= cgr_tensor_number(x, i) ? 1 : 0;
        ck_assert_float_eq((float)cgr_tensor_number(y, i), passed / (float)size);
    }
}

TEST(it_needs_a_list_of_boundaries)
{
    assert_step_fails("quantile", "{'inputs': [[2], [0]]}", "boundaries", "[0]");
    assert_step_fails("quantile", "{'inputs': [[2], [2, 2]]}", "boundaries", "[2,2]");
}
