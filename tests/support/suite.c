#include "suite.h"

#include <cgraph/text.h>

#include <ftw.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

cgr_arena *arena;
cgr_error error;
char warnings[4 * CGR_MESSAGE_SIZE];

static SRunner *runner;
static char *folder;

static void keep_warning(void *user, const char *message)
{
    (void)user;
    size_t end = strlen(warnings);
    (void)snprintf(warnings + end, sizeof warnings - end, "%s\n", message);
}

static void set_up(void)
{
    warnings[0] = '\0';
    arena = cgr_arena_new(CGR_SIZED(cgr_config, .warn = keep_warning), &error);
    assert_made(arena);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void tear_down(void)
{
    if (folder)
        ck_assert_int_eq(nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS), 0);
    folder = NULL;
    cgr_arena_release(arena);
}

void suite_add(const char *file, const TTest *test, int repeats)
{
    static char names[256][64];
    static size_t count;
    static const char *current;
    static TCase *tests;

    if (!runner)
        runner = srunner_create(NULL);
    if (!current || strcmp(current, file) != 0) {
        const char *base = strrchr(file, '/') + 1;
        char *name = names[count++];
        (void)snprintf(name, sizeof names[0], "%.*s", (int)strcspn(base, "."), base);
        Suite *suite = suite_create(name);
        tests = tcase_create(name);
        tcase_set_timeout(tests, 300);
        tcase_add_checked_fixture(tests, set_up, tear_down);
        suite_add_tcase(suite, tests);
        srunner_add_suite(runner, suite);
        current = file;
    }
    tcase_add_loop_test(tests, test, 0, repeats);
}

bool says(const char *text, const char *const *words)
{
    while (*words && strstr(text, *words))
        words++;
    return !*words;
}

const char *quoted(const char *text)
{
    char *copy = cgr_format(arena, &error, "%s", text);
    assert_made(copy);
    for (char *quote = strchr(copy, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    return copy;
}

const char *scratch_path(const char *name)
{
    if (!folder) {
        const char *parent = getenv("TMPDIR");
        folder = mkdtemp(cgr_format(arena, &error, "%s/cgraph-XXXXXX", parent ? parent : "/tmp"));
        ck_assert_ptr_nonnull(folder);
    }
    return cgr_format(arena, &error, "%s/%s", folder, name);
}

const char *scratch_file(const char *name, const char *content)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    ck_assert_int_ge(fputs(content, file), 0);
    ck_assert_int_eq(fclose(file), 0);
    return path;
}

int main(void)
{
    const char *locale = getenv("TEST_LOCALE");
    if (locale && !setlocale(LC_ALL, locale))
        return EXIT_FAILURE;
    unsetenv("LOCPATH"); /* glibc's newlocale leaks a copy of it */
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
