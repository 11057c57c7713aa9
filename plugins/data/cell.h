/* From the text of a table's cell to an element. */
#ifndef DATA_CELL_H
#define DATA_CELL_H

#include "columns.h"

/* Beside a decimal comma, "1.234" may well mean 1234; and so may "1,234" beside a decimal point. */
typedef struct rivalry {
    bool saw_rival;
    char doubtful[sizeof "-123.456"];
} rivalry;

/* One for each file. */
typedef struct cell_reader {
    const cgr_reading *reading;
    locale_t numbers;
    cgr_text copy; /* of the cell; its error is the reader's */
    bool decimal_commas;
    rivalry points, commas; /* in the whole file */
    rivalry *column_commas; /* in each wanted column */
} cell_reader;

/* Notes a decimal comma in a cell that may not be wanted. */
void cell_glance(cell_reader *self, const char *text);

/* The bytes of a string go to `scratch`. */
cgr_status cell_read(cell_reader *self, const column *wanted, cgr_string cell, cgr_arena *scratch,
                     void *element);

#endif
