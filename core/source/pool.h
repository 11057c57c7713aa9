/* A pool takes blocks from a feed, cuts their rows into windows and deals those out in batches.
 * Without time, a window is one row. */
#ifndef CORE_SOURCE_POOL_H
#define CORE_SOURCE_POOL_H

#include "source/feed.h"

/* Where a window starts. It may run on into the next blocks. */
typedef struct cgri_place {
    size_t block, row;
} cgri_place;

/* Each is retained while it is here. */
typedef struct cgri_blocks {
    const cgri_block **items;
    size_t count, capacity;
    size_t bytes;
} cgri_blocks;

typedef struct cgri_pool {
    /* Set by the owner. */
    cgri_feed feed;
    size_t batch_size, window;
    bool timed, shuffle, repeat, cache;
    uint64_t seed;

    cgri_blocks cached;
    bool cache_full;

    uint64_t pass;
    uint64_t key, draws; /* of this pass's random numbers */
    size_t taken;        /* blocks of this pass */
    bool pass_over;

    cgri_blocks blocks;
    cgri_place *places; /* of the windows that were last cut */
    size_t place_count, place_capacity, dealt;
    cgri_place rest; /* the first row that is in no window yet */
    size_t rest_rows;

    cgr_error fault;
} cgri_pool;

/* As cgr_source_start and cgr_source_next. */
void cgri_pool_start(cgri_pool *pool, uint64_t pass);
cgr_status cgri_pool_next(cgri_pool *pool, const cgr_nest **batch, cgr_error *error);

void cgri_pool_close(cgri_pool *pool);

/* New: a copy of these windows. */
const cgr_nest *cgri_batch_new(const cgri_pool *pool, const cgri_place *places, size_t count,
                               cgr_error *error);

#endif
