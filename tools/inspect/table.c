/* Lining cells up, with their control characters escaped. */
#include "table.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* A longer cell pushes on the rest of its own row, and widens no other. */
enum {
    MAX_WIDTH = 72
};

void table_add(table *self, table_row row)
{
    for (size_t column = 0; column < self->columns; column++)
        self->failed |= !row.cells[column];
    if (!self->failed)
        self->rows = cgr_grow(self->arena, self->rows, self->count, sizeof row, self->error);
    self->failed |= !self->rows;
    if (!self->failed)
        self->rows[self->count++] = row;
}

/* Pads by characters, not bytes. */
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

cgr_status table_print(const table *self)
{
    if (self->failed)
        return self->error->status;
    size_t widths[TABLE_MOST_COLUMNS] = {0};
    for (const table_row *row = self->rows; row < self->rows + self->count; row++)
        for (size_t column = 0; column + 1 < self->columns; column++) {
            size_t length = strnlen(row->cells[column], MAX_WIDTH);
            widths[column] = length > widths[column] ? length : widths[column];
        }
    for (const table_row *row = self->rows; row < self->rows + self->count; row++) {
        size_t end = self->columns;
        while (end > 1 && !row->cells[end - 1][0])
            end--;
        for (size_t column = 0; column < end; column++)
            print_cell(row->cells[column], column + 1 < end ? widths[column] : 0);
        putchar('\n');
    }
    return CGR_OK;
}
