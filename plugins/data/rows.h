/* For formats that come a row at a time. */
#ifndef DATA_ROWS_H
#define DATA_ROWS_H

#include <cgraph/plugin.h>

typedef struct row_slots {
    char **leaves;      /* where each leaf's elements go */
    cgr_arena *scratch; /* for the bytes of strings */
    size_t text_bytes;  /* the reader adds the size of what it read; it stays 0 at the end */
} row_slots;

typedef cgr_status row_reader(cgr_reading *reading, row_slots *slots);

/* Does the work of a source's `read`. `layout` has the shapes of one row. */
cgr_status rows_collect(cgr_reading *reading, const cgr_nest *layout, row_reader *read_row,
                        cgr_arena *arena, cgr_arena *scratch, const cgr_nest **rows);

#endif
