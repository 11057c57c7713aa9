/* Copying windows out of blocks, into a nest that depends on none of them. */
#include "source/pool.h"

#include "value/node.h"

#include <cgraph/structure.h>

#include <string.h>

typedef struct gathering {
    const cgri_pool *pool;
    const cgri_place *places;
    size_t count;
    cgr_arena *arena;
    size_t leaf;
} gathering;

static void copy_windows(const gathering *self, size_t row_bytes, char *target)
{
    const cgri_block *const *blocks = self->pool->blocks.items;
    for (size_t i = 0; i < self->count; i++) {
        cgri_place place = self->places[i];
        for (size_t left = self->pool->window; left > 0; place = (cgri_place){place.block + 1, 0}) {
            const cgri_block *block = blocks[place.block];
            size_t rows = block->rows - place.row < left ? block->rows - place.row : left;
            memcpy(target, block->columns[self->leaf] + (place.row * row_bytes), rows * row_bytes);
            target += rows * row_bytes;
            left -= rows;
        }
    }
}

static const cgr_nest *gather_leaf(void *user, const cgr_path *path, const cgr_nest *const *items,
                                   cgr_error *error)
{
    (void)path;
    gathering *self = user;
    const cgr_shape *row = cgr_tensor_shape(items[0]);
    cgr_shape shape = *row;
    if ((self->pool->timed && cgr_shape_insert(&shape, 0, self->pool->window, error)) ||
        cgr_shape_insert(&shape, 0, self->count, error))
        return NULL;
    shape.outer = shape.rank - row->rank;
    const cgr_tensor *tensor = cgr_tensor_new(self->arena, &shape, NULL, error);
    if (!tensor)
        return NULL;
    copy_windows(self, cgr_shape_bytes(row), cgr_tensor_data(tensor));
    self->leaf++;

    cgr_string *strings = cgr_tensor_data(tensor);
    size_t count = shape.dtype == CGR_STRING ? cgr_shape_count(&shape) : 0;
    for (size_t i = 0; i < count; i++) {
        strings[i].bytes = cgri_bytes_copy(self->arena, strings[i], error);
        if (!strings[i].bytes)
            return NULL;
    }
    return tensor;
}

const cgr_nest *cgri_batch_new(const cgri_pool *pool, const cgri_place *places, size_t count,
                               cgr_error *error)
{
    cgr_arena *arena = cgr_arena_new(cgr_arena_config(pool->feed.arena), error);
    gathering self = {.pool = pool, .places = places, .count = count, .arena = arena};
    const cgr_nest *batch =
        arena ? cgr_nest_map(arena, 1, &pool->feed.layout, 0, gather_leaf, &self, error) : NULL;
    if (!batch)
        cgr_arena_release(arena);
    return batch;
}
