/* The checks of a window's attributes. */
#include "ops/step.h"

#define POOL(attributes) "{'inputs': [[4, 5, 2]], 'attributes': [" attributes "]}"
#define TRANSPOSE(attributes) \
    "{'inputs': [[3, 3, 1], [2, 2, 1, 1]], 'attributes': [0, 0, " attributes "]}"

TEST(images_need_three_inner_axes)
{
    assert_step_fails("max_pool", "{'inputs': [[4, 4]], 'attributes': [1, 1]}", "images", "[4,4]");
    assert_step_fails("max_pool",
                      "{'inputs': [{'data': [[[1]]], 'outer': 1}], 'attributes': [1, 1]}",
                      "outer axes");
}

TEST(nonsense_is_refused)
{
    assert_step_fails("max_pool", POOL("0, 1"), "window's size", "at least 1");
    assert_step_fails("max_pool", POOL("1, 1, -1"), "stride", "-1");
    assert_step_fails("max_pool", POOL("1, 1, 1, 1.5"), "stride", "whole number");
    assert_step_fails("max_pool", POOL("1, 1, 1, 1, 0, -1"), "padding", "-1");
    assert_step_fails("max_pool", POOL("1, 1, 1, 1, 0, 0, 0, 0, 1e30"), "dilation", "2147483647");
    assert_step_fails("average_pool", POOL("1, 1, 1, 1, 0, 0, 0, 0, 1, 1, 2"), "count_padding");
}

TEST(a_window_must_fit_its_image)
{
    assert_step_fails("max_pool", POOL("5, 1"), "height 5", "is 4");
    assert_step_fails("max_pool", POOL("1, 3, 1, 1, 0, 0, 0, 1, 1, 3"), "width 7", "is 6");
    assert_step_fails("conv_transpose", TRANSPOSE("1, 1, 3, 0, 2"), "padding of 5", "height of 4");
    assert_step_fails("conv_transpose", "{'inputs': [[0, 3, 1], [2, 2, 1, 1]]}", "at least 1");
}

TEST(huge_results_are_refused)
{
    assert_step_fails("max_pool", POOL("1, 1, 1, 1, 2e9, 0, 2e9"), "result's size");
    assert_step_fails("conv_transpose", TRANSPOSE("2e9"), "result's size");
    assert_step_fails("conv_transpose", TRANSPOSE("1e6, 1e6"), "limit");
}
