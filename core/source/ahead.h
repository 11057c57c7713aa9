/* A queue of batches that a second thread fills. While it runs, the pool is that thread's. */
#ifndef CORE_SOURCE_AHEAD_H
#define CORE_SOURCE_AHEAD_H

#include "source/pool.h"

#include <pthread.h>

typedef struct cgri_ahead {
    cgri_pool *pool;
    size_t depth; /* the most batches to keep ready; 0 for no thread */

    pthread_t thread;
    bool running;

    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t changed;
    const cgr_nest **ring;
    size_t capacity, first, count;
    bool working; /* either thread clears it to end the work */
} cgri_ahead;

#define CGRI_AHEAD(pool_) \
    ((cgri_ahead){        \
        .pool = (pool_), .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER})

/* Starts the thread, unless `depth` is 0. Batches that are ready stay so. */
cgr_status cgri_ahead_start(cgri_ahead *ahead, size_t depth, cgr_error *error);

/* Ends the thread and releases the batches that are ready. */
void cgri_ahead_clear(cgri_ahead *ahead);

/* The pool's next batch, with or without a thread. */
cgr_status cgri_ahead_next(cgri_ahead *ahead, const cgr_nest **batch, cgr_error *error);

#endif
