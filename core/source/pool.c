/* Caching, shuffling and repeating. */
#include "source/pool.h"

#include <cgraph/random.h>

#include <stdlib.h>
#include <string.h>

/* Without a cache, this much data is shuffled at a time. */
enum {
    SHUFFLED_BYTES = 32 << 20
};

static size_t memory_limit(const cgri_pool *pool)
{
    return cgr_arena_config(pool->feed.arena)->max_memory;
}

static cgr_status fail_memory(cgri_pool *pool, const char *what)
{
    return CGR_FAIL(&pool->fault, CGR_ERROR_LIMIT,
                    "%s is past the memory limit of %zu bytes (max_memory)", what,
                    memory_limit(pool));
}

static size_t weight(const cgri_pool *pool, const cgri_block *block)
{
    return block->bytes + (block->rows / pool->window * sizeof(cgri_place));
}

/* Takes over the caller's hold on the block. */
static cgr_status append(cgri_pool *pool, cgri_blocks *blocks, const cgri_block *block)
{
    if (blocks->count == blocks->capacity) {
        const cgri_block **items = cgr_grow(pool->feed.arena, blocks->items, blocks->capacity,
                                            sizeof *items, &pool->fault);
        if (!items) {
            cgr_arena_release(block->arena);
            return pool->fault.status;
        }
        blocks->items = items;
        blocks->capacity++;
    }
    blocks->items[blocks->count++] = block;
    blocks->bytes += weight(pool, block);
    return CGR_OK;
}

static void drop_first(const cgri_pool *pool, cgri_blocks *blocks, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        blocks->bytes -= weight(pool, blocks->items[i]);
        cgr_arena_release(blocks->items[i]->arena);
    }
    blocks->count -= count;
    for (size_t i = 0; i < blocks->count; i++)
        blocks->items[i] = blocks->items[count + i];
}

static uint64_t draw(cgri_pool *pool)
{
    return cgr_random_bits(pool->key, pool->draws++);
}

static void begin_pass(cgri_pool *pool, uint64_t pass)
{
    pool->pass = pass;
    pool->key = cgr_random_bits(cgr_random_key(pool->seed, "source"), pass);
    pool->draws = pool->taken = 0;
    pool->pass_over = false;
    cgri_feed_start(&pool->feed, pool->shuffle && !pool->cache, draw(pool));
}

void cgri_pool_start(cgri_pool *pool, uint64_t pass)
{
    drop_first(pool, &pool->blocks, pool->blocks.count);
    if (!pool->cache_full)
        drop_first(pool, &pool->cached, pool->cached.count);
    pool->rest = (cgri_place){0};
    pool->rest_rows = pool->place_count = pool->dealt = 0;
    pool->fault.status = CGR_OK;
    begin_pass(pool, pass);
}

void cgri_pool_close(cgri_pool *pool)
{
    drop_first(pool, &pool->blocks, pool->blocks.count);
    drop_first(pool, &pool->cached, pool->cached.count);
    cgri_feed_close(&pool->feed);
}

static cgr_status next_block(cgri_pool *pool, const cgri_block **block)
{
    if (!pool->cache)
        return cgri_feed_next(&pool->feed, block, &pool->fault);
    while (!pool->cache_full) {
        if (cgri_feed_next(&pool->feed, block, &pool->fault) ||
            (*block && append(pool, &pool->cached, *block)))
            return pool->fault.status;
        if (pool->cached.bytes > memory_limit(pool))
            return fail_memory(pool, "the data for \"cache\"");
        pool->cache_full = !*block;
    }
    *block = pool->taken < pool->cached.count ? pool->cached.items[pool->taken] : NULL;
    cgr_arena_retain(*block ? (*block)->arena : NULL);
    return CGR_OK;
}

static bool has_enough(const cgri_pool *pool)
{
    if (pool->rest_rows / pool->window < pool->batch_size)
        return false;
    size_t bytes = pool->blocks.bytes;
    return !pool->shuffle ||
           (!pool->cache && (bytes >= SHUFFLED_BYTES || bytes >= memory_limit(pool) / 2));
}

