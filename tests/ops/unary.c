/* negate, abs, affine, clip and activation. */
#include "step.h"

/* Each element goes through alone too, since a lone one has code of its own. */
static void check_map(const char *op, const char *attributes, const char *const *expected)
{
    static const char *const x[] = {"-2", "0.5", "3", "'NaN'", "'-Infinity'"};
    for (size_t i = 0; i < CGR_COUNT(x); i++) {
        const char *form = "{'inputs': [{'data': [%s]}], 'attributes': [%s]}";
        const char *pair = cgr_format(arena, &error, "%s, %s", x[i], x[i]);
        assert_step(op, cgr_format(arena, &error, form, x[i], attributes),
                    cgr_format(arena, &error, "[%s]", expected[i]));
        assert_step(op, cgr_format(arena, &error, form, pair, attributes),
                    cgr_format(arena, &error, "[%s, %s]", expected[i], expected[i]));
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
}

TEST(bad_attributes_are_refused)
{
    assert_step_fails("clip", "{'inputs': [[2]], 'attributes': [1, 0]}", "lower bound");
    assert_step_fails("activation", "{'inputs': [[2]], 'attributes': [11]}", "kind", "11");
    assert_step_fails("activation", "{'inputs': [[2]], 'attributes': [1.5]}", "whole number");
    assert_step_fails("activation", "{'inputs': [[2]], 'attributes': [2, 1e60]}", "alpha");
}
