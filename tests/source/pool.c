#include "sources.h"

#include <stdlib.h>

#define RANGES "{'type': 'ranges', 'files': 'part-*', "

static size_t below(uint64_t seed, uint64_t index, size_t end)
{
    return (size_t)(cgr_random_bits(seed, index) % end);
}

/* The rows 0, 1, ... in blocks and files of random sizes, some empty. Returns how many. */
static size_t write_parts(uint64_t seed)
{
    size_t rows = 0;
    for (size_t file = 0, draws = 100; file <= below(seed, 0, 14); file++) {
        cgr_text text = {.arena = arena, .error = &error};
        for (size_t blocks = below(seed, draws++, 4); blocks > 0; blocks--) {
            size_t count = below(seed, draws++, 9);
            cgr_text_format(&text, "%zu %zu\n", rows, count);
            rows += count;
        }
        scratch_file(cgr_format(arena, &error, "part-%02zu", file), cgr_text_finish(&text));
    }
    return rows;
}

static size_t elements(const cgr_nest *batch)
{
    return cgr_shape_count(cgr_tensor_shape(batch));
}

PROPERTY(rows_come_in_order_and_each_pass_ends_with_what_is_left, 20)
{
    size_t rows = write_parts(seed);
    size_t size = 1 + below(seed, 1, 12);
    cgr_source *source = open_source(RANGES "'batch_size': %zu, 'repeat': true, 'cache': %s}", size,
                                     seed % 2 ? "true" : "false");
    for (size_t seen = 0; seen < 3 * rows;) {
        const cgr_nest *batch = next_batch(source);
        size_t left = rows - (seen % rows);
        ck_assert_uint_eq(elements(batch), left < size ? left : size);
        for (size_t i = 0; i < elements(batch); i++, seen++)
            ck_assert_uint_eq((size_t)cgr_tensor_number(batch, i), seen % rows);
    }
    ck_assert_int_eq(next_batch(source) != NULL, rows > 0);
}

PROPERTY(windows_cross_blocks_files_and_passes, 20)
{
    size_t rows = write_parts(seed);
    size_t size = 1 + below(seed, 1, 6);
    size_t window = 1 + below(seed, 2, 20);
    cgr_source *source = open_source(RANGES "'batch_size': %zu, 'window': %zu, 'cache': %s}", size,
                                     window, seed % 2 ? "true" : "false");
    size_t whole = 0;
    while (next_batch(source))
        whole++;
    ck_assert_uint_eq(whole, rows / window / size);

    assert_ok(cgr_source_repeat(source, true, &error));
    for (size_t seen = 0; seen < 3 * rows;) {
        const cgr_nest *batch = next_batch(source);
        cgr_shape expected = {.dtype = CGR_INT64, .rank = 2, .dims = {size, window}};
        ck_assert(cgr_shape_equal(cgr_tensor_shape(batch), &expected));
        ck_assert_uint_eq(cgr_tensor_shape(batch)->outer, 2);
        for (size_t i = 0; i < elements(batch); i++, seen++)
            ck_assert_uint_eq((size_t)cgr_tensor_number(batch, i), seen % rows);
    }
}

/* The small limit has the rows shuffled a few blocks at a time. */
PROPERTY(a_shuffled_pass_has_every_row_once, 20)
{
    size_t rows = write_parts(seed);
    cgr_registry *registry =
        sources_registry(CGR_SIZED(cgr_config, .max_memory = seed % 2 ? 24000 : 0));
    cgr_source *source = open_source_in(registry, RANGES "'batch_size': 5, 'shuffle': true}");
    bool *seen = cgr_alloc(arena, rows, sizeof *seen, &error);
    size_t count = 0;
    for (const cgr_nest *batch; (batch = next_batch(source));) {
        ck_assert(elements(batch) == 5 || count + elements(batch) == rows);
        for (size_t i = 0; i < elements(batch); i++, count++) {
            size_t row = (size_t)cgr_tensor_number(batch, i);
            ck_assert(row < rows && !seen[row]);
            seen[row] = true;
        }
    }
    ck_assert_uint_eq(count, rows);
}

