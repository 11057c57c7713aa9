/* table: the columns of CSV files, by their names in a header. */
#include "cell.h"
#include "data.h"
#include "rows.h"

#include <cgraph/file.h>

#include <string.h>

typedef struct cursor {
    sheet *rows;
    size_t *cells;      /* the index of each column's */
    size_t least, most; /* cells in a row: the header's, without and with its last blank ones */
    bool keeps_empty;   /* rows of only delimiters */
    bool warning_due;   /* at the first such row that is skipped */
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
    if (given)
        self->delimiter = *given;
    self->empty_rows = cgr_get_text(opening->options, "empty_rows");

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
    self->rows = sheet_new(reading, wanted->delimiter);
    if (!self->rows)
        return error->status;
    self->cells = cgr_alloc(reading->arena, wanted->count, sizeof *self->cells, error);
    rivalry *commas = cgr_alloc(reading->arena, wanted->count, sizeof *commas, error);
    if (!self->cells || !commas)
        return error->status;
    const sheet_row *header = NULL;
    if (header_find(reading, self->rows, self->cells, &header))
        return cgr_file_blame_format(sheet_start(self->rows), error);

    self->least = header->filled;
    self->most = header->count;
    self->keeps_empty = wanted->empty_rows && strcmp(wanted->empty_rows, "keep") == 0;
    self->warning_due = !wanted->empty_rows;
    for (size_t i = 0; i < wanted->count; i++) {
        if (self->cells[i] >= self->least)
            self->least = self->cells[i] + 1;
        self->warning_due &= wanted->columns[i].missing != NULL;
    }
    self->reader = (cell_reader){.reading = reading,
                                 .numbers = wanted->locale,
                                 .copy = {.arena = reading->arena, .error = error},
                                 .decimal_commas = header->delimiter == ';',
                                 .column_commas = commas};
    return CGR_OK;
}

/* A row of only delimiters is most often a spreadsheet's padding. */
static cgr_status next_record(const cgr_reading *reading, const sheet_row **row)
{
    for (cursor *self = reading->cursor;; self->warning_due = false) {
        cgr_status status = sheet_next(self->rows, row);
        if (!*row || (*row)->filled > 0 || (*row)->count == 1 || self->keeps_empty)
            return status;
        if (self->warning_due)
            cgr_warn_at(reading->arena, NULL,
                        "%.500s: line %zu: rows of only empty cells are skipped; set "
                        "\"empty_rows\" to \"keep\" to read them as missing values, or to \"skip\"",
                        reading->name, (*row)->line);
    }
}

static cgr_status read_row(cgr_reading *reading, row_slots *slots)
{
    const table *wanted = reading->settings;
    cursor *self = reading->cursor;
    const sheet_row *row = NULL;
    cgr_status status = next_record(reading, &row);
    if (!row)
        return status;

    /* One cell too many, as from a bare decimal comma, would shift those after it. */
    if (row->count < self->least || row->filled > self->most)
        return CGR_FAIL(reading->error, CGR_ERROR_FORMAT,
                        "%.500s: line %zu: expected %zu cells, as in the header, got %zu",
                        reading->name, row->line, self->least, row->count);
    for (size_t i = 0;
         self->reader.decimal_commas && !self->reader.points.saw_rival && i < row->filled; i++)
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
                   "Between cells; by default the header's comma, semicolon or tab."),
        CGR_OPTION("empty_rows", CGR_OPTION_TEXT, "null",
                   "What to do with a row of only delimiters; by default it is skipped.",
                   .choices = CGR_NAMES("skip", "keep"))),
    .open = open_source, .begin = begin, .read = read_rows);
