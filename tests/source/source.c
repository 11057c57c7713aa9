#include "sources.h"

#include <sys/stat.h>

#define RANGES "{'type': 'ranges', 'files': 'a', "

TEST(a_batch_outlives_later_batches_its_source_and_the_registry)
{
    scratch_file("a", "0 3\n");
    cgr_registry *registry = cgr_registry_new(NULL, &error);
    assert_ok(cgr_registry_add(registry, cgr_registry_plugin(sources_registry(NULL), 0), &error));
    const char *path =
        scratch_file("s.json", quoted(RANGES "'batch_size': 2, 'repeat': true, 'cache': true}"));
    cgr_source *source = cgr_source_load(registry, path, &error);
    cgr_registry_release(registry);

    const cgr_nest *first = next_batch(source);
    ((int64_t *)cgr_tensor_data(first))[0] = 7;
    ck_assert_str_eq(batches(source, 3), "[2] [0,1] [2]");
    cgr_source_release(source);
    ck_assert_str_eq(printed(first, 0), "[7, 1]");
    ck_assert_uint_eq(cgr_tensor_shape(first)->outer, 1);
}

TEST(a_failure_comes_after_the_batches_before_it_and_repeats_until_a_start)
{
    scratch_file("a", "0 5\noops\n");
    cgr_source *source = open_source(RANGES "'batch_size': 2}");
    assert_gives(source, "[0,1] [2,3]!");
    error = (cgr_error){0};
    assert_gives(source, "!");
    assert_says("/a: no range");

    scratch_file("a", "0 3\n");
    assert_ok(cgr_source_start(source, 0, &error));
    assert_gives(source, "[0,1] [2]");
    assert_gives(source, "");
}

TEST(options_are_checked)
{
    scratch_file("a", "");
    assert_fails(open_source(RANGES "'batch_size': 0}"), "source.json#/batch_size", "positive");
    assert_fails(open_source(RANGES "'batch_size': 1, 'shufle': true}"), "mean \"shuffle\"");
    assert_fails(open_source("{'type': 'rangs'}"), "#/type", "mean \"ranges\"");
    assert_fails(open_source("[]"), "an object with a \"type\"");
    assert_gives(open_source("{'type': 'RANGES', 'files': 'a', 'batch_size': 1}"), "");
}

TEST(a_type_without_records_says_so)
{
    const cgr_nest *json = parsed("{'type': 'ranges', 'batch_size': 1}");
    assert_fails(cgr_source_from_records(sources_registry(NULL), json, 0, NULL, &error),
                 "files, not records");
    scratch_file("a", "");
    cgr_source *source = open_source(RANGES "'batch_size': 1}");
    ck_assert_ptr_null(cgr_source_parse(source, arena, (cgr_string){"", 0}, &error));
    assert_says("no records");
}

TEST(a_type_must_read)
{
    static const cgr_source_type mute = CGR_SOURCE("mute", .help = "");
    cgr_plugin plugin = *cgr_registry_plugin(sources_registry(NULL), 0);
    plugin.sources = CGR_SOURCES(&mute);
    plugin.name = "other";
    ck_assert_int_eq(cgr_registry_add(test_registry(), &plugin, &error), CGR_ERROR_PLUGIN);
    assert_says("source mute", "`read`");
}

static cgr_source *open_files(const char *files)
{
    return open_source("{'type': 'ranges', 'batch_size': 9, 'files': %s}", files);
}

TEST(patterns_come_in_their_order_and_matches_by_bytes)
{
    scratch_file("part-b", "2 1\n");
    scratch_file("part-a", "1 1\n");
    scratch_file("part-C", "0 1\n");
    scratch_file("x[1]", "3 1\n");
    assert_gives(open_files("'part-*'"), "[0,1,2]");
    assert_gives(open_files("['x[1]', 'part-[ab]', 'part-a']"), "[3,1,2,1]");
    assert_fails(open_files("['part-*', 'none-*']"), "#/files/1", "none-*");
    assert_fails(open_files("[]"), "files must be");
    assert_fails(open_files("[7]"), "files must be", "7");
    assert_fails(open_files("'.'"), "cannot open");
}

TEST(the_folder_of_the_json_file_is_no_pattern)
{
    ck_assert_int_eq(mkdir(scratch_path("run[1]"), 0700), 0);
    scratch_file("run[1]/part", "4 1\n");
    const char *path =
        scratch_file("run[1]/s.json", quoted("{'type': 'ranges', 'files': 'p*', 'batch_size': 1}"));
    assert_gives(kept(cgr_source_load(sources_registry(NULL), path, &error)), "[4]");
}