/* A batch of windows is always whole, so its size is known before its rows are. */
static bool batch_fits(const cgri_pool *pool)
{
    if (pool->timed && pool->feed.row_bytes > memory_limit(pool) / pool->batch_size / pool->window)
        return false;
    return pool->cache || pool->blocks.bytes <= memory_limit(pool);
}

static cgr_status take_blocks(cgri_pool *pool)
{
    while (!has_enough(pool)) {
        const cgri_block *block = NULL;
        if (next_block(pool, &block) || (block && append(pool, &pool->blocks, block)))
            return pool->fault.status;
        if (!block) {
            pool->pass_over = true;
            break;
        }
        pool->taken++;
        pool->rest_rows += block->rows;
        if (!batch_fits(pool))
            return fail_memory(pool, "the data for one batch");
    }
    return CGR_OK;
}

/* Sorting by a random rank forgets the order of arrival, so a cache changes nothing. */
static int compare_ranks(const void *one, const void *other, void *key)
{
    uint64_t a = cgr_random_bits(*(uint64_t *)key, (*(const cgri_block *const *)one)->identity);
    uint64_t b = cgr_random_bits(*(uint64_t *)key, (*(const cgri_block *const *)other)->identity);
    return (a > b) - (a < b);
}

static cgr_status cut_windows(cgri_pool *pool, size_t count)
{
    if (count > pool->place_capacity) {
        size_t capacity = count + (pool->place_capacity / 2);
        cgri_place *places = cgr_alloc(pool->feed.arena, capacity, sizeof *places, &pool->fault);
        if (!places)
            return pool->fault.status;
        pool->places = places;
        pool->place_capacity = capacity;
    }
    cgri_place next = pool->rest;
    for (size_t i = 0; i < count; i++) {
        pool->places[i] = next;
        next.row += pool->window;
        while (next.row > 0 && next.row >= pool->blocks.items[next.block]->rows)
            next.row -= pool->blocks.items[next.block++]->rows;
    }
    pool->rest = next;
    pool->rest_rows -= count * pool->window;
    pool->place_count = count;
    pool->dealt = 0;
    return CGR_OK;
}

/* While more rows are to come, those that make no whole batch wait for them. */
static cgr_status refill(cgri_pool *pool)
{
    drop_first(pool, &pool->blocks, pool->rest.block);
    pool->rest.block = 0;
    if (pool->pass_over)
        begin_pass(pool, pool->pass + 1);
    size_t kept = pool->blocks.count;
    if (take_blocks(pool))
        return pool->fault.status;
    if (pool->shuffle && pool->blocks.count > kept)
        qsort_r((void *)(pool->blocks.items + kept), pool->blocks.count - kept,
                sizeof *pool->blocks.items, compare_ranks, &(uint64_t){draw(pool)});

    size_t windows = pool->rest_rows / pool->window;
    bool last = pool->pass_over && !(pool->timed && pool->repeat);
    return cut_windows(pool, last ? windows : windows - (windows % pool->batch_size));
}

static const cgr_nest *deal(cgri_pool *pool)
{
    cgri_place *places = pool->places + pool->dealt;
    size_t left = pool->place_count - pool->dealt;
    size_t count = left < pool->batch_size ? left : pool->batch_size;
    for (size_t i = 0; pool->shuffle && i < count; i++) {
        size_t chosen = i + (size_t)(draw(pool) % (left - i));
        cgri_place place = places[chosen];
        places[chosen] = places[i];
        places[i] = place;
    }
    pool->dealt += count;
    return cgri_batch_new(pool, places, count, &pool->fault);
}

cgr_status cgri_pool_next(cgri_pool *pool, const cgr_nest **batch, cgr_error *error)
{
    *batch = NULL;
    while (!*batch && !pool->fault.status) {
        if (pool->place_count - pool->dealt >= (pool->timed ? pool->batch_size : 1))
            *batch = deal(pool);
        else if (pool->pass_over && (!pool->repeat || pool->taken == 0))
            return CGR_OK;
        else
            pool->fault.status = refill(pool);
    }
    if (pool->fault.status)
        *error = pool->fault;
    return pool->fault.status;
}
