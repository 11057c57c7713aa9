/* From the text of a table's cell to an element. */
#ifndef DATA_CELL_H
#define DATA_CELL_H

#include "columns.h"

/* One for each file. */
typedef struct cell_reader {
    locale_t numbers;
    cgr_text copy; /* of the cell; its error is the reader's */
    bool decimal_commas;

    /* Beside a decimal comma, "1.234" may well mean 1234. */
    bool saw_comma;
    char doubtful[sizeof "-123.456"];
} cell_reader;

/* Notes a decimal comma in a cell that may not be wanted. */
void cell_glance(cell_reader *self, const char *text);

/* The bytes of a string go to `scratch`. */
cgr_status cell_read(cell_reader *self, const column *wanted, cgr_string cell, cgr_arena *scratch,
                     void *element);

#endif
