/* Linking the axes of a whole graph, and telling from their marks which is a state's batch. */
#include "links.h"

static cgr_status enter(axis_links *self, const frame *place)
{
    cgr_arena *arena = self->call->arena;
    cgr_error *error = self->call->error;
    self->wires = place->wires;
    self->classes = cgr_alloc(arena, place->graph->needed_count, sizeof *self->classes, error);
    for (size_t i = 0; self->classes && i < place->graph->needed_count; i++) {
        const char *key = cgr_format(arena, error, "%p", (const void *)place->wires[i]);
        axis_class *own = key ? cgr_map_get(self->by_tensor, key) : NULL;
        if (key && !own)
            own = cgr_alloc(arena, tensor_rank(place->wires[i]), sizeof *own, error);
        if (!own || cgr_map_put(self->by_tensor, key, own, error))
            return error->status;
        self->classes[i] = own;
    }
    return self->classes ? CGR_OK : error->status;
}

static cgr_status follow_frame(axis_links *self, const frame *place)
{
    if (enter(self, place))
        return self->call->error->status;
    for (const node *each = place->graph->first; each; each = each->next)
        if (!each->bodies)
            links_follow(self, each);
    return CGR_OK;
}

axis_links *rows_follow(cgr_call *call, const frame *main, const ports *ends)
{
    axis_links *self = cgr_alloc(call->arena, 1, sizeof *self, call->error);
    if (!self || (self->by_tensor = cgr_map_new(call->arena, call->error)) == NULL)
        return NULL;
    self->call = call;
    for (const frame *body = main->next; body; body = body->next)
        if (follow_frame(self, body))
            return NULL;
    if (follow_frame(self, main))
        return NULL;
    for (size_t i = 0; i < ends->states.count; i++) {
        const port *state = &ends->states.items[i];
        carry_first(self, state->wire, rank_of(self, state->wire), state->next, 0);
    }
    for (size_t i = 0; i < ends->inputs.count; i++)
        if (rank_of(self, ends->inputs.items[i].wire) > 1)
            mark(self, ends->inputs.items[i].wire, 0, LEADING);
    self->input = ends->inputs.count ? cgr_tensor_shape(call->arguments[0]) : NULL;
    return self;
}

/* The one axis that has the mark `wanted` and not `unwanted`; CGR_NO_AXIS if none has. */
static size_t axis_with(axis_links *self, const wire *state, unsigned wanted, unsigned unwanted)
{
    size_t found = CGR_NO_AXIS;
    for (size_t axis = 0; axis < rank_of(self, state); axis++) {
        const axis_class *own = class_of(self, state, axis);
        if (own && (own->marks & wanted) && !(own->marks & unwanted))
            found = found == CGR_NO_AXIS ? axis : UNCLEAR_AXIS;
    }
    return found;
}

/* Where the first input is [T,B,F] or [B], its shape alone does not tell a batch from a sample.
 * Then only a product does, in a state that has no axis of 1 to be the batch instead. */
static size_t axis_without_leader(axis_links *self, const wire *state)
{
    const cgr_shape *input = self->input, *shape = shape_of(self, state);
    size_t rank = input ? input->rank : 0;
    size_t rows = rank == 1 || rank == 3 ? input->dims[rank / 2] : 1;
    bool single = rank < 2 || input->dims[0] == 1, has_one = false, fits = false;
    for (size_t axis = 0; axis < shape->rank; axis++) {
        const axis_class *own = class_of(self, state, axis);
        has_one |= shape->dims[axis] == 1;
        fits |= own && !(own->marks & MIXED) && shape->dims[axis] == rows;
    }
    if (!fits)
        return single ? CGR_NO_AXIS : UNCLEAR_AXIS;
    size_t axis = axis_with(self, state, PRODUCT_ROWS, MIXED);
    return axis < shape->rank && shape->dims[axis] == rows && !(single && has_one) ? axis
                                                                                   : UNCLEAR_AXIS;
}

/* In a state that is one row, any axis of size 1 serves as the batch. */
static size_t single_axis(const cgr_shape *shape)
{
    for (size_t axis = 0; axis < shape->rank; axis++)
        if (shape->dims[axis] == 1)
            return axis;
    return CGR_NO_AXIS;
}

size_t rows_axis(axis_links *self, const port *pair, size_t dynamic)
{
    const wire *state = pair->wire->needed ? pair->wire : pair->next;
    size_t axis = axis_with(self, state, CELL_ROWS, 0);
    if (axis == CGR_NO_AXIS)
        axis = dynamic;
    if (axis != CGR_NO_AXIS)
        return axis;
    axis = axis_with(self, state, LEADING, MIXED);
    if (axis == CGR_NO_AXIS && self->cell_rows != 1)
        axis = axis_without_leader(self, state);
    const axis_class *own = class_of(self, state, axis);
    if (axis != CGR_NO_AXIS)
        return own && (own->marks & LOST) ? UNCLEAR_AXIS : axis;
    return self->cell_rows > 1 ? UNCLEAR_AXIS : single_axis(shape_of(self, state));
}
