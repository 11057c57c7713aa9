#include "support/suite.h"

#include <cgraph/file.h>

#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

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
    ck_assert_int_eq(glob(scratch_path("*.part"), 0, NULL, &found), GLOB_NOMATCH);

    assert_ok(cgr_file_replace(path, fill, NULL, &error));
    ck_assert_str_eq(content_of(path), "later");
}

static ino_t last_synced;

/* Stands in for the C library's, so that a test can see what the core syncs. */
__attribute__((visibility("default"))) int fsync(int fd)
{
    struct stat status;
    last_synced = fstat(fd, &status) ? 0 : status.st_ino;
    return (int)syscall(SYS_fsync, fd);
}

static struct stat status_of(const char *path)
{
    struct stat status;
    ck_assert_int_eq(lstat(path, &status), 0);
    return status;
}

TEST(a_write_follows_links_to_a_new_file_and_syncs_its_folder)
{
    ck_assert_int_eq(mkdir(scratch_path("runs"), 0700), 0);
    ck_assert_int_eq(symlink("runs/next", scratch_path("latest")), 0);
    ck_assert_int_eq(symlink("model", scratch_path("runs/next")), 0);
    assert_ok(cgr_file_replace(scratch_path("latest"), fill, NULL, &error));
    ck_assert_str_eq(content_of(scratch_path("runs/model")), "later");
    ck_assert(S_ISLNK(status_of(scratch_path("latest")).st_mode));
    ck_assert(S_ISLNK(status_of(scratch_path("runs/next")).st_mode));
    ck_assert_uint_eq(last_synced, status_of(scratch_path("runs")).st_ino);

    ck_assert_int_eq(symlink("loop", scratch_path("loop")), 0);
    ck_assert_int_eq(cgr_file_replace(scratch_path("loop"), fill, NULL, &error), CGR_ERROR_FILE);
}

/* The owner differs from the writer only where the test may give a file away. */
TEST(a_replaced_file_keeps_its_mode_and_owner)
{
    const char *path = scratch_file("model", "earlier");
    uid_t owner = chown(path, 1234, 5678) == 0 ? 1234 : geteuid();
    gid_t group = status_of(path).st_gid;
    ck_assert_int_eq(chmod(path, 0646), 0);
    assert_ok(cgr_file_replace(path, fill, NULL, &error));
    ck_assert_uint_eq(status_of(path).st_mode & 0777, 0646);
    ck_assert_uint_eq(status_of(path).st_uid, owner);
    ck_assert_uint_eq(status_of(path).st_gid, group);
}

TEST(the_longest_name_can_be_written)
{
    const char *path = scratch_path(cgr_format(arena, &error, "%0255d", 0));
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
