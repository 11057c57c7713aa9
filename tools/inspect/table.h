/* Text in columns, for a terminal. */
#ifndef TOOLS_TABLE_H
#define TOOLS_TABLE_H

#include <cgraph/text.h>

enum {
    TABLE_MOST_COLUMNS = 5
};

typedef struct table_row {
    const char *cells[TABLE_MOST_COLUMNS];
} table_row;

/* Start it with its first three fields. As with cgr_text, only the end needs a test. */
typedef struct table {
    cgr_arena *arena;
    cgr_error *error;
    size_t columns;
    table_row *rows;
    size_t count;
    bool failed;
} table;

/* The cells are borrowed. A NULL one is an earlier failure. */
void table_add(table *self, table_row row);
#define TABLE_ADD(self, ...) table_add(self, (table_row){{__VA_ARGS__}})

cgr_status table_print(const table *self);

#endif