TEST(the_seed_and_the_pass_alone_decide_the_order)
{
    scratch_file("part-0", "0 8\n8 8\n");
    scratch_file("part-1", "16 8\n");
#define SHUFFLED RANGES "'batch_size': 4, 'shuffle': true"
    cgr_source *repeating = open_source(SHUFFLED ", 'repeat': true}");
    const char *first = batches(repeating, 6);
    const char *second = batches(repeating, 6);
    ck_assert_str_ne(first, second);
    ck_assert_str_ne(first, batches(open_source(SHUFFLED ", 'seed': 1}"), ALL));

    cgr_source *sources[] = {open_source(SHUFFLED "}"), open_source(SHUFFLED ", 'cache': true}")};
    for (size_t i = 0; i < CGR_COUNT(sources); i++) {
        assert_ok(cgr_source_start(sources[i], 1, &error));
        assert_gives(sources[i], second);
        assert_ok(cgr_source_start(sources[i], 0, &error));
        assert_gives(sources[i], first);
    }
}

TEST(every_row_is_as_likely_to_come_first)
{
    scratch_file("part-0", "0 1\n1 5\n");
    cgr_source *source = open_source(RANGES "'batch_size': 6, 'shuffle': true, 'repeat': true, "
                                            "'cache': true}");
    int counts[6] = {0};
    for (int pass = 0; pass < 1200; pass++)
        counts[(int)cgr_tensor_number(next_batch(source), 0)]++;
    for (size_t row = 0; row < CGR_COUNT(counts); row++)
        ck_assert_int_lt(abs(counts[row] - 200), 52); /* four deviations */
}

TEST(a_cache_reads_the_files_once_and_keeps_to_the_memory_limit)
{
    scratch_file("part-0", "0 2\n");
    cgr_source *source = open_source(RANGES "'batch_size': 2, 'repeat': true, 'cache': true}");
    ck_assert_str_eq(batches(source, 1), "[0,1]");
    scratch_file("part-0", "0 900\n900 900\n1800 900\n");
    ck_assert_str_eq(batches(source, 2), "[0,1] [0,1]");

    cgr_registry *small = sources_registry(CGR_SIZED(cgr_config, .max_memory = 60000));
    assert_fails(open_source_in(small, RANGES "'batch_size': 2, 'cache': true}"), "cache", "60000");
    ck_assert(
        cgr_ends_with(batches(open_source_in(small, RANGES "'batch_size': 2}"), ALL), "2699]"));
}

TEST(a_huge_batch_takes_what_there_is_or_is_refused_at_once)
{
    scratch_file("part-0", "0 3\n");
    assert_gives(open_source(RANGES "'batch_size': 2147483647}"), "[0,1,2]");
    assert_fails(open_source(RANGES "'batch_size': 2147483647, 'window': 2147483647, "
                                    "'repeat': true}"),
                 "one batch", "max_memory");
}

static size_t peak_memory(size_t blocks, const char *shuffle)
{
    static meter counts;
    cgr_text text = {.arena = arena, .error = &error};
    for (size_t i = 0; i < blocks; i++)
        cgr_text_format(&text, "0 64\n");
    scratch_file("part-0", cgr_text_finish(&text));
    cgr_config config = metered(&counts);
    config.max_memory = 1 << 20;
    cgr_registry *registry = sources_registry(&config);
    size_t before = counts.bytes;
    counts.peak = before;
    cgr_source *source = open_source_in(
        registry,
        cgr_format(arena, &error, RANGES "'batch_size': 50, 'width': 64, 'shuffle': %s}", shuffle));
    const cgr_nest *batch = NULL;
    while (!cgr_source_next(source, &batch, &error) && batch) {
        cgr_nest_release(batch);
        batch = NULL;
        blocks -= blocks > 0;
    }
    ck_assert_uint_eq(blocks, 0);
    return counts.peak - before;
}

TEST(without_a_cache_memory_does_not_grow_with_the_file)
{
    ck_assert_uint_le(peak_memory(500, "false"), peak_memory(50, "false") * 11 / 10);
    ck_assert_uint_le(peak_memory(500, "true"), peak_memory(50, "true") * 11 / 10);
}
