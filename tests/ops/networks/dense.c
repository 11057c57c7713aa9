/* dense. */
#include "ops/step.h"

#include <math.h>

#define OPERANDS "{'data': [[1, 2], [3, 4]], 'outer': 1}, {'data': [[5, 6, 1], [7, 8, -1]]}"

TEST(it_multiplies_adds_and_activates)
{
    assert_step("dense", "{'inputs': [" OPERANDS "]}", "[[19, 22, -1], [43, 50, -1]]");
    assert_step("dense",
                "{'inputs': [" OPERANDS ", {'data': [-20, 1, 0]}], 'attributes': [2, 0.5]}",
                "[[-0.5, 23, -0.5], [23, 51, -0.5]]");
}

TEST(the_kernel_may_be_transposed)
{
    assert_step("dense",
                "{'inputs': [{'data': [[1, 2]]}, {'data': [[5, 7], [6, 8], [1, -1]]}], "
                "'attributes': [0, 0, 1]}",
                "[[19, 22, -1]]");
    assert_step_fails("dense", "{'inputs': [[2, 3], [3, 5]], 'attributes': [0, 0, 1]}",
                      "3 columns");
}

TEST(with_no_features_only_the_bias_is_left)
{
    assert_step("dense", "{'inputs': [[2, 0], [0, 2], {'data': [-1, 3]}], 'attributes': [1]}",
                "[[0, 3], [0, 3]]");
    assert_step("dense", "{'inputs': [[2, 3], [3, 0]]}", "[[], []]");
}

TEST(shapes_that_do_not_fit_are_refused)
{
    assert_step_fails("dense", "{'inputs': [[2, 3], [4, 5]]}", "kernel", "[2,3]", "[4,5]");
    assert_step_fails("dense", "{'inputs': [[2, 3], [3, 5], [4]]}", "bias", "[5]", "[4]");
    assert_step_fails("dense", "{'inputs': [{'data': [1], 'outer': 1}, [1, 1]]}", "outer axes");
    assert_step_fails("dense", "{'inputs': [[1], [1, 1]], 'attributes': [40]}", "activation");
}

TEST(the_gradient_goes_back_through_the_activation)
{
    assert_gradient("dense",
                    "{'inputs': [" OPERANDS ", {'data': [-20, 1, 0]}], 'attributes': [1], "
                    "'dy': {'data': [[1, 2, 3], [4, 5, 6]]}}",
                    "{'$tuple': [[[12, 16], [50, 68]], [[12, 17, 0], [16, 24, 0]], [4, 7, 0]]}");
}

TEST(a_slope_that_the_result_hides_comes_from_the_sum)
{
    assert_gradient("dense",
                    "{'inputs': [{'data': [[-2], [1]]}, {'data': [[1]]}], 'attributes': [2, -0.5], "
                    "'dy': {'data': [1, 1]}}",
                    "{'$tuple': [[[-0.5], [1]], [[2]]]}");
}

TEST(a_zero_does_not_hide_a_weight_that_is_nan)
{
    cgr_text use = {.arena = arena, .error = &error};
    cgr_text_format(&use, "{'inputs': [{'data': [0]}, {'$tensor': {'dtype': 'float32', "
                          "'shape': [1, 256], 'data': ['NaN'");
    for (int i = 1; i < 256; i++)
        cgr_text_format(&use, ", 1");
    cgr_text_format(&use, "]}}]}");
    const cgr_tensor *y = run_step("dense", cgr_text_finish(&use), false);
    assert_made(y);
    ck_assert_double_nan(cgr_tensor_number(y, 0));
    ck_assert_double_eq(cgr_tensor_number(y, 1), 0);
}
