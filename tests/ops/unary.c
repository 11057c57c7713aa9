/* The ops that map each element alone. */
#include "step.h"

static void check_map(const char *op, const char *attributes, const char *const *expected)
{
    static const char *const x[] = {"-2", "0.5", "3", "'NaN'", "'-Infinity'"};
    for (size_t i = 0; i < CGR_COUNT(x); i++) {
        const char *form = "{'inputs': [{'data': [%s]}], 'attributes': [%s]}";
        assert_step(op, cgr_format(arena, &error, form, x[i], attributes),
                    cgr_format(arena, &error, "[%s]", expected[i]));
    }
}

TEST(each_maps_its_elements_and_keeps_nan)
{
    check_map("negate", "", CGR_NAMES("2", "-0.5", "-3", "'NaN'", "'Infinity'"));
    check_map("abs", "", CGR_NAMES("2", "0.5", "3", "'NaN'", "'Infinity'"));
    check_map("affine", "2, 1", CGR_NAMES("-3", "2", "7", "'NaN'", "'-Infinity'"));
    check_map("clip", "-1, 1", CGR_NAMES("-1", "0.5", "1", "'NaN'", "-1"));
    check_map("activation", "1", CGR_NAMES("0", "0.5", "3", "'NaN'", "0"));
    check_map("activation", "2, 0.25", CGR_NAMES("-0.5", "0.5", "3", "'NaN'", "'-Infinity'"));
    check_map("activation", "10", CGR_NAMES("-0.0455003", "0.3457312", "2.9959503", "'NaN'", "0"));
    check_map("activation", "11", CGR_NAMES("-0.2525015", "0.3752452", "2.986535", "'NaN'", "0"));
    check_map("activation", "12", CGR_NAMES("-0.3333333", "0.2916667", "3", "'NaN'", "0"));
    check_map("activation", "13, 2", CGR_NAMES("0", "0.5", "2", "'NaN'", "0"));
}

TEST(functions_keep_nan_and_reach_their_limits)
{
    check_map("exp", "", CGR_NAMES("0.1353353", "1.6487213", "20.085537", "'NaN'", "0"));
    check_map("log", "", CGR_NAMES("'NaN'", "-0.6931472", "1.0986123", "'NaN'", "'NaN'"));
    check_map("sqrt", "", CGR_NAMES("'NaN'", "0.7071068", "1.7320508", "'NaN'", "'NaN'"));
    check_map("erf", "", CGR_NAMES("-0.9953223", "0.5204999", "0.9999779", "'NaN'", "-1"));
    assert_step("log", "{'inputs': [{'data': [0, 'Infinity']}]}", "['-Infinity', 'Infinity']");
}

TEST(integers_change_sign_and_wrap)
{
    const char *use = "{'inputs': [{'data': [3, -4, -32768], 'dtype': 'int16'}]}";
    assert_step("negate", use, "[-3, 4, -32768]");
    assert_step("abs", use,
                "{'$tensor': {'dtype': 'int16', 'shape': [3], 'data': [3, 4, -32768]}}");
    assert_step_fails("abs", "{'inputs': [{'data': [true], 'dtype': 'bool'}]}", "bool");
}

#define AROUND_ZERO(attributes)                                                                 \
    "{'inputs': [{'data': [-1, 0, 1]}], 'attributes': [" attributes "], 'dy': {'data': [2, 2, " \
    "2]}}"

TEST(gradients_at_kinks_are_those_of_pytorch)
{
    assert_gradient("abs", AROUND_ZERO(""), "[-2, 0, 2]");
    assert_gradient("clip", AROUND_ZERO("0, 1"), "[0, 2, 2]");
    assert_gradient("activation", AROUND_ZERO("1"), "[0, 0, 2]");
    assert_gradient("activation", AROUND_ZERO("2, 0.25"), "[0.5, 0.5, 2]");
    assert_gradient("activation", AROUND_ZERO("2, -0.25"), "[-0.5, -0.5, 2]");
    assert_gradient("activation", AROUND_ZERO("3, 0.5"), "[0.3678794, 1, 2]");
    assert_gradient("activation", AROUND_ZERO("13, 1"), "[0, 0, 0]");
    assert_gradient("activation", AROUND_ZERO("13, 2"), "[0, 0, 2]");
}

TEST(some_slopes_need_the_input)
{
    assert_step_fails("activation_gradient", "{'inputs': [[2], [2]], 'attributes': [7]}", "input");
    assert_step_fails("activation_gradient", "{'inputs': [[2], [3]]}", "[2]", "[3]");
}

TEST(bad_attributes_are_refused)
{
    assert_step_fails("clip", "{'inputs': [[2]], 'attributes': [1, 0]}", "lower bound");
    assert_step_fails("activation", "{'inputs': [[2]], 'attributes': [15]}", "kind", "15");
    assert_step_fails("activation", "{'inputs': [[2]], 'attributes': [1.5]}", "whole number");
    assert_step_fails("activation", "{'inputs': [[2]], 'attributes': [2, 1e60]}", "alpha");
}
