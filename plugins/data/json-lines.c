/* json-lines: one JSON value for each row, read under a space. */
#include "data.h"
#include "rows.h"

#include <cgraph/space.h>

#include <string.h>

typedef struct cursor {
    cgr_json_stream *stream;
    const cgr_nest *first; /* the file's first row, which decides the sizes that the space leaves */
    bool first_given;
} cursor;

/* The space with "add_batch_rank" false at its root, which holds for all below. So a row has just
 * the space's shape, and a model's input space serves as it is. */
static const cgr_nest *without_batch(cgr_arena *arena, const cgr_nest *space, cgr_error *error)
{
    size_t size = cgr_nest_size(space);
    const char **keys = cgr_alloc(arena, size + 2, sizeof *keys, error);
    const cgr_nest **items = cgr_alloc(arena, size + 2, sizeof *items, error);
    if (!keys || !items)
        return NULL;
    size_t count = 0;
    keys[count] = "add_batch_rank";
    items[count++] = cgr_flag_new(arena, false, error);
    if (cgr_nest_kind(space) == CGR_KIND_NONE)
        space = cgr_text_new(arena, "float-box", error);
    if (cgr_nest_kind(space) != CGR_KIND_DICT) {
        keys[count] = cgr_nest_text(space) ? "type" : "$tuple";
        items[count++] = space;
    }
    for (size_t i = 0; cgr_nest_keys(space) && i < size; i++) {
        keys[count] = cgr_nest_keys(space)[i];
        items[count] = cgr_nest_item(space, i);
        count += strcmp(keys[count], keys[0]) != 0;
    }
    return cgr_dict_new(arena, count, keys, items, error);
}

static cgr_status open_source(cgr_opening *opening)
{
    cgr_arena *arena = opening->arena;
    cgr_error *error = opening->error;
    const cgr_nest *written = cgr_nest_get(opening->options, "space");

    /* As it was written first, since only that knows its place in the file. */
    if (!cgr_space_parse(arena, written, error))
        return error->status;
    const cgr_nest *for_rows = without_batch(arena, written, error);
    opening->settings = for_rows ? cgr_space_parse(arena, for_rows, error) : NULL;
    return opening->settings ? CGR_OK : error->status;
}

static cgr_status blame_line(const cgr_reading *reading)
{
    const cursor *self = reading->cursor;
    return cgr_error_prefix(reading->error, "%.500s: line %zu: ", reading->name,
                            cgr_json_stream_line(self->stream));
}

static cgr_status next_value(cgr_reading *reading, cgr_arena *arena, const cgr_nest **value)
{
    const cursor *self = reading->cursor;
    cgr_status status = cgr_json_stream_next(self->stream, arena, value, reading->error);
    if (!*value)
        return status;
    *value = cgr_space_read(arena, reading->settings, *value, reading->error);
    return *value ? CGR_OK : blame_line(reading);
}

static cgr_status begin(cgr_reading *reading)
{
    cursor *self = reading->cursor = cgr_alloc(reading->arena, 1, sizeof *self, reading->error);
    if (!self)
        return reading->error->status;
    self->stream =
        cgr_json_stream_new(reading->arena, reading->file, reading->name, reading->error);
    return self->stream ? next_value(reading, reading->arena, &self->first)
                        : reading->error->status;
}

static cgr_status store_leaf(void *user, const cgr_path *path, const cgr_nest *const *items,
                             cgr_error *error)
{
    (void)path;
    row_slots *slots = user;
    const cgr_shape *shape = cgr_tensor_shape(items[0]);
    if (!cgr_shape_equal(shape, cgr_tensor_shape(items[1])))
        return CGR_FAIL(error, CGR_ERROR_VALUE, "expected %s, as in the first row, got %s",
                        cgr_shape_label(shape).text, cgr_nest_label(items[1]).text);
    const cgr_tensor *leaf = items[1];
    if (shape->dtype == CGR_STRING) {
        leaf = cgr_nest_copy(slots->scratch, leaf, error);
        if (!leaf)
            return error->status;
        const cgr_string *strings = cgr_tensor_data(leaf);
        for (size_t i = 0; i < cgr_shape_count(shape); i++)
            slots->text_bytes += strings[i].size;
    }
    memcpy(*slots->leaves++, cgr_tensor_data(leaf), cgr_shape_bytes(shape));
    return CGR_OK;
}

static cgr_status read_row(cgr_reading *reading, row_slots *slots)
{
    cursor *self = reading->cursor;
    cgr_arena *arena = cgr_arena_new(cgr_arena_config(reading->arena), reading->error);
    if (!arena)
        return reading->error->status;
    const cgr_nest *nests[] = {self->first, self->first};
    cgr_status status = self->first_given ? next_value(reading, arena, &nests[1]) : CGR_OK;
    self->first_given = true;
    if (!status && nests[1]) {
        row_slots walked = *slots;
        if (cgr_nest_visit(2, nests, 0, store_leaf, &walked, reading->error))
            status = blame_line(reading);
        slots->text_bytes = walked.text_bytes + 1;
    }
    cgr_arena_release(arena);
    return status;
}

static cgr_status read_rows(cgr_reading *reading, cgr_arena *arena, cgr_arena *scratch,
                            const cgr_nest **rows)
{
    const cursor *self = reading->cursor;
    return self->first ? rows_collect(reading, self->first, read_row, arena, scratch, rows)
                       : CGR_OK;
}

const cgr_source_type json_lines_source =
    CGR_SOURCE("json-lines", .help = "One JSON value a line, each a row.",
               .options = CGR_OPTIONS(
                   CGR_OPTION("space", CGR_OPTION_ANY, CGR_REQUIRED, "The space of a row.")),
               .open = open_source, .begin = begin, .read = read_rows);
