/* Finding a table's header: the first row that holds every wanted name. */
#include "columns.h"

#include <limits.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

/* The cells that have one spelling, in the latest row that had it. */
typedef struct sighting {
    size_t row, cell, count;
} sighting;

typedef struct search {
    cgr_reading *reading;
    const table *wanted;
    cgr_map *exact, *loose; /* of sightings, by the wanted names */
    size_t rows;
    cgr_text folded;

    /* The row that came nearest. */
    size_t most_found, nearest_line;
    const char *absent;
} search;

/* In the thread's locale. A byte that is no character stays as it is. */
static void add_upper_case(cgr_text *text, cgr_string name)
{
    for (size_t i = 0; i < name.size;) {
        wchar_t letter = 0;
        char bytes[MB_LEN_MAX];
        size_t size = mbrtowc(&letter, name.bytes + i, name.size - i, &(mbstate_t){0});
        if (size == 0 || size > name.size - i) {
            cgr_text_add(text, name.bytes + i++, 1);
            continue;
        }
        cgr_text_add(text, bytes,
                     wcrtomb(bytes, (wchar_t)towupper((wint_t)letter), &(mbstate_t){0}));
        i += size;
    }
}

/* In upper case, without outer spaces or the quotes that those hid; valid until the next call. */
static const char *fold(search *self, cgr_string name)
{
    name = trimmed(name);
    if (name.size > 1 && name.bytes[0] == '"' && name.bytes[name.size - 1] == '"')
        name = (cgr_string){name.bytes + 1, name.size - 2};
    self->folded.size = 0;
    locale_t hosts = uselocale(self->wanted->locale);
    add_upper_case(&self->folded, name);
    uselocale(hosts);
    return cgr_text_finish(&self->folded);
}

static const char *fold_name(search *self, const char *name)
{
    return fold(self, (cgr_string){name, strlen(name)});
}

static cgr_status watch(const cgr_reading *reading, cgr_map *names, const char *name)
{
    cgr_error *error = reading->error;
    const char *own = names && name ? cgr_format(reading->arena, error, "%s", name) : NULL;
    const sighting *none = own ? cgr_alloc(reading->arena, 1, sizeof *none, error) : NULL;
    return none ? cgr_map_put(names, own, none, error) : error->status;
}

/* Whether the name is wanted, and new to this row. */
static bool sight(const search *self, const cgr_map *names, const char *name, size_t cell)
{
    sighting *seen = cgr_map_get(names, name);
    if (seen && seen->row != self->rows)
        *seen = (sighting){.row = self->rows, .cell = cell};
    return seen && seen->count++ == 0;
}

/* An exact spelling comes first. NULL if the latest row lacks the name. */
static const sighting *find(search *self, const char *name)
{
    const sighting *seen = cgr_map_get(self->exact, name);
    if (seen->row != self->rows)
        seen = cgr_map_get(self->loose, fold_name(self, name));
    return seen->row == self->rows ? seen : NULL;
}

static cgr_status examine(search *self, const sheet_row *row)
{
    size_t found = 0;
    self->rows++;
    for (size_t i = 0; i < row->count; i++) {
        const char *folded = fold(self, row->cells[i]);
        if (!folded)
            return self->reading->error->status;
        if (strlen(row->cells[i].bytes) == row->cells[i].size) {
            sight(self, self->exact, row->cells[i].bytes, i);
            found += sight(self, self->loose, folded, i);
        }
    }
    if (found <= self->most_found)
        return CGR_OK;
    self->most_found = found;
    self->nearest_line = row->line;
    self->absent = NULL;
    for (size_t i = 0; !self->absent && i < self->wanted->count; i++)
        if (!find(self, self->wanted->columns[i].name))
            self->absent = self->wanted->columns[i].name;
    return CGR_OK;
}

static cgr_status fail_absent(const search *self)
{
    const cgr_reading *reading = self->reading;
    if (self->most_found > 0)
        return CGR_FAIL(reading->error, CGR_ERROR_FORMAT,
                        "%.500s: line %zu: the header has no column \"%.80s\"", reading->name,
                        self->nearest_line, self->absent);
    return CGR_FAIL(reading->error, CGR_ERROR_FORMAT,
                    "%.500s: expected UTF-8 text with a header, but no row names the column "
                    "\"%.80s\"",
                    reading->name, self->absent);
}

cgr_status header_find(cgr_reading *reading, sheet *rows, size_t *cells, const sheet_row **header)
{
    cgr_error *error = reading->error;
    const table *wanted = reading->settings;
    search self = {.reading = reading,
                   .wanted = wanted,
                   .exact = cgr_map_new(reading->arena, error),
                   .loose = cgr_map_new(reading->arena, error),
                   .folded = {.arena = reading->arena, .error = error},
                   .absent = wanted->columns[0].name};
    for (size_t i = 0; i < wanted->count; i++)
        if (watch(reading, self.exact, wanted->columns[i].name) ||
            watch(reading, self.loose, fold_name(&self, wanted->columns[i].name)))
            return error->status;
    while (self.absent) {
        if (sheet_next(rows, header) || (*header && examine(&self, *header)))
            return error->status;
        if (!*header)
            return fail_absent(&self);
    }
    sheet_settle(rows);
    for (size_t i = 0; i < wanted->count; i++) {
        const sighting *seen = find(&self, wanted->columns[i].name);
        if (seen->count > 1)
            return CGR_FAIL(error, CGR_ERROR_FORMAT,
                            "%.500s: line %zu: the header has %zu columns named \"%.80s\"",
                            reading->name, self.nearest_line, seen->count, wanted->columns[i].name);
        cells[i] = seen->cell;
    }
    return CGR_OK;
}
