/* What every test file starts from. Each file is one Check suite, and each test a process. */
#ifndef TESTS_SUPPORT_SUITE_H
#define TESTS_SUPPORT_SUITE_H

#include <cgraph/arena.h>

#include <check.h>
#include <string.h>

/* Fresh for each test. */
extern cgr_arena *arena;
extern cgr_error error;
extern char warnings[4 * CGR_MESSAGE_SIZE]; /* a line for each, under the config of `arena` */

void suite_add(const char *file, const TTest *test, int repeats);

/* A test that runs `repeats` times, with `seed` counting from 0. */
#define PROPERTY(name, repeats)                               \
    static void name##_body(uint64_t seed);                   \
    START_TEST(name)                                          \
    {                                                         \
        name##_body((uint64_t)_i);                            \
    }                                                         \
    __attribute__((constructor)) static void name##_add(void) \
    {                                                         \
        suite_add(__FILE__, name, repeats);                   \
    }                                                         \
    static void name##_body(__attribute__((unused)) uint64_t seed)

#define TEST(name) PROPERTY(name, 1)

/* These show the message in `error` when they fail. */
#define assert_ok(status) ck_assert_msg((status) == CGR_OK, "%s", error.message)
#define assert_made(pointer) ck_assert_msg((pointer) != NULL, "%s", error.message)

/* The message in `error` holds each of these. */
#define assert_says(...)                                                                         \
    ck_assert_msg(says(error.message, CGR_NAMES(__VA_ARGS__)), "wanted %s in: %s", #__VA_ARGS__, \
                  error.message)
#define assert_warned(...)                                                                  \
    ck_assert_msg(says(warnings, CGR_NAMES(__VA_ARGS__)), "wanted %s in: %s", #__VA_ARGS__, \
                  warnings)
bool says(const char *text, const char *const *words);

/* The text with " for each ', so that JSON reads well in C. */
const char *quoted(const char *text);

/* A path in a folder that is removed after the test; with content, a file there. */
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, const char *content);

#endif
