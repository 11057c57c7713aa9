/* table: the columns of CSV files, by their names in a header. */
#include "cell.h"
#include "data.h"
#include "rows.h"

#include <string.h>

typedef struct cursor {
    sheet *rows;
    size_t *cells;      /* the index of each column's */
    size_t least, most; /* cells in a row: the header's, without and with its last blank ones */
    cell_reader reader;
} cursor;

static void free_locale(void *locale)
{
    freelocale(locale);
}

static cgr_status open_source(cgr_opening *opening)
{
    cgr_error *error = opening->error;
    table *self = cgr_alloc(opening->arena, 1, sizeof *self, error);
    if (!self ||
        columns_read(opening->arena, cgr_nest_get(opening->options, "columns"), self, error))
        return error->status;
    opening->settings = self;

    const cgr_nest *delimiter = cgr_nest_get(opening->options, "delimiter");
    const char *given = cgr_nest_text(delimiter);
    if (given && (strlen(given) != 1 || strchr("\"\r\n", *given)))
        return CGR_FAIL_AT(error, delimiter,
                           "delimiter must be one ASCII character, no quote or line end, not %s",
                           cgr_nest_label(delimiter).text);

    /* The tab goes first, since under another delimiter it could pass for a name's outer space. */
    self->delimiters = given ? given : "\t,;";

    self->locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (!self->locale)
        self->locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!self->locale)
        return CGR_FAIL(error, CGR_ERROR_MEMORY, "out of memory");
    return cgr_arena_defer(opening->arena, free_locale, self->locale, error);
}

static cgr_status begin(cgr_reading *reading)
{
    cgr_error *error = reading->error;
    const table *wanted = reading->settings;
    cursor *self = reading->cursor = cgr_alloc(reading->arena, 1, sizeof *self, error);
    if (!self)
        return error->status;
    self->rows = sheet_new(reading, wanted->delimiters);
    self->cells = cgr_alloc(reading->arena, wanted->count, sizeof *self->cells, error);
    const sheet_row *header = NULL;
    if (!self->rows || !self->cells || header_find(reading, self->rows, self->cells, &header))
        return error->status;

    self->least = header->filled;
    self->most = header->count;
    for (size_t i = 0; i < wanted->count; i++)
        if (self->cells[i] >= self->least)
            self->least = self->cells[i] + 1;
    self->reader = (cell_reader){.numbers = wanted->locale,
                                 .copy = {.arena = reading->arena, .error = error},
                                 .decimal_commas = header->delimiter == ';'};
    return CGR_OK;
}

static cgr_status read_row(cgr_reading *reading, row_slots *slots)
{
    const table *wanted = reading->settings;
    cursor *self = reading->cursor;
    const sheet_row *row = NULL;
    cgr_status status = sheet_next(self->rows, &row);
    if (!row)
        return status;

    /* One cell too many, as from a bare decimal comma, would shift those after it. */
    if (row->count < self->least || row->filled > self->most)
        return CGR_FAIL(reading->error, CGR_ERROR_FORMAT,
                        "%.500s: line %zu: expected %zu cells, as in the header, got %zu",
                        reading->name, row->line, self->least, row->count);
    for (size_t i = 0; self->reader.decimal_commas && !self->reader.saw_comma && i < row->filled;
         i++)
        cell_glance(&self->reader, row->cells[i].bytes);
    for (size_t i = 0; i < wanted->count; i++) {
        const column *each = &wanted->columns[i];
        cgr_string cell = row->cells[self->cells[i]];
        if (cell_read(&self->reader, each, cell, slots->scratch,
                      slots->leaves[each->leaf] + each->offset))
            return cgr_error_prefix(reading->error,
                                    "%.500s: line %zu: column \"%.80s\": ", reading->name,
                                    row->line, each->name);
        slots->text_bytes += cell.size + 1;
    }
    return CGR_OK;
}

static cgr_status read_rows(cgr_reading *reading, cgr_arena *arena, cgr_arena *scratch,
                            const cgr_nest **rows)
{
    const table *wanted = reading->settings;
    return rows_collect(reading, wanted->layout, read_row, arena, scratch, rows);
}

const cgr_source_type table_source = CGR_SOURCE(
    "table", .help = "Columns of CSV files, by their names in the header.",
    .options = CGR_OPTIONS(
        CGR_OPTION("columns", CGR_OPTION_ANY, CGR_REQUIRED,
                   "By key: a name, a list of names, or {column, dtype or categories, missing}."),
        CGR_OPTION("delimiter", CGR_OPTION_TEXT, "null",
                   "Between cells; by default the header's comma, semicolon or tab.")),
    .open = open_source, .begin = begin, .read = read_rows);
