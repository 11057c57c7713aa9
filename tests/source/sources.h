/* Opening and draining sources. What these return is released after the test. */
#ifndef TESTS_SOURCE_SOURCES_H
#define TESTS_SOURCE_SOURCES_H

#include "support/model.h"

#include <cgraph/plugin.h>

/* A registry with this config, the standard plugins and the source "ranges". That reads lines of
 * "FIRST COUNT", each a block of the int64 rows FIRST, FIRST + 1, ..., and has the options "window"
 * and "width", the elements of a row. Any other line is a failure. */
cgr_registry *sources_registry(const cgr_config *config);

/* From JSON that stands in the scratch folder. NULL on failure. */
cgr_source *open_source(const char *format, ...) CGR_PRINTF(1, 2);
cgr_source *open_source_in(cgr_registry *registry, const char *json);
cgr_source *kept(cgr_source *source);

/* NULL at the end. */
const cgr_nest *next_batch(cgr_source *source);

/* Up to `limit` batches as JSON, with ' for " and no space but one between batches. A failure, of
 * opening too, adds "!" and leaves its message in `error`. */
const char *batches(cgr_source *source, size_t limit);

#define ALL SIZE_MAX
#define assert_gives(source, expected)                                         \
    do {                                                                       \
        const char *given = batches(source, ALL);                              \
        ck_assert_msg(strcmp(given, expected) == 0, "%s; %s", given,           \
                      cgr_ends_with(given, "!") ? error.message : "no error"); \
    } while (0)

#define assert_fails(source, ...)                            \
    do {                                                     \
        ck_assert(cgr_ends_with(batches(source, ALL), "!")); \
        assert_says(__VA_ARGS__);                            \
    } while (0)

const char *scratch_bytes(const char *name, const void *bytes, size_t size);

/* Counts what a config's allocator gives out, and refuses the allocation numbered `failing`. */
typedef struct meter {
    _Atomic size_t allocations, bytes, peak;
    size_t failing;
} meter;

cgr_config metered(meter *counts);

#endif
