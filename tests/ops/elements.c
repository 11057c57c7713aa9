/* The op elements, on formulas written by hand. tests/passes holds it to the separate steps. */
#include "step.h"

#define USE(inputs, terms) "{'inputs': [" inputs "], 'attributes': [" terms "]}"
#define MATRIX "{'data': [[1, 2, 3], [4, 5, 6]]}"

TEST(a_smaller_operand_is_a_number_a_row_or_a_column)
{
    assert_step("elements", USE(MATRIX ", {'data': [12]}", "3, 1, 0, 1, 0"),
                "[[12, 6, 4], [3, 2.4, 2]]");
    assert_step("elements", USE(MATRIX ", {'data': [10, 20, 30]}", "1, 1, 0, 1, 0,  9, 2, 0, 0, 0"),
                "[[-9, -18, -27], [-6, -15, -24]]");
    assert_step("elements", USE(MATRIX ", {'data': [10, 20]}", "1, 0, 1, 3, 0,  10, 2, 0, 0, 0"),
                "[[9, 8, 7], [16, 15, 14]]");
}

TEST(a_result_may_be_read_twice)
{
    assert_step("elements", USE(MATRIX, "11, 0, 0, 1, -3,  2, 1, 1, 1, 0,  1, 2, 1, 1, 0"),
                "[[6, 2, 0], [0, 2, 6]]");
}

TEST(an_empty_tensor_passes_through)
{
    assert_step("elements", USE("[2, 0]", "9, 0, 0, 0, 0"), "[[], []]");
}

TEST(bad_formulas_are_refused)
{
    assert_step_fails("elements", USE("[2]", "9, 0, 0, 0, 0, 9"), "5 attributes", "6");
    assert_step_fails("elements", USE("[2]", "999, 0, 0, 0, 0"), "term 0", "kind", "999");
    assert_step_fails("elements", USE("[2]", "9, 0, 0, 0, 0,  9, 2, 0, 0, 0"), "term 1", "operand");
    assert_step_fails("elements", USE("[2]", "12, 0, 0, 1, 0"), "lower bound");
    assert_step_fails("elements", USE("[2]", "13, 0, 0, 99, 0"), "activation");
    assert_step_fails("elements", USE("[2]", "8, 0, 0, 0, 0"), "cast", "float32");
    assert_step_fails("elements", USE("{'data': [1], 'dtype': 'int32'}", "9, 0, 0, 0, 0"), "int32");
    assert_step_fails("elements", USE("[6], [3]", "9, 1, 0, 0, 0"), "6 elements", "3");
    assert_step_fails("elements", USE("[6], [3]", "0, 1, 1, 1, 0"), "6 elements", "3");
    assert_step_fails("elements", USE("[6], [4]", "0, 0, 1, 1, 0"), "do not fill");
    assert_step_fails("elements", USE("[6], [3]", "0, 0, 1, 3, 0"), "do not fill");
    assert_step_fails("elements", USE("[6], [3]", "0, 0, 1, 0, 0"), "do not fill");
}
