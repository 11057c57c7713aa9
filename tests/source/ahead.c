#include "sources.h"

#define RANGES "{'type': 'ranges', 'files': 'a', 'batch_size': 3"

PROPERTY(the_batches_are_the_same_whatever_the_depth_and_its_changes, 8)
{
    scratch_file("a", "0 10\n10 7\n17 20\n");
    const char *json = RANGES ", 'shuffle': true, 'repeat': true}";
    cgr_source *plain = open_source("%s", json);
    cgr_source *ahead = open_source("%s", json);
    for (uint64_t round = 0; round < 30; round++) {
        uint64_t key = cgr_random_bits(seed, round);
        if (cgr_random_bits(key, 0) % 5 == 0) {
            assert_ok(cgr_source_start(plain, round, &error));
            assert_ok(cgr_source_start(ahead, round, &error));
        } else {
            assert_ok(cgr_source_read_ahead(ahead, cgr_random_bits(key, 1) % 9, &error));
        }
        size_t count = cgr_random_bits(key, 2) % 12;
        ck_assert_str_eq(batches(ahead, count), batches(plain, count));
    }
}

TEST(the_end_and_a_failure_come_in_their_turn)
{
    scratch_file("a", "0 7\n");
    cgr_source *source = open_source(RANGES "}");
    assert_ok(cgr_source_read_ahead(source, SIZE_MAX, &error));
    assert_gives(source, "[0,1,2] [3,4,5] [6]");
    assert_gives(source, "");

    scratch_file("a", "0 7\noops\n");
    assert_ok(cgr_source_start(source, 0, &error));
    assert_gives(source, "[0,1,2] [3,4,5]!");
    assert_says("no range");
    assert_gives(source, "!");
}

TEST(releasing_ends_the_thread_and_frees_what_was_ready)
{
    static meter counts;
    cgr_config config = metered(&counts);
    cgr_registry *registry = sources_registry(&config);
    size_t before = counts.bytes;
    scratch_file("a", "0 7\n");
    const char *path = scratch_file("s.json", quoted(RANGES ", 'repeat': true}"));
    cgr_source *source = cgr_source_load(registry, path, &error);
    assert_ok(cgr_source_read_ahead(source, 4, &error));
    ck_assert_str_eq(batches(source, 1), "[0,1,2]");
    cgr_source_release(source);
    ck_assert_uint_eq(counts.bytes, before);
}
