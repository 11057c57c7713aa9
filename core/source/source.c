/* The life of a source. Its rows go from the type through feed, pool and queue to the caller. */
#include "source/ahead.h"

#include <cgraph/json.h>

#include <string.h>

struct cgr_source {
    cgr_arena *arena;
    cgr_registry *registry;
    const cgr_nest *options;
    cgri_pool pool;
    cgri_ahead ahead;
};

static void finish(void *object)
{
    cgr_source *source = object;
    cgri_ahead_clear(&source->ahead);
    cgri_pool_close(&source->pool);
    cgr_registry_release(source->registry);
}

static const cgr_source_type *find_type(const cgr_registry *registry, const cgr_nest *json,
                                        cgr_error *error)
{
    const cgr_nest *name = cgr_nest_get(json, "type");
    if (!cgr_nest_text(name)) {
        (void)CGR_FAIL_AT(error, json, "a source must be an object with a \"type\", not %s",
                          cgr_nest_label(json).text);
        return NULL;
    }
    const cgr_source_type *type = cgr_registry_source(registry, cgr_nest_text(name), error);
    if (!type)
        cgr_json_blame(name, error);
    return type;
}

static const cgr_option *const *all_but_files(cgr_arena *arena, const cgr_option *const *options,
                                              cgr_error *error)
{
    size_t count = 0;
    while (options[count])
        count++;
    const cgr_option **kept = cgr_alloc(arena, count + 1, sizeof *kept, error);
    for (const cgr_option **next = kept; kept && *options; options++)
        if (strcmp((*options)->name, "files") != 0)
            *next++ = *options;
    return kept;
}

/* The feed gets the records as its one file. */
static cgr_status copy_records(cgri_feed *feed, const cgr_reading *given, cgr_error *error)
{
    if (!feed->type->parse)
        return CGR_FAIL(error, CGR_ERROR_SPEC, "a %s source reads files, not records",
                        feed->type->name);
    size_t count = given->record_count;
    cgr_string *copies = cgr_duplicate(feed->arena, given->records, count, sizeof *copies, error);
    for (size_t i = 0; copies && i < count; i++) {
        copies[i].bytes = cgr_duplicate(feed->arena, copies[i].bytes, copies[i].size, 1, error);
        if (!copies[i].bytes)
            return error->status;
    }
    feed->model = (cgr_reading){.records = copies, .record_count = count};
    feed->files.count = 1;
    feed->files.paths = cgr_duplicate(feed->arena, &given->name, 1, sizeof given->name, error);
    return copies && feed->files.paths ? CGR_OK : error->status;
}

static cgr_status open_feed(cgr_source *source, const cgr_nest *json, const cgr_reading *records,
                            cgr_error *error)
{
    cgr_arena *arena = source->arena;
    cgri_feed *feed = &source->pool.feed;
    feed->arena = arena;
    feed->type = find_type(source->registry, json, error);
    if (!feed->type)
        return error->status;
    const cgr_option *const *options =
        records ? all_but_files(arena, feed->type->options, error) : feed->type->options;
    if (options)
        source->options =
            cgr_options_read(arena, options, CGR_NAMES("files", "comment", "$schema"), json, error);
    if (!source->options ||
        (records ? copy_records(feed, records, error)
                 : cgri_files_find(arena, cgr_nest_get(json, "files"), &feed->files, error)))
        return error->status;
    feed->order = cgr_alloc(arena, feed->files.count, sizeof *feed->order, error);
    return feed->order ? CGR_OK : error->status;
}

