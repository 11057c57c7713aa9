/* tensors: the tensors of safetensors files, cut along their first axis. */
#include "data.h"

#include <cgraph/tensorfile.h>

#include <string.h>

enum {
    BLOCK_BYTES = 256 << 10
};

/* Tensors whose names agree in their first `skipped` bytes. Sorted names keep them together. */
typedef struct group {
    const char *const *names;
    const cgr_nest *const *tensors;
    size_t count, skipped;
} group;

static const cgr_nest *nest_names(cgr_arena *arena, group all, size_t depth, cgr_error *error)
{
    size_t limit = cgr_arena_config(arena)->max_depth;
    if (depth >= limit)
        return CGR_FAIL_NULL(error, CGR_ERROR_LIMIT,
                             "the name \"%.80s\" is past the depth limit of %zu levels (max_depth)",
                             all.names[0], limit);
    const char **keys = cgr_alloc(arena, all.count, sizeof *keys, error);
    const cgr_nest **items = keys ? cgr_alloc(arena, all.count, sizeof *items, error) : NULL;
    size_t count = 0;
    for (size_t i = 0; items && i < all.count; count++) {
        const char *name = all.names[i] + all.skipped;
        size_t length = strcspn(name, "/");
        group part = {all.names + i, all.tensors + i, 1, all.skipped + length + 1};
        while (name[length] && i + part.count < all.count &&
               strncmp(part.names[part.count] + all.skipped, name, length + 1) == 0)
            part.count++;
        keys[count] = cgr_format(arena, error, "%.*s", (int)length, name);
        items[count] = name[length] ? nest_names(arena, part, depth + 1, error) : all.tensors[i];
        if (!keys[count] || !items[count])
            return NULL;
        i += part.count;
    }
    return items ? cgr_dict_new(arena, count, keys, items, error) : NULL;
}

static cgr_status begin(cgr_reading *reading)
{
    reading->cursor =
        cgr_safetensors_stream_new(reading->arena, reading->file, reading->name, reading->error);
    return reading->cursor ? CGR_OK : reading->error->status;
}

static cgr_status read_rows(cgr_reading *reading, cgr_arena *arena, cgr_arena *scratch,
                            const cgr_nest **rows)
{
    (void)scratch;
    cgr_error *error = reading->error;
    const cgr_nest *flat = NULL;
    cgr_status status =
        cgr_safetensors_stream_next(reading->cursor, arena, BLOCK_BYTES, &flat, error);
    if (!flat)
        return status;
    group all = {cgr_nest_keys(flat), cgr_nest_items(flat), cgr_nest_size(flat), 0};
    *rows = nest_names(arena, all, 0, error);
    return *rows ? CGR_OK
                 : cgr_error_prefix(error, "%.500s: nesting names at \"/\": ", reading->name);
}

const cgr_source_type tensors_source =
    CGR_SOURCE("tensors", .help = "The tensors of safetensors files, cut along their first axis.",
               .begin = begin, .read = read_rows);
