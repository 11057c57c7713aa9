/* Shapes, and the limits on tensors. */
#include "values.h"

static cgr_shape with_outer(cgr_shape shape, size_t outer)
{
    shape.outer = outer;
    return shape;
}

static const char *joined(cgr_shape a, cgr_shape b)
{
    cgr_shape result;
    if (cgr_shape_broadcast(&a, &b, &result, &error))
        return "refused";
    return cgr_format(arena, &error, "%s %zu", cgr_shape_label(&result).text, result.outer);
}

TEST(broadcasting_lines_outer_axes_up_first)
{
    cgr_shape batch = with_outer(CGR_SHAPE(4), 1);
    ck_assert_str_eq(joined(batch, with_outer(CGR_SHAPE(4, 1), 1)), "float32[4,1] 1");
    ck_assert_str_eq(joined(CGR_SHAPE(3), batch), "float32[4,3] 1");
    ck_assert_str_eq(joined(batch, with_outer(CGR_SHAPE(4, 5, 2), 2)), "float32[4,5,2] 2");
    ck_assert_str_eq(joined(CGR_SHAPE(2, 1), CGR_SHAPE(0)), "float32[2,0] 0");
    ck_assert_str_eq(joined(batch, with_outer(CGR_SHAPE(3), 1)), "refused");
    assert_says("float32[4]", "float32[3]");
}

TEST(a_batch_finds_the_batch_of_a_time_major_shape)
{
    cgr_shape steps = with_outer(CGR_SHAPE(5, 4, 2), 2);
    steps.time_major = true;
    cgr_shape batch = with_outer(CGR_SHAPE(4, 2), 1);
    cgr_shape aligned = cgr_shape_align(&batch, &steps);
    ck_assert(cgr_shape_equal(&aligned, &CGR_SHAPE(1, 4, 2)));
    ck_assert_str_eq(joined(steps, with_outer(CGR_SHAPE(5, 4), 2)), "refused");
}

TEST(axes_come_and_go)
{
    cgr_shape shape = with_outer(CGR_SHAPE(4, 2), 1);
    assert_ok(cgr_shape_insert(&shape, 1, 7, &error));
    ck_assert_uint_eq(shape.outer, 1);
    assert_ok(cgr_shape_insert(&shape, 0, 9, &error));
    ck_assert_uint_eq(shape.outer, 2);
    cgr_shape_remove(&shape, 1);
    ck_assert_uint_eq(shape.outer, 1);
    ck_assert(cgr_shape_equal(&shape, &CGR_SHAPE(9, 7, 2)));
    shape.rank = CGR_MAX_RANK;
    ck_assert_int_eq(cgr_shape_insert(&shape, 2, 1, &error), CGR_ERROR_LIMIT);
}

TEST(a_tensor_past_a_limit_is_refused)
{
    size_t huge = SIZE_MAX / 4;
    assert_refused(cgr_tensor_wrap(arena, &CGR_SHAPE(0, huge, huge), NULL, &error), CGR_ERROR_LIMIT,
                   "4294967296");
    assert_refused(cgr_tensor_new(arena, &CGR_SHAPE(1, 1, 1, 1, 1, 1, 1, 1, 1), NULL, &error),
                   CGR_ERROR_LIMIT, "rank", "8");
}
