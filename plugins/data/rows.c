/* Stacking rows. They gather in scratch space, since their number shows only at the end. */
#include "rows.h"

enum {
    BLOCK_BYTES = 128 << 10
};

typedef struct stack {
    size_t leaves, row_bytes;
    size_t *sizes;  /* of each leaf of one row */
    char **columns; /* the rows so far */
    size_t count, capacity;
    cgr_arena *arena;
} stack;

static cgr_status make_room(stack *self, const cgr_nest *layout, cgr_arena *scratch,
                            cgr_error *error)
{
    const cgr_nest *leaves = cgr_nest_flatten(scratch, layout, 0, error);
    self->leaves = cgr_nest_size(leaves);
    self->sizes = cgr_alloc(scratch, self->leaves, sizeof *self->sizes, error);
    self->columns = cgr_alloc(scratch, self->leaves, sizeof *self->columns, error);
    if (!leaves || !self->sizes || !self->columns)
        return error->status;
    for (size_t i = 0; i < self->leaves; i++) {
        self->sizes[i] = cgr_shape_bytes(cgr_tensor_shape(cgr_nest_item(leaves, i)));
        self->row_bytes += self->sizes[i];
    }
    self->capacity = 1 + (BLOCK_BYTES / (self->row_bytes + 1));
    for (size_t i = 0; i < self->leaves; i++) {
        self->columns[i] = cgr_alloc(scratch, self->capacity, self->sizes[i], error);
        if (!self->columns[i])
            return error->status;
    }
    return CGR_OK;
}

static const cgr_nest *next_column(void *user, const cgr_path *path, const cgr_nest *const *items,
                                   cgr_error *error)
{
    (void)path;
    stack *self = user;
    cgr_shape shape = *cgr_tensor_shape(items[0]);
    if (cgr_shape_insert(&shape, 0, self->count, error))
        return NULL;
    return cgr_tensor_new(self->arena, &shape, *self->columns++, error);
}

cgr_status rows_collect(cgr_reading *reading, const cgr_nest *layout, row_reader *read_row,
                        cgr_arena *arena, cgr_arena *scratch, const cgr_nest **rows)
{
    cgr_error *error = reading->error;
    stack self = {.arena = arena};
    if (make_room(&self, layout, scratch, error))
        return error->status;
    row_slots slots = {.scratch = scratch};
    slots.leaves = cgr_duplicate(scratch, self.columns, self.leaves, sizeof(char *), error);
    if (!slots.leaves)
        return error->status;

    cgr_status status = CGR_OK;
    for (size_t text_bytes = 0; self.count < self.capacity && text_bytes < BLOCK_BYTES;) {
        slots.text_bytes = 0;
        status = read_row(reading, &slots);
        if (status || slots.text_bytes == 0)
            break;
        text_bytes += slots.text_bytes;
        self.count++;
        for (size_t i = 0; i < self.leaves; i++)
            slots.leaves[i] += self.sizes[i];
    }
    if (self.count == 0)
        return status;
    *rows = cgr_nest_map(arena, 1, &layout, 0, next_column, &self, error);
    return *rows ? status : error->status;
}
