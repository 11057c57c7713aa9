/* Streams of JSON documents. */
#include "value/values.h"

#include <cgraph/file.h>

static FILE *file;

static cgr_json_stream *stream_of(const char *text)
{
    file = cgr_file_open(arena, scratch_file("in.json", quoted(text)), &error);
    assert_made(file);
    return cgr_json_stream_new(arena, file, "in.json", &error);
}

/* Each document, or "!" and the line on which a bad one began. */
static void assert_cut_into(const char *text, const char *expected)
{
    cgr_json_stream *stream = stream_of(text);
    cgr_text seen = {.arena = arena, .error = &error};
    for (;;) {
        const cgr_nest *json = NULL;
        if (cgr_json_stream_next(stream, arena, &json, &error))
            cgr_text_format(&seen, "!%zu;", cgr_json_stream_line(stream));
        else if (json)
            cgr_text_format(&seen, "%s;", spelled(json, 0));
        else
            break;
    }
    ck_assert_str_eq(cgr_text_finish(&seen), quoted(expected));
}

TEST(documents_need_no_separator)
{
    assert_cut_into("\xef\xbb\xbf[1,\n2\n]{'a':\n']\\''}'s' 1.5[]null",
                    "[1, 2];{'a': ']\\''};'s';1.5;[];null;");
    assert_cut_into(" \n", "");
}

TEST(reading_goes_on_behind_a_bad_document)
{
    assert_cut_into("[oops] [1]\n['open\n[2]\n[[3]\n[4]\nnot json [0]\n]\n[5]\n[6,",
                    "!1;[1];!2;[2];!4;[4];!6;!7;[5];!9;");
}

TEST(an_error_gives_the_line_in_the_stream)
{
    cgr_json_stream *stream = stream_of("1\n\n[1,\noops]");
    const cgr_nest *json = NULL;
    assert_ok(cgr_json_stream_next(stream, arena, &json, &error));
    ck_assert_int_eq(cgr_json_stream_next(stream, arena, &json, &error), CGR_ERROR_FORMAT);
    assert_says("in.json:4:");
}

TEST(nothing_is_read_behind_a_document_or_a_limit)
{
    use_config(CGR_SIZED(cgr_config, .max_record = 8));
    cgr_json_stream *stream = stream_of("[1]'0123456789abcdef' [2]");
    const cgr_nest *json = NULL;
    assert_ok(cgr_json_stream_next(stream, arena, &json, &error));
    ck_assert_int_eq(ftell(file), 3);
    ck_assert_int_eq(cgr_json_stream_next(stream, arena, &json, &error), CGR_ERROR_LIMIT);
    assert_says("in.json:1", "8 bytes");
    ck_assert_int_eq(ftell(file), 3 + 9);
    assert_ok(cgr_json_stream_next(stream, arena, &json, &error));
    assert_spells(json, "[2]");
}

TEST(a_folder_cannot_be_read)
{
    FILE *folder = fopen(scratch_path("."), "r");
    ck_assert_ptr_nonnull(folder);
    const cgr_nest *json = NULL;
    cgr_json_stream *stream = cgr_json_stream_new(arena, folder, "folder", &error);
    ck_assert_int_eq(cgr_json_stream_next(stream, arena, &json, &error), CGR_ERROR_FILE);
    ck_assert_int_eq(fclose(folder), 0);
}

TEST(a_text_past_max_memory_is_not_gathered)
{
    use_config(CGR_SIZED(cgr_config, .max_memory = 1 << 20));
    cgr_json_stream *stream = stream_of(cgr_format(arena, &error, "[%*s] [2]", 1 << 19, ""));
    const cgr_nest *json = NULL;
    ck_assert_int_eq(cgr_json_stream_next(stream, arena, &json, &error), CGR_ERROR_LIMIT);
    assert_says("in.json:1", "max_memory");
    ck_assert_int_eq(ftell(file), (1 << 18) + 1);
    assert_ok(cgr_json_stream_next(stream, arena, &json, &error));
    assert_spells(json, "[2]");
}
