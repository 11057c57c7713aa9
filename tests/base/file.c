#include "support/suite.h"

#include <cgraph/file.h>

#include <glob.h>

static cgr_status fill(FILE *file, void *user, cgr_error *failure)
{
    ck_assert_int_ge(fputs("later", file), 0);
    return user ? CGR_FAIL(failure, CGR_ERROR_VALUE, "gave up") : CGR_OK;
}

static const char *content_of(const char *path)
{
    cgr_string content;
    assert_ok(cgr_file_read(arena, path, 100, &content, &error));
    return content.bytes;
}

TEST(a_failed_write_keeps_the_earlier_file_and_no_temporary)
{
    const char *path = scratch_file("model", "earlier");
    ck_assert_int_eq(cgr_file_replace(path, fill, &error, &error), CGR_ERROR_VALUE);
    ck_assert_str_eq(content_of(path), "earlier");
    glob_t found;
    ck_assert_int_eq(glob(scratch_path("model?*"), 0, NULL, &found), GLOB_NOMATCH);

    assert_ok(cgr_file_replace(path, fill, NULL, &error));
    ck_assert_str_eq(content_of(path), "later");
}

TEST(reading_names_the_file_and_the_cause)
{
    cgr_string content;
    ck_assert(cgr_file_read(arena, scratch_file("long", "12345"), 4, &content, &error));
    assert_says("long", "4 bytes");
    ck_assert_int_eq(cgr_file_read(arena, "/dev/zero", 9999, &content, &error), CGR_ERROR_LIMIT);
    ck_assert_ptr_null(cgr_file_open(arena, scratch_path("."), &error));
    assert_says("directory");
}

TEST(names_are_relative_to_their_origin)
{
    ck_assert_str_eq(cgr_file_beside(arena, "nets/main.json", "a.json", &error), "nets/a.json");
    ck_assert_str_eq(cgr_file_beside(arena, "main.json", "a.json", &error), "a.json");
    ck_assert_str_eq(cgr_file_beside(arena, "nets/main.json", "/a.json", &error), "/a.json");
}

static const char *blamed_on(const char *start, size_t size)
{
    cgr_error_set(&error, CGR_ERROR_FORMAT, "bad");
    ck_assert_int_eq(cgr_file_blame_format((cgr_string){start, size}, &error), CGR_ERROR_FORMAT);
    return error.message;
}

#define BLAMED_ON(literal) blamed_on(literal, sizeof(literal) - 1)

TEST(a_foreign_format_is_named_by_its_first_bytes)
{
    ck_assert(strstr(BLAMED_ON("\xff\xfe"), "UTF-16"));
    ck_assert(strstr(BLAMED_ON("\0[\0]\0\n"), "UTF-16"));
    ck_assert(strstr(BLAMED_ON("\xff\xfe\0\0[\0\0\0"), "UTF-32"));
    ck_assert(strstr(BLAMED_ON("\x1f\x8b\x08\0"), "gzip"));
    ck_assert(strstr(BLAMED_ON("\x80\x02\x8a\n"), "PyTorch"));
    ck_assert(strstr(BLAMED_ON("PK\x03\x04"), "zip"));
}

TEST(the_length_that_begins_a_safetensors_file_is_no_foreign_format)
{
    ck_assert_str_eq(BLAMED_ON("\x80\x02\0\0\0\0\0\0"), "bad");
    ck_assert_str_eq(BLAMED_ON("X\0\0\0\0\0\0\0"), "bad");
    ck_assert_str_eq(BLAMED_ON("X\0\x01\0\0\0\0\0"), "bad");
    ck_assert_str_eq(BLAMED_ON(""), "bad");
}
