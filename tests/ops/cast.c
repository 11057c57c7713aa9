/* cast. */
#include "step.h"

static const char *use(const char *data, cgr_dtype from, cgr_dtype to)
{
    return cgr_format(arena, &error,
                      "{'inputs': [{'data': %s, 'dtype': '%s'}], 'attributes': [%d]}", data,
                      cgr_dtype_name(from), (int)to);
}

/* Compares text, so that no digit of an int64 is lost. */
static void check_cast(const char *data, cgr_dtype from, cgr_dtype to, const char *expected)
{
    for (int reference = 0; reference < 2; reference++) {
        const cgr_tensor *result = run_step("cast", use(data, from, to), reference);
        assert_made(result);
        ck_assert_int_eq(cgr_tensor_shape(result)->dtype, to);
        ck_assert_str_eq(printed(result, 0),
                         printed(cgr_nest_item(step_inputs(use(expected, to, to)), 0), 0));
    }
}

TEST(every_pair_of_dtypes_converts)
{
    for (cgr_dtype from = 0; from < CGR_STRING; from++) {
        for (cgr_dtype to = 0; to < CGR_STRING; to++) {
            const char *result = from == CGR_BOOL ? "[0, 1, 1]" : "[0, 1, 200]";
            check_cast(from == CGR_BOOL ? "[false, true, true]" : "[0, 1, 200]", from, to,
                       to == CGR_BOOL ? "[false, true, true]" : result);
            check_cast(from == CGR_BOOL ? "true" : "1", from, to, to == CGR_BOOL ? "true" : "1");
        }
    }
}

TEST(floats_truncate_up_to_the_ends_of_the_range)
{
    check_cast("[-0.9, 255.9]", CGR_FLOAT32, CGR_UINT8, "[0, 255]");
    check_cast("[-2147483648.9, 2147483647.9]", CGR_FLOAT64, CGR_INT32,
               "[-2147483648, 2147483647]");
    check_cast("-9223372036854775808.0", CGR_FLOAT64, CGR_INT64, "-9223372036854775808");
    check_cast("[0.1, -0.0, 'Infinity']", CGR_FLOAT32, CGR_BOOL, "[true, false, true]");
    check_cast("['NaN', 1e300]", CGR_FLOAT64, CGR_FLOAT32, "['NaN', 'Infinity']");
}

TEST(int64_never_passes_through_a_double)
{
    check_cast("9007199254740993", CGR_INT64, CGR_INT64, "9007199254740993");

    /* 2⁶⁰ + 2³⁶ + 1, which as a double would lie halfway between two floats and round down. */
    check_cast("[1152921573326323713, 0]", CGR_INT64, CGR_FLOAT32, "[1152921642045800448, 0]");
}

TEST(what_does_not_fit_fails_the_run)
{
    assert_step_fails("cast", use("[1, 'NaN']", CGR_FLOAT32, CGR_INT32), "element 1", "NaN");
    assert_step_fails("cast", use("'NaN'", CGR_FLOAT32, CGR_BOOL), "NaN", "bool");
    assert_step_fails("cast", use("'Infinity'", CGR_FLOAT32, CGR_INT64), "inf", "int64");
    assert_step_fails("cast", use("256", CGR_FLOAT32, CGR_UINT8), "256", "0 to 255");
    assert_step_fails("cast", use("9223372036854775808.0", CGR_FLOAT64, CGR_INT64), "int64");
    assert_step_fails("cast", use("[0, -1]", CGR_INT16, CGR_UINT8), "element 1 is -1");
    assert_step_fails("cast", use("2147483648", CGR_INT64, CGR_INT32), "2147483648", "int32");
}

TEST(strings_and_unknown_dtypes_are_refused)
{
    assert_step_fails("cast", use("['1']", CGR_STRING, CGR_INT32), "string", "int32");
    assert_step_fails("cast", use("[1]", CGR_INT32, CGR_STRING), "string", "int32");
    assert_step_fails("cast", "{'inputs': [[1]], 'attributes': [-1]}", "dtype", "-1");
}
