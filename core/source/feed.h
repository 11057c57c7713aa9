/* A feed has a source's type decode its files, and gives the rows in blocks. */
#ifndef CORE_SOURCE_FEED_H
#define CORE_SOURCE_FEED_H

#include "source/files.h"

#include <cgraph/source.h>

/* What one `read` gave. It lives in its arena. */
typedef struct cgri_block {
    cgr_arena *arena;
    uint64_t identity; /* the same in every pass */
    size_t rows;
    size_t bytes;         /* about what it takes in memory */
    const char **columns; /* the data of each leaf */
} cgri_block;

/* An open file. */
typedef struct cgri_lane {
    cgr_reading reading;
    uint64_t identity; /* of its next block */
} cgri_lane;

enum {
    CGRI_LANES = 10
};

typedef struct cgri_feed {
    /* Set by the owner. A host's records count as one file. */
    cgr_arena *arena;
    const cgr_source_type *type;
    cgr_reading model; /* what every reading starts from */
    cgri_files files;
    size_t *order; /* room for an index for each file */

    /* The shapes of one row; known from the first block on. */
    const cgr_nest *layout;
    size_t leaves, row_bytes;

    size_t begun; /* files of this pass */
    cgri_lane lanes[CGRI_LANES];
    size_t width, turn;
    cgr_error fault; /* waits behind the block that it came with */
} cgri_feed;

/* Starts a pass. Mixed, the files come in an order that the key decides, several at a time. */
void cgri_feed_start(cgri_feed *feed, bool mixed, uint64_t key);

/* Gives a block of at least one row, whose arena the caller releases, or NULL at the end. */
cgr_status cgri_feed_next(cgri_feed *feed, const cgri_block **block, cgr_error *error);

void cgri_feed_close(cgri_feed *feed);

#endif
