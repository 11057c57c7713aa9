/* Reading a window from a node's attributes, and finding the largest element under it. */
#include "window.h"
#include "../compute.h"

#include <inttypes.h>

enum {
    NOTSET,
    VALID,
    SAME_UPPER,
    SAME_LOWER
};

/* Item `index` of a list of `count`, if the node has the list. */
static cgr_status read_item(const translation *self, const char *name, size_t count, size_t index,
                            int64_t least, int64_t *item)
{
    integers list = attribute_integers(self, name);
    if (list.given && list.count != count)
        return DAMAGED(self->call->error, "\"%s\" needs %zu numbers, but has %zu", name, count,
                       list.count);
    *item = list.given ? list.items[index] : *item;
    if (*item < least || *item > CGR_MAX_SIZE)
        return DAMAGED(self->call->error, "\"%s\" must be from %" PRId64 " to %d, but is %" PRId64,
                       name, least, CGR_MAX_SIZE, *item);
    return CGR_OK;
}

/* A stride longer than the window may leave elements over. A pool then skips some at each end, as
 * if its padding were negative, while a convolution starts at the first. */
static void pad_evenly(sweep *along, int64_t reach, bool lower, bool pool)
{
    int64_t total = (along->length - 1) / along->stride * along->stride + reach - along->length;
    int64_t before = (total + lower) / 2;
    if (total >= 0) {
        along->before = before;
        along->after = total - before;
    } else if (pool) {
        along->skipped = -before;
    }
}

static cgr_status place_stops(const translation *self, size_t padding, bool pool, sweep *along)
{
    int64_t reach = (along->size - 1) * along->dilation + 1;
    if (padding == SAME_UPPER || padding == SAME_LOWER)
        pad_evenly(along, reach, padding == SAME_LOWER, pool);
    int64_t end = along->before + along->length - along->skipped;
    int64_t room = end + along->after - reach;
    int64_t rounding = attribute_integer(self, "ceil_mode", 0) ? along->stride - 1 : 0;
    if (room + rounding < 0)
        return DAMAGED(self->call->error,
                       "a window of %" PRId64 " does not fit a padded length of %" PRId64, reach,
                       room + reach);
    int64_t last = (room + rounding) / along->stride;
    if (rounding && last * along->stride >= end && last * along->stride > room)
        last--; /* rounding up adds no window that starts in the padding */
    along->stops = last + 1;
    along->overhang = last * along->stride > room ? last * along->stride - room : 0;
    return CGR_OK;
}

/* Of a transposed convolution, whose padding is cut from the result. A result that is asked to be
 * longer than the windows reach grows at its end. */
static cgr_status place_cuts(const translation *self, size_t padding, size_t axis, sweep *along)
{
    size_t count = tensor_rank(self->inputs[0]) - 2;
    int64_t extra = 0, wanted = 0;
    if (read_item(self, "output_padding", count, axis, 0, &extra) ||
        read_item(self, "output_shape", count, axis, 0, &wanted))
        return self->call->error->status;
    if (along->length > CGR_MAX_SIZE)
        return DAMAGED(self->call->error, "an image's size must be at most %d", CGR_MAX_SIZE);
    bool sized = attribute_find(self->node, "output_shape");
    if (sized || padding == SAME_UPPER || padding == SAME_LOWER) {
        int64_t total = (along->length - 1) * along->stride + extra +
                        (along->size - 1) * along->dilation + 1 -
                        (sized ? wanted : along->length * along->stride);
        along->before = total > 0 ? (total + (padding != SAME_UPPER)) / 2 : 0;
        along->after = total - along->before;
    }
    along->after -= extra;
    return CGR_OK;
}

static cgr_status read_sweep(const translation *self, const cgr_shape *kernel, size_t axis,
                             sweep *along)
{
    const cgr_shape *image = cgr_tensor_shape(self->inputs[0]);
    size_t count = image->rank - 2, padding;
    along->length = (int64_t)image->dims[2 + axis];
    along->size = kernel ? (int64_t)kernel->dims[2 + axis] : 0;
    if (attribute_choice(self, "auto_pad", CGR_NAMES("NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"),
                         &padding) ||
        read_item(self, "kernel_shape", count, axis, 1, &along->size) ||
        read_item(self, "strides", count, axis, 1, &along->stride) ||
        read_item(self, "dilations", count, axis, 1, &along->dilation) ||
        read_item(self, "pads", 2 * count, axis, 0, &along->before) ||
        read_item(self, "pads", 2 * count, count + axis, 0, &along->after))
        return self->call->error->status;
    if (kernel && along->size != (int64_t)kernel->dims[2 + axis])
        return DAMAGED(self->call->error, "\"kernel_shape\" disagrees with the weights, %s",
                       cgr_shape_label(kernel).text);
    if (padding != NOTSET && (along->before || along->after))
        return DAMAGED(self->call->error, "has both \"pads\" and \"auto_pad\"");
    return window_is_transposed(self) ? place_cuts(self, padding, axis, along)
                                      : place_stops(self, padding, !kernel, along);
}

