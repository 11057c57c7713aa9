/* Each source in specs/data, with each of its allocations failing in turn. */
#include "sources.h"

static cgr_status count_batches(cgr_registry *registry, const char *path, size_t *count)
{
    cgr_source *source = cgr_source_load(registry, path, &error);
    cgr_status status = source ? CGR_OK : error.status;
    const cgr_nest *batch = NULL;
    for (*count = 0; !status && !(status = cgr_source_next(source, &batch, &error)) && batch;
         ++*count)
        cgr_nest_release(batch);
    cgr_source_release(source);
    return status;
}

static const char *const types[] = {"json-lines", "table", "tensors", "trajectories"};

PROPERTY(running_out_of_memory_is_an_error_and_leaks_nothing, CGR_COUNT(types))
{
    static meter counts;
    cgr_config config = metered(&counts);
    cgr_registry *registry = sources_registry(&config);
    const char *path = cgr_format(arena, &error, SOURCE_DIR "/specs/data/%s.json", types[seed]);
    size_t before = counts.bytes;
    size_t count = 0;
    counts.allocations = 0;
    assert_ok(count_batches(registry, path, &count));
    ck_assert_uint_gt(count, 0);

    for (size_t failing = counts.allocations; failing > 0; failing--) {
        counts.failing = failing;
        counts.allocations = 0;
        ck_assert_int_eq(count_batches(registry, path, &count), CGR_ERROR_MEMORY);
        assert_says("out of memory");
        ck_assert_uint_eq(counts.bytes, before);
    }
    counts.failing = 0;
}
