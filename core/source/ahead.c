/* Reading ahead. The queue holds batches alone: at the end or a failure the thread stops, and the
 * pool says the same again to whoever asks next. */
#include "source/ahead.h"

#include <string.h>

/* More would gain nothing, and the ring is allocated whole. */
enum {
    DEEPEST = 4096
};

static void *work(void *user)
{
    cgri_ahead *ahead = user;
    pthread_mutex_lock(&ahead->lock);
    while (ahead->working) {
        if (ahead->count >= ahead->depth) {
            pthread_cond_wait(&ahead->changed, &ahead->lock);
            continue;
        }
        pthread_mutex_unlock(&ahead->lock);
        const cgr_nest *batch = NULL;
        cgr_error repeated_later;
        cgri_pool_next(ahead->pool, &batch, &repeated_later);
        pthread_mutex_lock(&ahead->lock);
        if (batch)
            ahead->ring[(ahead->first + ahead->count++) % ahead->capacity] = batch;
        else
            ahead->working = false;
        pthread_cond_signal(&ahead->changed);
    }
    pthread_mutex_unlock(&ahead->lock);
    return NULL;
}

static void stop(cgri_ahead *ahead)
{
    if (!ahead->running)
        return;
    pthread_mutex_lock(&ahead->lock);
    ahead->working = false;
    pthread_cond_signal(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
    pthread_join(ahead->thread, NULL);
    ahead->running = false;
}

/* NULL once the queue is empty and will stay so. */
static const cgr_nest *take(cgri_ahead *ahead)
{
    const cgr_nest *batch = NULL;
    pthread_mutex_lock(&ahead->lock);
    while (ahead->working && ahead->count == 0)
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    if (ahead->count > 0) {
        batch = ahead->ring[ahead->first];
        ahead->first = (ahead->first + 1) % ahead->capacity;
        ahead->count--;
        pthread_cond_signal(&ahead->changed);
    }
    pthread_mutex_unlock(&ahead->lock);
    return batch;
}

static cgr_status widen_ring(cgri_ahead *ahead, size_t capacity, cgr_error *error)
{
    const cgr_nest **ring = cgr_alloc(ahead->pool->feed.arena, capacity, sizeof *ring, error);
    if (!ring)
        return error->status;
    for (size_t i = 0; i < ahead->count; i++)
        ring[i] = ahead->ring[(ahead->first + i) % ahead->capacity];
    ahead->ring = ring;
    ahead->capacity = capacity;
    ahead->first = 0;
    return CGR_OK;
}

cgr_status cgri_ahead_start(cgri_ahead *ahead, size_t depth, cgr_error *error)
{
    stop(ahead);
    depth = depth < DEEPEST ? depth : DEEPEST;
    if (depth > ahead->capacity && widen_ring(ahead, depth, error))
        return error->status;
    ahead->depth = depth;
    if (depth == 0)
        return CGR_OK;
    ahead->working = true;
    int failure = pthread_create(&ahead->thread, NULL, work, ahead);
    ahead->running = !failure;
    if (!failure)
        return CGR_OK;
    ahead->working = false;
    return CGR_FAIL(error, CGR_ERROR_MEMORY, "cannot start a thread: %s", strerror(failure));
}

void cgri_ahead_clear(cgri_ahead *ahead)
{
    stop(ahead);
    while (ahead->count > 0)
        cgr_nest_release(take(ahead));
}

cgr_status cgri_ahead_next(cgri_ahead *ahead, const cgr_nest **batch, cgr_error *error)
{
    *batch = take(ahead);
    return *batch ? CGR_OK : cgri_pool_next(ahead->pool, batch, error);
}
