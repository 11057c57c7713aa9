/* add, subtract, multiply and divide, and the walk that broadcasts their operands. */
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
