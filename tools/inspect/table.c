/* A model as a table, with one row for each component. */
#include "survey.h"

#include <ctype.h>
#include <string.h>

enum column {
    PATH,
    TYPE,
    INPUT,
    OUTPUT,
    COLUMN_COUNT
};

/* A longer cell pushes on the rest of its own row, and widens no other. */
enum {
    MAX_WIDTH = 72
};

static const char *const headings[COLUMN_COUNT] = {"PATH", "TYPE", "INPUT", "OUTPUT"};

static const char *cell(const survey_entry *entry, size_t column)
{
    if (column == PATH)
        return entry->parent ? cgr_component_path(entry->component) : "(root)";
    if (column == TYPE)
        return cgr_component_type(entry->component)->name;
    const char *shapes = column == INPUT ? entry->input : entry->output;
    return shapes ? shapes : "-";
}

/* Escapes control characters, and pads by characters, not bytes. */
static void print_cell(const char *text, size_t width)
{
    size_t used = 0;
    for (const unsigned char *next = (const unsigned char *)text; *next; next++)
        if (iscntrl(*next)) {
            printf("\\x%02x", *next);
            used += 4;
        } else {
            putchar(*next);
            used += (*next & 0xc0) != 0x80;
        }
    if (width)
        printf("%*s  ", used < width ? (int)(width - used) : 0, "");
}

static size_t column_width(const survey *self, size_t column)
{
    size_t width = strlen(headings[column]);
    for (size_t i = 0; i < self->count; i++) {
        size_t length = strnlen(cell(&self->entries[i], column), MAX_WIDTH);
        width = length > width ? length : width;
    }
    return width;
}

void survey_print_table(const survey *self)
{
    size_t total = self->entries->parameters;
    bool counted = self->traced || total > 0;
    size_t columns = self->traced ? COLUMN_COUNT : INPUT;
    size_t widths[COLUMN_COUNT] = {0};
    for (size_t column = 0; column < columns; column++) {
        if (counted || column + 1 < columns)
            widths[column] = column_width(self, column);
        print_cell(headings[column], widths[column]);
    }
    puts(counted ? "PARAMETERS" : "");

    for (const survey_entry *entry = self->entries; entry < self->entries + self->count; entry++) {
        for (size_t column = 0; column < columns; column++)
            print_cell(cell(entry, column), widths[column]);
        if (counted && (entry->parameters || entry->input))
            printf("%10zu", entry->parameters);
        else if (counted)
            printf("%10s", "-");
        putchar('\n');
    }
    if (!self->traced)
        printf("\nShapes%s need an input space: see --input-space.\n",
               counted ? "" : " and parameter counts");
}
