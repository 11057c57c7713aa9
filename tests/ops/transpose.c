/* transpose, and the strided copy under it. */
#include "step.h"

PROPERTY(any_order_moves_each_element_to_its_place, 60)
{
    size_t order[4] = {0, 1, 2, 3}, sizes[4];
    for (size_t i = 0; i < 4; i++) {
        size_t other = cgr_random_bits(seed, i) % (i + 1);
        order[i] = order[other];
        order[other] = i;
        sizes[i] = 1 + cgr_random_bits(seed, 4 + i) % (i == seed % 4 ? 40 : 5);
    }
    const char *use = cgr_format(
        arena, &error, "{'inputs': [[%zu,%zu,%zu,%zu]], 'attributes': [%zu,%zu,%zu,%zu]}", sizes[0],
        sizes[1], sizes[2], sizes[3], order[0], order[1], order[2], order[3]);
    const cgr_tensor *x = cgr_nest_item(step_inputs(use), 0),
                     *y = run_step("transpose", use, false);
    assert_made(y);
    const cgr_shape *shape = cgr_tensor_shape(y);
    for (size_t i = 0; i < cgr_shape_count(shape); i++) {
        size_t at = 0;
        for (size_t axis = 0; axis < 4; axis++)
            at += i / cgr_shape_span(shape, axis + 1, 4) % sizes[order[axis]] *
                  cgr_shape_span(cgr_tensor_shape(x), order[axis] + 1, 4);
        if (cgr_tensor_number(y, i) != cgr_tensor_number(x, at))
            ck_abort_msg("element %zu of %s", i, use);
    }
}

TEST(it_moves_any_dtype_and_a_scalar)
{
    assert_step("transpose",
                "{'inputs': [{'data': [[1, 2], [3, 4]], 'dtype': 'int16'}], 'attributes': [1, 0]}",
                "[[1, 3], [2, 4]]");
    assert_step("transpose", "{'inputs': [{'data': 7}]}", "7");
}

#define MARKED(marks, order) "{'inputs': [{'data': [[[1]]], " marks "}], 'attributes': [" order "]}"

TEST(outer_axes_stay_while_they_lead)
{
    ck_assert_uint_eq(outer_axes("transpose", MARKED("'outer': 1", "0, 2, 1")), 1);
    ck_assert_uint_eq(outer_axes("transpose", MARKED("'outer': 1", "1, 0, 2")), 0);
    ck_assert_uint_eq(outer_axes("transpose", MARKED("'outer': 2", "0, 2, 1")), 1);
    ck_assert_uint_eq(outer_axes("transpose", MARKED("'outer': 2", "1, 0, 2")), TIME_MAJOR);
    ck_assert_uint_eq(outer_axes("transpose", MARKED("'outer': 2, 'time_major': true", "1, 0, 2")),
                      2);
}

TEST(the_order_must_list_each_axis_once)
{
    assert_step_fails("transpose", "{'inputs': [[2, 3]], 'attributes': [0]}", "2 axes", "got 1");
    assert_step_fails("transpose", "{'inputs': [[2, 3]], 'attributes': [1, 1]}", "twice");
    assert_step_fails("transpose", "{'inputs': [[2, 3]], 'attributes': [0, 2]}", "below 2");
}
