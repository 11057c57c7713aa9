#include "sources.h"

#include <malloc.h>
#include <stdlib.h>

static cgr_status open_ranges(cgr_opening *opening)
{
    opening->settings = opening->options;
    opening->window = cgr_get_size(opening->options, "window");
    return CGR_OK;
}

static cgr_status read_range(cgr_reading *reading, cgr_arena *target, cgr_arena *scratch,
                             const cgr_nest **rows)
{
    (void)scratch;
    char line[64];
    if (!fgets(line, sizeof line, reading->file))
        return CGR_OK;
    char *end = NULL;
    int64_t first = strtoll(line, &end, 10);
    size_t count = strtoul(end, &end, 10);
    if (*end != '\n')
        return CGR_FAIL(reading->error, CGR_ERROR_FORMAT, "%s: no range", reading->name);
    size_t width = cgr_get_size(reading->settings, "width");
    cgr_shape shape = {.dtype = CGR_INT64, .rank = width > 1 ? 2 : 1, .dims = {count, width}};
    *rows = cgr_tensor_new(target, &shape, NULL, reading->error);
    for (size_t i = 0; *rows && i < count; i++)
        ((int64_t *)cgr_tensor_data(*rows))[i * width] = first + (int64_t)i;
    return *rows ? CGR_OK : reading->error->status;
}

static const cgr_source_type ranges =
    CGR_SOURCE("ranges", .open = open_ranges, .read = read_range,
               .options = CGR_OPTIONS(CGR_OPTION("window", CGR_OPTION_SIZE, "null", ""),
                                      CGR_OPTION("width", CGR_OPTION_SIZE, "1", "")));

CGR_PLUGIN(ranges, .sources = CGR_SOURCES(&ranges));

static void release_registry(void *registry)
{
    cgr_registry_release(registry);
}

cgr_registry *sources_registry(const cgr_config *config)
{
    cgr_registry *registry = cgr_registry_new(config ? config : cgr_arena_config(arena), &error);
    assert_made(registry);
    assert_ok(cgr_arena_defer(arena, release_registry, registry, &error));
    assert_ok(cgr_registry_add(registry, &cgr_plugin_ranges, &error));
    assert_ok(cgr_registry_search(registry, NULL, NULL, NULL, &error));
    return registry;
}

static void release_source(void *source)
{
    cgr_source_release(source);
}

cgr_source *kept(cgr_source *source)
{
    if (source)
        assert_ok(cgr_arena_defer(arena, release_source, source, &error));
    return source;
}

cgr_source *open_source_in(cgr_registry *registry, const char *json)
{
    return kept(cgr_source_load(registry, scratch_file("source.json", quoted(json)), &error));
}

cgr_source *open_source(const char *format, ...)
{
    char json[4096];
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(json, sizeof json, format, arguments);
    va_end(arguments);
    ck_assert_int_lt(size, sizeof json);
    return open_source_in(sources_registry(NULL), json);
}

static void release_batch(void *batch)
{
    cgr_nest_release(batch);
}

const cgr_nest *next_batch(cgr_source *source)
{
    assert_made(source);
    const cgr_nest *batch = NULL;
    assert_ok(cgr_source_next(source, &batch, &error));
    assert_ok(cgr_arena_defer(arena, release_batch, (void *)batch, &error));
    return batch;
}

static void add_compact(cgr_text *text, const char *json)
{
    bool in_string = false;
    for (; *json; json++) {
        in_string ^= *json == '"' && json[-1] != '\\';
        if (*json != ' ' || in_string)
            cgr_text_add(text, *json == '"' ? "'" : json, 1);
    }
}

const char *batches(cgr_source *source, size_t limit)
{
    cgr_text text = {.arena = arena, .error = &error};
    bool failed = !source;
    for (size_t i = 0; !failed && i < limit; i++) {
        const cgr_nest *batch = NULL;
        failed = cgr_source_next(source, &batch, &error) != CGR_OK;
        if (!batch)
            break;
        cgr_text_add(&text, " ", i > 0);
        add_compact(&text, printed(batch, 0));
        cgr_nest_release(batch);
    }
    cgr_text_add(&text, "!", failed);
    return cgr_text_finish(&text);
}

const char *scratch_bytes(const char *name, const void *bytes, size_t size)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    ck_assert_uint_eq(fwrite(bytes, 1, size, file), size);
    ck_assert_int_eq(fclose(file), 0);
    return path;
}

static void *allocate(void *user, size_t bytes)
{
    meter *counts = user;
    if (++counts->allocations == counts->failing)
        return NULL;
    void *memory = malloc(bytes);
    counts->bytes += malloc_usable_size(memory);
    if (counts->bytes > counts->peak)
        counts->peak = counts->bytes;
    return memory;
}

static void deallocate(void *user, void *memory)
{
    ((meter *)user)->bytes -= malloc_usable_size(memory);
    free(memory);
}

cgr_config metered(meter *counts)
{
    return *CGR_SIZED(cgr_config, .allocate = allocate, .deallocate = deallocate, .user = counts);
}
