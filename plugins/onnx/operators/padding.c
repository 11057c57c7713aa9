/* Operators that make a tensor larger by adding to its ends: Pad and Tile. */
#include "../compute.h"
#include "../translator.h"

#include <inttypes.h>

enum {
    X,
    PADS,
    FILL,
    AXES
};

typedef enum pad_mode {
    CONSTANT,
    EDGE,
    REFLECT,
    WRAP
} pad_mode;

/* Along one axis. A negative number cuts. */
typedef struct margins {
    int64_t before, after;
} margins;

static int64_t added(int64_t margin)
{
    return margin > 0 ? margin : 0;
}

static cgr_status read_margins(const translation *self, margins each[CGR_MAX_RANK])
{
    cgr_error *error = self->call->error;
    const cgr_shape *shape = cgr_tensor_shape(self->inputs[X]);
    integers pads = attribute_integers(self, "pads"), axes = {0};
    bool marked[CGR_MAX_RANK];
    if (!pads.given &&
        (read_integers(self, PADS, "pads", &pads) || read_integers(self, AXES, "axes", &axes) ||
         read_axes(self, axes, shape->rank, marked)))
        return error->status;
    size_t count = axes.given ? axes.count : shape->rank;
    if (pads.count != 2 * count)
        return DAMAGED(error, "\"pads\" needs %zu numbers, but has %zu", 2 * count, pads.count);
    cgr_shape result = *shape;
    for (size_t i = 0; i < count; i++) {
        size_t axis = axes.given ? ((size_t)axes.items[i] + shape->rank) % shape->rank : i;
        int64_t before = pads.items[i], after = pads.items[count + i];
        double size = (double)shape->dims[axis];
        if (size + (double)before + (double)after < 0 || (double)before < -size ||
            (double)after < -size)
            return DAMAGED(error,
                           "pads of %" PRId64 " and %" PRId64 " cut more than axis %zu of %s",
                           before, after, axis, cgr_shape_label(shape).text);
        if (set_size(self, &result, axis, size + (double)before + (double)after))
            return error->status;
        each[axis] = (margins){before, after};
    }
    return check_room(self, &result);
}

/* The element that stands at this place beyond the ends of an axis. */
static int64_t source_of(pad_mode mode, int64_t place, int64_t size)
{
    if (mode == EDGE || size == 1)
        return place < 0 ? 0 : size - 1;
    int64_t period = mode == WRAP ? size : 2 * (size - 1);
    place = (place % period + period) % period;
    return place < size ? place : period - place;
}

/* The `count` places from `first` on, which all lie beyond one end. */
static const cgr_tensor *mirrored(cgr_call *call, const cgr_tensor *x, size_t axis, pad_mode mode,
                                  int64_t first, size_t count)
{
    cgr_shape shape = *cgr_tensor_shape(x);
    int64_t size = (int64_t)shape.dims[axis];
    if (!size)
        return CGR_REFUSE(call, "axis %zu has no elements to pad with", axis);
    size_t start = (size_t)source_of(mode, first, size);
    shape.dims[axis] = count;
    if (mode == EDGE)
        return compute_expand(call, compute_slice(call, x, axis, start, 1, 1), &shape);
    if (count < (size_t)size)
        return compute_slice(call, x, axis, start, count, mode == WRAP ? 1 : -1);
    const cgr_tensor *places = constant_list(call, count, NULL);
    int64_t *numbers = cgr_tensor_data(places);
    for (size_t i = 0; places && i < count; i++)
        numbers[i] = source_of(mode, first + (int64_t)i, size);
    return cgr_emit(call, "gather", CGR_INPUTS(x, places), CGR_ATTRIBUTES((double)axis));
}

/* Cuts come first, so only what is left is mirrored. */
static const cgr_tensor *pad_axis(cgr_call *call, const cgr_tensor *x, size_t axis, pad_mode mode,
                                  margins ends, const cgr_tensor *fill)
{
    cgr_shape shape = *cgr_tensor_shape(x);
    int64_t size = (int64_t)shape.dims[axis] - added(-ends.before) - added(-ends.after);
    x = compute_slice(call, x, axis, (size_t)added(-ends.before), (size_t)size, 1);
    if (!x)
        return NULL;
    const cgr_tensor *parts[3];
    size_t count = 0;
    for (int after = 0; after < 2; after++) {
        int64_t margin = after ? ends.after : ends.before;
        shape.dims[axis] = (size_t)added(margin);
        if (after)
            parts[count++] = x;
        if (margin > 0)
            parts[count++] = mode == CONSTANT ? compute_expand(call, fill, &shape)
                                              : mirrored(call, x, axis, mode,
                                                         after ? size : -margin, (size_t)margin);
    }
    return compute_concat(call, count, parts, axis);
}

static const cgr_tensor *read_fill(const translation *self)
{
    cgr_call *call = self->call;
    cgr_dtype dtype = tensor_dtype(self->inputs[X]);
    if (self->opset < 11 || !self->inputs[FILL])
        return cgr_cast(call, cgr_scalar(call, (float)attribute_real(self, "value", 0)), dtype);
    return read_scalar(self, FILL, "constant_value", dtype);
}

static const cgr_tensor *pad(const translation *self)
{
    margins each[CGR_MAX_RANK] = {0};
    size_t mode;
    if (attribute_choice(self, "mode", CGR_NAMES("constant", "edge", "reflect", "wrap"), &mode) ||
        read_margins(self, each))
        return NULL;
    const cgr_tensor *x = self->inputs[X], *fill = mode == CONSTANT ? read_fill(self) : cgr_none();
    for (size_t axis = 0; x && fill && axis < tensor_rank(x); axis++)
        x = pad_axis(self->call, x, axis, (pad_mode)mode, each[axis], fill);
    return fill ? x : NULL;
}

static const cgr_tensor *tile(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *x = self->inputs[X];
    const cgr_shape *shape = cgr_tensor_shape(x);
    cgr_shape result = *shape;
    integers repeats;
    if (read_integers(self, 1, "repeats", &repeats))
        return NULL;
    if (repeats.count != shape->rank)
        return CGR_REFUSE(call, "\"repeats\" needs %zu numbers, but has %zu", shape->rank,
                          repeats.count);
    for (size_t axis = 0; axis < shape->rank; axis++)
        if (set_size(self, &result, axis, (double)shape->dims[axis] * (double)repeats.items[axis]))
            return NULL;
    if (check_room(self, &result))
        return NULL;
    if (!cgr_shape_count(&result))
        return cgr_tensor_new(call->arena, &result, NULL, call->error);
    for (size_t axis = shape->rank; axis-- > 0;) {
        cgr_shape blocks =
            CGR_SHAPE(cgr_shape_span(shape, 0, axis), 1,
                      shape->dims[axis] * cgr_shape_span(&result, axis + 1, result.rank));
        if (repeats.items[axis] > 1)
            x = compute_expand(call, cgr_reshape(call, x, &blocks),
                               &CGR_SHAPE((size_t)repeats.items[axis], 1));
    }
    return cgr_reshape(call, x, &result);
}

const translator padding_translators[] = {
    TRANSLATOR("Pad", pad, 1, 1,
               TAKES(TEXT("mode"), INTEGERS("pads", .required = true), REAL("value")), .until = 10),
    TRANSLATOR("Pad", pad, 2, 4, TAKES(TEXT("mode")), .since = 11),
    TRANSLATOR("Tile", tile, 2, 2, NULL),
    {0},
};
