#include "sources.h"

#define PAIR "{'type': 'float-box', 'shape': [2]}"

static cgr_source *lines(const char *space, const char *text)
{
    scratch_file("r.jsonl", quoted(text));
    return open_source("{'type': 'json-lines', 'files': 'r*.jsonl', 'batch_size': 2, 'space': %s}",
                       space);
}

TEST(rows_are_stacked_under_the_space)
{
    assert_gives(lines("{'x': " PAIR ", 't': ['bool', 'text-box']}",
                       "\xef\xbb\xbf{'x': [1, 2], 't': [true, 'a']}\r\n\r\n"
                       "{'t': [false, ''], 'x': [3, 'NaN']}\n{'x': [5, 6], 't': [true, 'c']}"),
                 "{'t':{'$tuple':[[true,false],['a','']]},'x':[[1.0,2.0],[3.0,'NaN']]} "
                 "{'t':{'$tuple':[[true],['c']]},'x':[[5.0,6.0]]}");
    assert_gives(lines("'int'", "1\n2\n3\n"), "[1,2] [3]");
    assert_gives(lines("['int', 'int']", "[1, 2]\n"), "{'$tuple':[[1],[2]]}");
    assert_gives(lines("'int'", "\n"), "");
}

TEST(a_row_has_no_batch_axis_whatever_the_space_says)
{
    assert_gives(lines("{'x': {'type': 'int', 'add_batch_rank': true}}", "{'x': 1}"), "{'x':[1]}");
    assert_gives(lines("{'x': 'int', 'add_batch_rank': true}", "{'x': 1}"), "{'x':[1]}");
    assert_fails(lines(PAIR, "[[1, 2]]\n"), "line 1", "float32[1,2]");
}

TEST(a_time_axis_must_be_the_same_in_all_rows_and_files)
{
    const char *timed = "{'type': 'int', 'add_time_rank': true}";
    assert_gives(lines(timed, "[1, 2]\n[3, 4]\n[5]\n"), "[[1,2],[3,4]]!");
    assert_says("r.jsonl: line 3", "int32[2]", "int32[1]");
    scratch_file("r2.jsonl", "[5]\n");
    assert_fails(lines(timed, "[1, 2]\n"), "r2.jsonl", "int32[1,2]", "int32[1,1]");
}

TEST(a_bad_row_names_its_line_and_path)
{
    assert_gives(lines("{'n': 'int'}", "{'n': 1}\n{'n': 2}\n\n{'n': 1.5}\n"), "{'n':[1,2]}!");
    assert_says("r.jsonl: line 4", "at n", "1.5");
    assert_fails(lines("{'n': 'int'}", "{'n': 1}\n{'n'"), "r.jsonl:2");
    assert_fails(lines("{'n': 'itn'}", ""), "#/space/n");
}

TEST(strings_last_through_many_blocks)
{
    cgr_text text = {.arena = arena, .error = &error};
    for (int i = 0; i < 600; i++)
        cgr_text_format(&text, "'%01000d'\n", i);
    cgr_source *source = lines("'text-box'", cgr_text_finish(&text));
    for (int i = 1; i < 600; i += 2) {
        const cgr_string *strings = cgr_tensor_data(next_batch(source));
        ck_assert_str_eq(strings[1].bytes, cgr_format(arena, &error, "%01000d", i));
    }
    assert_gives(source, "");
}

TEST(a_null_space_is_one_float)
{
    assert_gives(lines("null", "1\n0.5\n"), "[1.0,0.5]");
}
