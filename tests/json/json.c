/* Parsing, decoding and writing JSON. */
#include "value/values.h"

#include <cgraph/convert.h>
#include <cgraph/path.h>

#include <fenv.h>
#include <locale.h>
#include <pthread.h>

TEST(a_syntax_error_names_the_file_and_line)
{
    assert_refused(parsed("[1,\n2,\n]"), CGR_ERROR_FORMAT, "test.json:3:");
    assert_refused(parsed("{'a': 1, 'a': 2}"), CGR_ERROR_FORMAT, "duplicate", "\"a\"");
    assert_refused(parsed(""), CGR_ERROR_FORMAT, "test.json:1:");
    assert_refused(cgr_json_parse(arena, "[\n1\0]", 5, "z", &error), CGR_ERROR_FORMAT, "z:2");
    assert_spells(parsed("\xef\xbb\xbf[1]"), "[1]");
}

TEST(large_numbers_raise_no_overflow_that_a_host_could_trap)
{
    feclearexcept(FE_ALL_EXCEPT);
    assert_refused(parsed("1e999"), CGR_ERROR_FORMAT, "too big");
    assert_refused(cgr_tensor_convert(arena, parsed("[1e300]"), CGR_FLOAT32, &error),
                   CGR_ERROR_VALUE, "out of range");
    assert_spells(parsed("1.7976931348623157e308"), "1.7976931348623157e308");
    ck_assert(!fetestexcept(FE_OVERFLOW));
}

TEST(the_syntax_is_strict)
{
    static const char *const bad[] = {"01",
                                      "-",
                                      "+1",
                                      ".5",
                                      "1.",
                                      "1.e3",
                                      "1e",
                                      "1e+",
                                      "0x10",
                                      "1.5.2",
                                      "NaN",
                                      "True",
                                      "nul",
                                      "[1 2]",
                                      "[1,]",
                                      "[,1]",
                                      "[1}",
                                      "[",
                                      "{1:2}",
                                      "{'a'}",
                                      "{'a':}",
                                      "{'a':1,}",
                                      "1 2",
                                      "[]]",
                                      "'open",
                                      "'\\",
                                      "'\t'",
                                      "'\\x'",
                                      "'\\ud800'",
                                      "'\xff'",
                                      "1e999",
                                      "\f1",
                                      "{'\\u0000':1}",
                                      "9223372036854775808"};
    for (size_t i = 0; i < CGR_COUNT(bad); i++)
        assert_refused(parsed(bad[i]), CGR_ERROR_FORMAT, "test.json:1:");
    assert_spells(parsed(" [-0,-0.0,1E+2,2e-1,1e-999,true,false,null,'\\u00e9\\/',{},[ ]]\r\n"),
                  "[0, -0.0, 100.0, 0.2, 0.0, true, false, null, 'é/', {}, []]");
    assert_refused(parsed("['é', oops]"), CGR_ERROR_FORMAT, "test.json:1:7: ", "'oops'");
    assert_refused(parsed("{'a': 1,\n'a': 2,\n'b': 3}"), CGR_ERROR_FORMAT, "test.json:2:1: ");
}

TEST(another_encoding_is_named)
{
    assert_refused(cgr_json_parse(arena, "\xff\xfe[\0]\0", 6, "z", &error), CGR_ERROR_FORMAT, "z:1",
                   "UTF-16");
}

static const cgr_nest *list_of_ones(size_t count)
{
    char *text = cgr_alloc(arena, count + 1, 2, &error);
    for (size_t i = 0; i < 2 * count; i++)
        text[i] = i % 2 ? '1' : ',';
    text[0] = '[';
    text[2 * count] = ']';
    return cgr_json_parse(arena, text, (2 * count) + 1, "ones", &error);
}

TEST(a_number_counts_40_bytes_against_max_memory)
{
    use_config(CGR_SIZED(cgr_config, .max_memory = 4100000));
    ck_assert_uint_eq(cgr_nest_size(list_of_ones(100000)), 100000);
    assert_refused(list_of_ones(200000), CGR_ERROR_LIMIT, "ones:1:", "4100000", "max_memory");
    assert_refused(list_of_ones(600000), CGR_ERROR_LIMIT, "ones: ", "max_memory");
    use_config(CGR_SIZED(cgr_config, .max_memory = 100));
    assert_made(list_of_ones(1000));
}

/* Returns NULL after a wrong number. */
static void *parse_in(void *locale)
{
    uselocale(locale);
    cgr_error failure;
    bool right = true;
    for (size_t i = 0; right && i < 20000; i++) {
        cgr_arena *own = cgr_arena_new(NULL, &failure);
        right = cgr_nest_number(cgr_json_parse(own, "1.5", 3, NULL, &failure)) == 1.5;
        cgr_arena_release(own);
    }
    uselocale(LC_GLOBAL_LOCALE);
    return right ? locale : NULL;
}

/* The locales differ when tests/embed/locale.sh runs this. */
TEST(threads_in_two_locales_parse_at_once)
{
    locale_t locales[] = {duplocale(LC_GLOBAL_LOCALE), newlocale(LC_ALL_MASK, "C", (locale_t)0)};
    pthread_t threads[CGR_COUNT(locales)];
    for (size_t i = 0; i < CGR_COUNT(locales); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, parse_in, locales[i]), 0);
    for (size_t i = 0; i < CGR_COUNT(locales); i++) {
        void *result = NULL;
        pthread_join(threads[i], &result);
        ck_assert_ptr_nonnull(result);
        freelocale(locales[i]);
    }
}

