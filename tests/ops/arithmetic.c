/* The arithmetic of two operands, and the walk that broadcasts them. */
#include "step.h"

#define PAIR "{'inputs': [{'data': [6, -1]}, {'data': [2, 0]}]}"

TEST(each_does_its_arithmetic)
{
    assert_step("add", PAIR, "[8, -1]");
    assert_step("subtract", PAIR, "[4, -1]");
    assert_step("multiply", PAIR, "[12, 0]");
    assert_step("divide", PAIR, "[3, '-Infinity']");
    assert_step("divide", "{'inputs': [{'data': 1}, {'data': 4}]}", "0.25");
}

TEST(extremes_and_powers_keep_nan)
{
    const char *use = "{'inputs': [{'data': [2, 'NaN', 1, -3]}, {'data': [3, 0, 'NaN', 2]}]}";
    assert_step("minimum", use, "[2, 'NaN', 'NaN', -3]");
    assert_step("maximum", use, "[3, 'NaN', 'NaN', 2]");
    assert_step("power", use, "[8, 'NaN', 'NaN', 9]");
    assert_step("power", "{'inputs': [{'data': [-3, 0.5]}, {'data': 2}]}", "[9, 0.25]");
}

#define INTEGERS(dtype, a, b) \
    "{'inputs': [{'dtype': '" dtype "', 'data': " a "}, {'dtype': '" dtype "', 'data': " b "}]}"

TEST(integers_wrap_and_truncate)
{
    assert_step("add", INTEGERS("uint8", "[250, 1]", "10"),
                "{'$tensor': {'dtype': 'uint8', 'shape': [2], 'data': [4, 11]}}");
    assert_step("subtract", INTEGERS("int64", "9007199254740995", "2"), "9007199254740993");
    assert_step("multiply", INTEGERS("int64", "4611686018427387904", "[2, 4]"),
                "[-9223372036854775808, 0]");
    assert_step("divide", INTEGERS("int32", "[[7], [-7]]", "[2, -1]"), "[[3, -7], [-3, 7]]");
    assert_step("divide", INTEGERS("int64", "-9223372036854775808", "-1"), "-9223372036854775808");
    assert_step("minimum", INTEGERS("int16", "[1, -5]", "0"), "[0, -5]");
    assert_step("maximum", INTEGERS("int16", "[1, -5]", "0"), "[1, 0]");
    assert_step("power", INTEGERS("int32", "[3, 2, -1, -1, 0]", "[4, -1, -3, -2, 0]"),
                "[81, 0, -1, 1, 1]");
}

TEST(an_integer_divided_by_zero_fails_the_run)
{
    assert_step_fails("divide", INTEGERS("int32", "1", "[1, 0]"), "element 1", "zero");
    assert_step_fails("power", INTEGERS("int32", "0", "-1"), "zero");
}

TEST(other_dtypes_are_refused)
{
    assert_step_fails("add", "{'inputs': [[1], {'data': 1, 'dtype': 'int32'}]}", "float32[1]",
                      "int32");
    assert_step_fails("add", INTEGERS("bool", "true", "true"), "bool");
}

TEST(a_gradient_sums_over_the_repeats_of_its_operand)
{
    assert_gradient(
        "subtract",
        "{'inputs': [[2, 1, 2], [3, 1]], 'dy': {'data': [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]}}",
        "{'$tuple': [[[[9, 12]], [[27, 30]]], [[-18], [-26], [-34]]]}");
    assert_gradient("multiply",
                    "{'inputs': [{'data': [2, 3], 'outer': 1}, "
                    "{'data': [[1, 2], [3, 4]], 'outer': 1}], 'dy': {'data': [1, 1, 1, 1]}}",
                    "{'$tuple': [[3, 7], [[2, 2], [3, 3]]]}");
    assert_gradient(
        "add", "{'inputs': [[0, 2], [2]], 'dy': [0]}",
        "{'$tuple': [{'$tensor': {'dtype': 'float32', 'shape': [0, 2], 'data': []}}, [0, 0]]}");
}

TEST(a_tie_splits_the_gradient)
{
    const char *use = "{'inputs': [{'data': [1, 2, 3]}, {'data': 2}], 'dy': {'data': [2, 4, 8]}}";
    assert_gradient("minimum", use, "{'$tuple': [[2, 2, 0], 10]}");
    assert_gradient("maximum", use, "{'$tuple': [[0, 2, 8], 4]}");
}

TEST(a_power_of_zero_has_finite_gradients)
{
    assert_gradient(
        "power",
        "{'inputs': [{'data': [0, 0, 2]}, {'data': [0, 2, 3]}], 'dy': {'data': [1, 1, 1]}}",
        "{'$tuple': [[0, 0, 12], [0, 0, 5.5451774]]}");
}

TEST(outer_axes_line_up_first)
{
    assert_step("add",
                "{'inputs': [{'data': [1, 2], 'outer': 1}, "
                "{'data': [[10, 20], [30, 40]], 'outer': 1}]}",
                "[[11, 21], [32, 42]]");
}

TEST(shapes_that_do_not_join_are_refused)
{
    assert_step_fails("add", "{'inputs': [[2, 3], [2]]}", "[2,3]", "[2]");
}

/* The element of a tensor that lands at this index of a result of the same rank. */
static double broadcast_element(const cgr_tensor *tensor, const cgr_shape *result, size_t index)
{
    const cgr_shape *shape = cgr_tensor_shape(tensor);
    size_t at = 0;
    for (size_t axis = 0; axis < shape->rank; axis++) {
        size_t place = index / cgr_shape_span(result, axis + 1, result->rank) % result->dims[axis];
        at = at * shape->dims[axis] + place % shape->dims[axis];
    }
    return cgr_tensor_number(tensor, at);
}

PROPERTY(any_broadcast_pairs_the_right_elements, 40)
{
    size_t a[4], b[4];
    for (size_t axis = 0; axis < 4; axis++) {
        uint64_t bits = cgr_random_bits(seed, axis);
        size_t size = 1 + bits / 4 % (axis == 3 ? 20 : 4);
        a[axis] = bits % 4 == 0 ? 1 : size;
        b[axis] = bits % 4 == 1 ? 1 : size;
    }
    const char *use =
        cgr_format(arena, &error, "{'inputs': [[%zu,%zu,%zu,%zu], [%zu,%zu,%zu,%zu]]}", a[0], a[1],
                   a[2], a[3], b[0], b[1], b[2], b[3]);
    const cgr_nest *inputs = step_inputs(use);
    const cgr_tensor *result = run_step("subtract", use, false);
    assert_made(result);
    const cgr_shape *shape = cgr_tensor_shape(result);
    for (size_t i = 0; i < cgr_shape_count(shape); i++) {
        float left = (float)broadcast_element(cgr_nest_item(inputs, 0), shape, i);
        float right = (float)broadcast_element(cgr_nest_item(inputs, 1), shape, i);
        ck_assert_float_eq((float)cgr_tensor_number(result, i), left - right);
    }
}
