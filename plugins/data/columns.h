/* What the option "columns" of a table asks for, and where a header has it. */
#ifndef DATA_COLUMNS_H
#define DATA_COLUMNS_H

#include "sheet.h"

#include <locale.h>

/* One cell of each row, and the element of a leaf that it fills. */
typedef struct column {
    const char *name;
    size_t leaf, offset; /* in bytes */
    cgr_dtype dtype;
    const cgr_nest *categories; /* a list of texts, or NULL */
    const cgr_map *indices;     /* from each category to its place among the list's items */
    const void *missing;        /* the element for an empty cell, or NULL */
} column;

typedef struct table {
    column *columns;
    size_t count;
    const cgr_nest *layout; /* the shapes of one row */
    char delimiter;         /* NUL to let each file show it */
    const char *empty_rows; /* "keep", "skip" or NULL */
    locale_t locale;        /* C, with the letters of Unicode, whatever the host's is */
} table;

/* Fills in the columns and the layout. */
cgr_status columns_read(cgr_arena *arena, const cgr_nest *json, table *result, cgr_error *error);

/* -1 if the column has no such category. */
int64_t category_index(const column *self, const char *name);

/* Reads up to the header and settles the sheet. Sets the index of each column's cell. */
cgr_status header_find(cgr_reading *reading, sheet *rows, size_t *cells, const sheet_row **header);

#endif