TEST(deep_json_is_past_a_limit)
{
    char brackets[10000];
    for (size_t depth = 500; depth <= 5000; depth *= 10) {
        memset(brackets, '[', depth);
        memset(brackets + depth, ']', depth);
        assert_refused(cgr_json_parse(arena, brackets, 2 * depth, "deep", &error), CGR_ERROR_LIMIT,
                       "deep", "64");
    }
}

static const char *blamed(const cgr_nest *node)
{
    (void)CGR_FAIL_AT(&error, node, "no");
    return error.message;
}

TEST(a_node_knows_where_it_was_written_even_as_a_copy)
{
    const cgr_nest *root = parsed("{'z': 0, 'a/b': [0, {'c': null}]}");
    ck_assert_str_eq(blamed(root), "test.json: no");
    cgr_arena *other = cgr_arena_new(NULL, &error);
    const cgr_nest *copy = cgr_nest_copy(other, cgr_nest_get(root, "a/b"), &error);
    use_config(NULL);
    ck_assert_str_eq(blamed(cgr_nest_at(copy, "1/c", &error)), "test.json#/a~1b/1/c: no");
    ck_assert_str_eq(cgr_json_file(copy), "test.json");
    ck_assert_str_eq(blamed(cgr_none()), "no");
    cgr_arena_release(other);
}

TEST(an_unknown_key_is_refused_with_the_nearest)
{
    ck_assert(cgr_json_check_keys(parsed("{'unitz': 1}"), CGR_NAMES("type", "units"), &error));
    assert_says("test.json#/unitz", "\"units\"");
}

TEST(decoding_shares_what_it_does_not_change)
{
    const cgr_nest *json = parsed("{'a': [1, 2], 'b': {'$tuple': []}}");
    const cgr_nest *value = cgr_json_decode(arena, json, &error);
    ck_assert_ptr_eq(cgr_nest_get(value, "a"), cgr_nest_get(json, "a"));
    ck_assert_int_eq(cgr_nest_kind(cgr_nest_get(value, "b")), CGR_KIND_TUPLE);
}

TEST(malformed_forms_name_their_path)
{
    static const char *const forms[] = {
        "{'$tuple': 1}",
        "{'$tuple': [], 'a': 1}",
        "{'$tupel': []}",
        "{'$hex': 'abc'}",
        "{'$hex': 'zz'}",
        "{'$composite': {'type': 1, 'parts': []}}",
        "{'$tensor': {'dtype': 'int32', 'shape': [2], 'data': [1]}}",
        "{'$tensor': {'dtype': 'int32', 'shape': [1, 1], 'data': [[1]]}}",
        "{'$tensor': {'dtype': 'int32', 'shape': [-1], 'data': [1]}}",
        "{'$tensor': {'dtype': 'int32', 'shape': [], 'data': [2.0]}}",
        "{'$tensor': {'dtype': 'float32', 'shape': [], 'data': [true]}}",
        "{'$tensor': {'dtype': 'int7', 'shape': [], 'data': [1]}}",
    };
    for (size_t i = 0; i < CGR_COUNT(forms); i++)
        assert_refused(decoded(cgr_format(arena, &error, "{'k': {'$tuple': [%s]}}", forms[i])),
                       CGR_ERROR_VALUE, "at k/0: ");
}

TEST(floats_are_as_short_as_they_can_be)
{
    const char *singles = "[0.1, 1.0, -0.0, 16777216.0, 0.33333334, 1e-45, 3.4028235e38, 0.0001, "
                          "1.5e-5, 1e16, 'NaN', '-Infinity']";
    assert_spells(cgr_tensor_convert(arena, parsed(singles), CGR_FLOAT32, &error), singles);
    const char *doubles = "[0.1, 0.30000000000000004, 5e-324, 1.7976931348623157e308, 1e23, "
                          "1000.0, -9223372036854775808]";
    assert_spells(parsed(doubles), doubles);
}

TEST(only_utf8_is_written_as_a_string)
{
    const char *text = "['\\u0000\\n\\\\\xf0\x9f\x99\x82', {'$hex': 'c080'}, {'$hex': 'eda080'}]";
    assert_spells(decoded(text), text);
    ck_assert_ptr_null(cgr_nest_text(cgr_nest_item(decoded(text), 0)));
}

TEST(indenting_keeps_plain_lists_on_a_line)
{
    ck_assert_str_eq(spelled(parsed("{'a': [[1, 2]], 'b': {}}"), CGR_JSON_INDENT),
                     quoted("{\n  'a': [\n    [1, 2]\n  ],\n  'b': {}\n}"));
}

PROPERTY(typed_json_reads_back_exactly, 40)
{
    const cgr_nest *nest = random_nest(seed, 5);
    const char *text = spelled(nest, CGR_JSON_TYPED | (seed % 2 ? CGR_JSON_INDENT : 0));
    const cgr_nest *json = cgr_json_parse(arena, text, strlen(text), "written", &error);
    assert_identical(cgr_json_decode(arena, json, &error), nest);
}

TEST(a_warning_names_its_place_on_one_line)
{
    const char text[] = "{\"a\": [1, 2]}";
    const cgr_nest *json = cgr_json_parse(arena, text, strlen(text), "w.json", &error);
    cgr_warn_at(arena, cgr_nest_item(cgr_nest_get(json, "a"), 1), "%s", "two\nlines");
    cgr_warn_at(arena, NULL, "nowhere");
    ck_assert_str_eq(warnings, "w.json#/a/1: two\\nlines\nnowhere\n");
}
