/* The rows of a CSV file, as cells of text. */
#ifndef DATA_SHEET_H
#define DATA_SHEET_H

#include <cgraph/plugin.h>

typedef struct sheet_row {
    cgr_string *cells; /* a NUL follows each */
    size_t count;
    size_t filled; /* cells up to the last that is not blank */
    size_t line;   /* on which the row begins, from 1 */
    char delimiter;
} sheet_row;

typedef struct sheet sheet;

/* Lives in the reading's arena. With NUL for the delimiter, it reads the text under each that is
 * likely: the one in a first line "sep=", tab, comma and semicolon. */
sheet *sheet_new(cgr_reading *reading, char delimiter);

/* Gives the next row, valid until the next call; NULL at the end. A line of only spaces is none.
 * Until the sheet is settled a line comes once for each delimiter, and one that has only blank
 * cells or has misplaced quotes is passed over. */
cgr_status sheet_next(sheet *self, const sheet_row **row);

/* The first bytes of the file. */
cgr_string sheet_start(const sheet *self);

/* Keeps only the delimiter of the latest row. If a space follows each there, then spaces outside
 * quotes are padding from now on. */
void sheet_settle(sheet *self);

/* Without outer spaces, tabs and no-break spaces. */
cgr_string trimmed(cgr_string text);

#endif
