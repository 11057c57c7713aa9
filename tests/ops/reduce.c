/* reduce. */
#include "step.h"

static const char *use(const char *input, cgr_reduction kind, int first, int end)
{
    return cgr_format(arena, &error,
                      "{'inputs': [%s], 'attributes': [%d, %d, %d], 'dy': {'data': 6}}", input,
                      (int)kind, first, end);
}

#define MATRIX "{'data': [[1, 5], [3, -1]]}"

TEST(each_kind_reduces_any_run_of_axes)
{
    assert_step("reduce", use(MATRIX, CGR_SUM, 0, 1), "[[4, 4]]");
    assert_step("reduce", use(MATRIX, CGR_SUM, 1, 1), "[[1, 5], [3, -1]]");
    assert_step("reduce", use(MATRIX, CGR_MEAN, 0, 2), "[[2]]");
    assert_step("reduce", use(MATRIX, CGR_MAX, 1, 2), "[[5], [3]]");
    assert_step("reduce", use(MATRIX, CGR_MIN, 0, 1), "[[1, -1]]");
    assert_step("reduce", use(MATRIX, CGR_LOG_SUM_EXP, 1, 2), "[[5.01815], [3.01815]]");
}

TEST(nan_stays_and_infinities_are_limits)
{
    const char *x =
        "{'data': [['NaN', 1], [1, 'NaN'], ['Infinity', 1], ['-Infinity', '-Infinity']]}";
    for (cgr_reduction kind = CGR_SUM; kind <= CGR_LOG_SUM_EXP; kind++)
        assert_step("reduce", use(x, kind, 1, 2),
                    kind == CGR_MIN ? "[['NaN'], ['NaN'], [1], ['-Infinity']]"
                                    : "[['NaN'], ['NaN'], ['Infinity'], ['-Infinity']]");
}

TEST(no_elements_give_the_neutral_one)
{
    assert_step("reduce", use("[0, 2]", CGR_SUM, 0, 1), "[[0, 0]]");
    assert_step("reduce", use("[0]", CGR_MEAN, 0, 1), "['NaN']");
    assert_step("reduce", use("[0]", CGR_MAX, 0, 1), "['-Infinity']");
}

TEST(integers_keep_their_dtype)
{
    const char *x = "{'data': [[-9007199254740993, -2], [0, -3]], 'dtype': 'int64'}";
    assert_step("reduce", use(x, CGR_SUM, 0, 1), "[[-9007199254740993, -5]]");
    assert_step("reduce", use(x, CGR_MAX, 1, 2), "[[-2], [0]]");
    assert_step("reduce", use(x, CGR_MIN, 0, 2), "[[-9007199254740993]]");
    assert_step_fails("reduce", use(x, CGR_MEAN, 0, 1), "int64");
    assert_step_fails("reduce", use("{'data': [], 'dtype': 'int32'}", CGR_MAX, 0, 1),
                      "no elements");
}

TEST(ties_share_the_gradient)
{
    assert_gradient("reduce", use("{'data': [2, 1, 2, 2]}", CGR_MAX, 0, 1), "[2, 0, 2, 2]");
    assert_gradient("reduce", use("{'data': [2, 1, 2, 2]}", CGR_MIN, 0, 1), "[0, 6, 0, 0]");
}

TEST(bad_attributes_are_refused)
{
    assert_step_fails("reduce", use("[2]", CGR_SUM, 0, 2), "end", "[2]");
    assert_step_fails("reduce", use("[2]", CGR_SUM, 1, 0), "first");
    assert_step_fails("reduce", use("[2]", CGR_LOG_SUM_EXP + 1, 0, 1), "kind");
}
