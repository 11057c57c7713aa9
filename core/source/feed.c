/* Reading files in turn, and holding every block to the shapes of the first. */
#include "source/feed.h"

#include <cgraph/file.h>
#include <cgraph/random.h>
#include <cgraph/structure.h>
#include <cgraph/tensor.h>

/* Bytes that a leaf takes beside its data, and an arena beside what it holds. */
enum {
    LEAF_OVERHEAD = 512,
    ARENA_OVERHEAD = 2048
};

static void close_lane(cgri_lane *lane)
{
    cgr_arena_release(lane->reading.arena);
    lane->reading.arena = NULL;
}

void cgri_feed_close(cgri_feed *feed)
{
    for (size_t i = 0; i < CGRI_LANES; i++)
        close_lane(&feed->lanes[i]);
}

void cgri_feed_start(cgri_feed *feed, bool mixed, uint64_t key)
{
    cgri_feed_close(feed);
    feed->width = mixed ? CGRI_LANES : 1;
    feed->begun = feed->turn = 0;
    feed->fault.status = CGR_OK;
    for (size_t i = 0; i < feed->files.count; i++) {
        size_t place = mixed ? (size_t)(cgr_random_bits(key, i) % (i + 1)) : i;
        feed->order[i] = feed->order[place];
        feed->order[place] = i;
    }
}

static cgr_status open_lane(cgri_feed *feed, cgri_lane *lane)
{
    cgr_error *error = &feed->fault;
    size_t file = feed->order[feed->begun++];
    cgr_reading *reading = &lane->reading;
    *lane = (cgri_lane){.reading = feed->model, .identity = cgr_random_bits(0, file)};
    reading->name = feed->files.paths[file];
    reading->error = error;
    reading->arena = cgr_arena_new(cgr_arena_config(feed->arena), error);
    if (!reading->arena)
        return error->status;
    if (!reading->records) {
        reading->file = cgr_file_open(reading->arena, reading->name, error);
        if (!reading->file)
            return error->status;
    }
    return feed->type->begin ? feed->type->begin(reading) : CGR_OK;
}

static const cgr_nest *outline_leaf(void *user, const cgr_path *path, const cgr_nest *const *items,
                                    cgr_error *error)
{
    (void)path;
    cgri_feed *feed = user;
    const cgr_shape *given = cgr_tensor_shape(items[0]);
    if (!given || given->rank == 0)
        return CGR_FAIL_NULL(error, CGR_ERROR_VALUE, "expected a tensor of rows, got %s",
                             cgr_nest_label(items[0]).text);
    cgr_shape row = *given;
    cgr_shape_remove(&row, 0);
    feed->leaves++;
    feed->row_bytes += cgr_shape_bytes(&row);
    return cgr_tensor_wrap(feed->arena, &row, NULL, error);
}

typedef struct survey {
    cgri_block *block;
    size_t leaves;
} survey;

static cgr_status add_column(void *user, const cgr_path *path, const cgr_nest *const *items,
                             cgr_error *error)
{
    (void)path;
    survey *so_far = user;
    cgri_block *block = so_far->block;
    const void *data = cgr_tensor_data(items[1]);
    const cgr_shape *shape = cgr_tensor_shape(items[1]);
    if (data && so_far->leaves == 0)
        block->rows = shape->dims[0];
    cgr_shape expected = *cgr_tensor_shape(items[0]);
    if (cgr_shape_insert(&expected, 0, block->rows, error))
        return error->status;
    if (!data || !cgr_shape_equal(shape, &expected))
        return CGR_FAIL(error, CGR_ERROR_VALUE, "expected %s, to go with the rows before, got %s",
                        cgr_shape_label(&expected).text, cgr_nest_label(items[1]).text);

    block->columns[so_far->leaves++] = data;
    block->bytes += cgr_shape_bytes(shape) + LEAF_OVERHEAD;
    size_t strings = shape->dtype == CGR_STRING ? cgr_shape_count(shape) : 0;
    for (size_t i = 0; i < strings; i++)
        block->bytes += ((const cgr_string *)data)[i].size;
    return CGR_OK;
}

static cgri_block *make_block(cgri_feed *feed, cgr_arena *arena, const cgr_nest *rows)
{
    cgr_error *error = &feed->fault;
    if (!feed->layout) {
        feed->leaves = feed->row_bytes = 0;
        feed->layout = cgr_nest_map(feed->arena, 1, &rows, 0, outline_leaf, feed, error);
    }
    cgri_block *block = feed->layout ? cgr_alloc(arena, 1, sizeof *block, error) : NULL;
    if (!block)
        return NULL;
    *block = (cgri_block){.arena = arena,
                          .bytes = ARENA_OVERHEAD,
                          .columns = cgr_alloc(arena, feed->leaves, sizeof(char *), error)};
    const cgr_nest *nests[] = {feed->layout, rows};
    survey so_far = {.block = block};
    return block->columns && !cgr_nest_visit(2, nests, 0, add_column, &so_far, error) ? block
                                                                                      : NULL;
}

/* NULL if no row came. A failure is left in the feed's fault. */
static const cgri_block *read_block(cgri_feed *feed, cgri_lane *lane)
{
    const cgr_config *config = cgr_arena_config(feed->arena);
    cgr_arena *arena = cgr_arena_new(config, &feed->fault);
    cgr_arena *scratch = arena ? cgr_arena_new(config, &feed->fault) : NULL;
    const cgr_nest *rows = NULL;
    if (scratch)
        feed->fault.status = feed->type->read(&lane->reading, arena, scratch, &rows);
    cgri_block *block = rows ? make_block(feed, arena, rows) : NULL;
    cgr_arena_release(scratch);

    if (!rows)
        close_lane(lane);
    else if (!block)
        cgr_error_prefix(&feed->fault, "%.500s: ", lane->reading.name);
    if (!block || block->rows == 0) {
        cgr_arena_release(arena);
        return NULL;
    }
    block->identity = lane->identity++;
    return block;
}

static bool is_drained(const cgri_feed *feed)
{
    for (size_t i = 0; i < feed->width; i++)
        if (feed->lanes[i].reading.arena)
            return false;
    return feed->begun == feed->files.count;
}

cgr_status cgri_feed_next(cgri_feed *feed, const cgri_block **block, cgr_error *error)
{
    *block = NULL;
    while (!*block && !feed->fault.status && !is_drained(feed)) {
        cgri_lane *lane = &feed->lanes[feed->turn++ % feed->width];
        if (!lane->reading.arena && feed->begun < feed->files.count)
            feed->fault.status = open_lane(feed, lane);
        if (lane->reading.arena && !feed->fault.status)
            *block = read_block(feed, lane);
    }
    if (*block || !feed->fault.status)
        return CGR_OK;
    *error = feed->fault;
    return error->status;
}
