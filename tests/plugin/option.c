#include "support/model.h"

#include <cgraph/option.h>

static const cgr_option *const *const declared = CGR_OPTIONS(
    CGR_OPTION("units", CGR_OPTION_SIZE, CGR_REQUIRED, ""),
    CGR_OPTION("strides", CGR_OPTION_PAIR, "1", ""),
    CGR_OPTION("beta_1", CGR_OPTION_NUMBER, "0.9", "", .alias = "beta1"),
    CGR_OPTION("scale", CGR_OPTION_NUMBERS, "null", ""),
    CGR_OPTION("padding", CGR_OPTION_TEXT, "\"valid\"", "", .choices = CGR_NAMES("valid", "same")));

static const cgr_nest *options_of(const char *json)
{
    return cgr_options_read(arena, declared, CGR_NAMES("comment"), parsed(json), &error);
}

TEST(absent_and_null_options_get_their_defaults)
{
    const cgr_nest *options = options_of("{'units': 3, 'padding': null, 'comment': 1}");
    ck_assert_uint_eq(cgr_get_size(options, "units"), 3);
    ck_assert_uint_eq(cgr_get_pair(options, "strides", 1), 1);
    ck_assert_str_eq(cgr_get_text(options, "padding"), "valid");
    ck_assert(!cgr_has(options, "scale"));
}

TEST(an_option_comes_by_name_alias_or_position_but_once)
{
    const cgr_nest *options = options_of("{'_args': [3, [4, 5]], 'beta1': 0.5}");
    ck_assert_uint_eq(cgr_get_pair(options, "strides", 1), 5);
    ck_assert_double_eq(cgr_get_number(options, "beta_1"), 0.5);
    ck_assert_ptr_null(options_of("{'_args': [3], 'units': 3}"));
    assert_says("units", "twice");
}

TEST(mistakes_name_their_place)
{
    static const char *const cases[][2] = {
        {"{}", "units is required"},
        {"{'units': 2.0}", "#/units: units must be a positive integer, not 2.0"},
        {"{'units': 4294967298}", "2147483647"},
        {"{'units': 1, 'strides': [1, 0]}", "#/strides/1"},
        {"{'units': 1, 'scale': [[1], [2, 3]]}", "#/scale"},
        {"{'units': 1, 'beta_1': 1e39}", "#/beta_1"},
        {"{'units': 1, 'padding': 'sane'}", "did you mean \"same\""},
        {"{'units': 1, 'stride': 1}", "did you mean \"strides\""},
    };
    for (size_t i = 0; i < CGR_COUNT(cases); i++) {
        ck_assert_ptr_null(options_of(cases[i][0]));
        assert_says(cases[i][1]);
    }
}