static cgr_status open_pool(cgr_source *source, cgr_error *error)
{
    cgri_pool *pool = &source->pool;
    const cgr_nest *options = source->options;
    cgr_opening opening = {.options = options, .arena = source->arena, .error = error};
    if (pool->feed.type->open && pool->feed.type->open(&opening))
        return error->status;
    pool->feed.model.settings = opening.settings;
    pool->timed = opening.window > 0;
    pool->window = pool->timed ? opening.window : 1;
    pool->batch_size = cgr_get_size(options, "batch_size");
    pool->shuffle = cgr_get_flag(options, "shuffle");
    pool->repeat = cgr_get_flag(options, "repeat");
    pool->cache = cgr_get_flag(options, "cache");
    pool->seed = (uint64_t)cgr_get_integer(options, "seed");
    cgri_pool_start(pool, 0);
    return CGR_OK;
}

static cgr_source *make(cgr_registry *registry, const cgr_nest *json, const cgr_reading *records,
                        cgr_error *error)
{
    cgr_arena *arena = json ? cgr_arena_new(cgr_registry_config(registry), error) : NULL;
    cgr_source *source = arena ? cgr_alloc(arena, 1, sizeof *source, error) : NULL;
    if (source) {
        source->arena = arena;
        source->registry = cgr_registry_retain(registry);
        source->ahead = CGRI_AHEAD(&source->pool);

        /* Deferred last, so the thread and the files go before anything that the type defers. */
        if (open_feed(source, json, records, error) || open_pool(source, error))
            finish(source);
        else if (!cgr_arena_defer(arena, finish, source, error))
            return source;
    }
    cgr_arena_release(arena);
    return NULL;
}

cgr_source *cgr_source_new(cgr_registry *registry, const cgr_nest *json, cgr_error *error)
{
    return make(registry, json, NULL, error);
}

cgr_source *cgr_source_from_records(cgr_registry *registry, const cgr_nest *json, size_t count,
                                    const cgr_string *records, cgr_error *error)
{
    cgr_reading given = {.name = "records in memory", .records = records, .record_count = count};
    return make(registry, json, &given, error);
}

cgr_source *cgr_source_load(cgr_registry *registry, const char *path, cgr_error *error)
{
    cgr_arena *scratch = cgr_arena_new(cgr_registry_config(registry), error);
    cgr_source *source =
        scratch ? cgr_source_new(registry, cgr_json_load(scratch, path, error), error) : NULL;
    cgr_arena_release(scratch);
    return source;
}

cgr_source *cgr_source_retain(cgr_source *source)
{
    cgr_arena_retain(source ? source->arena : NULL);
    return source;
}

void cgr_source_release(cgr_source *source)
{
    cgr_arena_release(source ? source->arena : NULL);
}

cgr_status cgr_source_next(cgr_source *source, const cgr_nest **batch, cgr_error *error)
{
    return cgri_ahead_next(&source->ahead, batch, error);
}

cgr_status cgr_source_start(cgr_source *source, uint64_t pass, cgr_error *error)
{
    cgri_ahead_clear(&source->ahead);
    cgri_pool_start(&source->pool, pass);
    return cgri_ahead_start(&source->ahead, source->ahead.depth, error);
}

cgr_status cgr_source_repeat(cgr_source *source, bool repeat, cgr_error *error)
{
    cgri_ahead_clear(&source->ahead);
    source->pool.repeat = repeat;
    return cgr_source_start(source, 0, error);
}

cgr_status cgr_source_read_ahead(cgr_source *source, size_t batches, cgr_error *error)
{
    return cgri_ahead_start(&source->ahead, batches, error);
}

const cgr_nest *cgr_source_parse(cgr_source *source, cgr_arena *arena, cgr_string record,
                                 cgr_error *error)
{
    const cgri_feed *feed = &source->pool.feed;
    if (!feed->type->parse)
        return CGR_FAIL_NULL(error, CGR_ERROR_SPEC, "a %s source has no records", feed->type->name);
    cgr_arena *scratch = cgr_arena_new(cgr_arena_config(source->arena), error);
    const cgr_nest *rows =
        scratch ? feed->type->parse(feed->model.settings, arena, scratch, record, error) : NULL;
    cgr_arena_release(scratch);
    return rows;
}