cgr_status window_read(const translation *self, const cgr_shape *kernel, window *result)
{
    const cgr_shape *image = cgr_tensor_shape(self->inputs[0]);
    cgr_error *error = self->call->error;
    if (image->rank != 3 && image->rank != 4)
        return UNSUPPORTED(
            error, "only windows in one and two dimensions are supported, but the input is %s",
            cgr_shape_label(image).text);
    if (kernel && kernel->rank != image->rank)
        return DAMAGED(error, "weights of %s do not fit %s", cgr_shape_label(kernel).text,
                       cgr_shape_label(image).text);
    result->rows = result->columns =
        (sweep){.length = 1, .size = 1, .stride = 1, .dilation = 1, .stops = 1};
    if (image->rank == 4 && read_sweep(self, kernel, 0, &result->rows))
        return error->status;
    return read_sweep(self, kernel, image->rank - 3, &result->columns);
}

/* [stops,size]: each element's place, where padding repeats the window's nearest real element. */
static const cgr_tensor *places(cgr_call *call, const sweep *along)
{
    const cgr_shape shape = {
        .dtype = CGR_INT64, .rank = 2, .dims = {(size_t)along->stops, (size_t)along->size}};
    const cgr_tensor *table = cgr_tensor_new(call->arena, &shape, NULL, call->error);
    int64_t *next = cgr_tensor_data(table);
    for (int64_t stop = 0; table && stop < along->stops; stop++) {
        int64_t place = sweep_place(along, stop, 0);
        if (place < 0)
            place += (along->dilation - 1 - place) / along->dilation * along->dilation;
        for (int64_t element = 0; element < along->size; element++) {
            int64_t own = sweep_place(along, stop, element);
            place = own >= 0 && own < along->length ? own : place;
            *next++ = place;
        }
    }
    return table;
}

/* [stops,elements] over both axes: row·row_step + column·column_step. */
static const cgr_tensor *offsets(cgr_call *call, const window *moves, int64_t row_step,
                                 int64_t column_step)
{
    const cgr_tensor *rows = compute_binary(call, "multiply", places(call, &moves->rows),
                                            constant_integer(call, row_step, CGR_INT64));
    const cgr_tensor *columns = compute_binary(call, "multiply", places(call, &moves->columns),
                                               constant_integer(call, column_step, CGR_INT64));
    const cgr_tensor *both =
        compute_binary(call, "add", compute_unsqueeze(call, compute_unsqueeze(call, rows, 1), 3),
                       compute_unsqueeze(call, columns, 1));
    return both ? cgr_reshape(call, both,
                              &CGR_SHAPE(cgr_shape_span(cgr_tensor_shape(both), 0, 2),
                                         cgr_shape_span(cgr_tensor_shape(both), 2, 4)))
                : NULL;
}

/* [planes,1,1]: where each channel of each image starts. */
static const cgr_tensor *plane_starts(cgr_call *call, size_t planes, size_t area)
{
    const cgr_tensor *indices =
        cgr_reshape(call, constant_range(call, planes), &CGR_SHAPE(planes, 1, 1));
    return compute_binary(call, "multiply", indices,
                          constant_integer(call, (int64_t)area, CGR_INT64));
}

const cgr_tensor *window_argmax(const translation *self, const cgr_tensor *image,
                                const window *moves)
{
    cgr_call *call = self->call;
    cgr_shape shape = *cgr_tensor_shape(image);
    size_t planes = cgr_shape_span(&shape, 0, 2), area = cgr_shape_span(&shape, 2, 4);
    const cgr_tensor *read = offsets(call, moves, moves->columns.length, 1);
    const cgr_tensor *named = attribute_integer(self, "storage_order", 0)
                                  ? offsets(call, moves, 1, moves->rows.length)
                                  : read;
    const cgr_tensor *flat = cgr_reshape(call, image, &CGR_SHAPE(planes, area));
    const cgr_tensor *under = cgr_emit(call, "gather", CGR_INPUTS(flat, read), CGR_ATTRIBUTES(1));
    const cgr_tensor *best = cgr_emit(call, "argmax", CGR_INPUTS(under), CGR_NO_ATTRIBUTES);
    const cgr_tensor *choices =
        compute_binary(call, "add", plane_starts(call, planes, area), named);
    const cgr_tensor *chosen =
        cgr_emit(call, "gather_elements", CGR_INPUTS(choices, compute_unsqueeze(call, best, 2)),
                 CGR_ATTRIBUTES(2));
    shape.dims[2] = (size_t)moves->rows.stops;
    shape.dims[3] = (size_t)moves->columns.stops;
    return cgr_reshape(call, chosen, &shape);
}
