/* Reading and checking a window's attributes. */
#include "window.h"

#include <inttypes.h>

static cgr_status read_axis(const cgr_node *node, window_use use, size_t index, double taps,
                            window_axis *axis, cgr_error *error)
{
    const double *attributes = node->attributes + index;
    const cgr_shape *x = node->inputs[0];
    int32_t least_padding = use == WINDOW_PADDED ? 0 : -INT32_MAX;
    int64_t *given = use == WINDOW_TRANSPOSED ? &axis->positions : &axis->pixels;
    if (read_whole((double)x->dims[x->rank - 3 + index], 0, "an image's size", given, error) ||
        read_whole(taps, 1, "a window's size", &axis->taps, error) ||
        read_whole(attributes[STRIDES], 0, "a stride", &axis->stride, error) ||
        read_whole(attributes[DILATIONS], 0, "a dilation", &axis->dilation, error) ||
        read_whole(attributes[PADDING_BEFORE], least_padding, "padding", &axis->before, error) ||
        read_whole(attributes[PADDING_AFTER], least_padding, "padding", &axis->after, error))
        return error->status;
    axis->stride += axis->stride == 0;
    axis->dilation += axis->dilation == 0;
    return CGR_OK;
}

static cgr_status count_positions(window_axis *axis, const char *name, cgr_error *error)
{
    int64_t padded = axis->before + axis->pixels + axis->after;
    if (padded < window_extent(axis))
        return REFUSE(error,
                      "a window of %s %" PRId64 " does not fit an image whose %s is %" PRId64
                      " with its padding",
                      name, window_extent(axis), name, padded);
    int64_t positions = (padded - window_extent(axis)) / axis->stride + 1;
    return read_whole((double)positions, 1, "the result's size", &axis->positions, error);
}

static cgr_status count_pixels(window_axis *axis, const char *name, cgr_error *error)
{
    int64_t full = (axis->positions - 1) * axis->stride + window_extent(axis);
    int64_t cut = axis->before + axis->after;
    if (axis->positions == 0)
        return REFUSE(error, "needs an image whose %s is at least 1", name);
    if (cut > full)
        return REFUSE(error, "cannot cut a padding of %" PRId64 " from a %s of %" PRId64, cut, name,
                      full);
    return read_whole((double)(full - cut), 0, "the result's size", &axis->pixels, error);
}

cgr_status window_read(const cgr_node *node, window_use use, double height, double width,
                       window *result, cgr_error *error)
{
    const cgr_shape *x = node->inputs[0];
    if (x->rank < x->outer + 3)
        return REFUSE(error,
                      "needs images [height,width,channels] after any outer axes, but got %s",
                      cgr_shape_label(x).text);
    result->images = cgr_shape_span(x, 0, x->rank - 3);
    for (size_t i = 0; i < 2; i++) {
        window_axis *axis = &result->axes[i];
        const char *name = i == 0 ? "height" : "width";
        if (read_axis(node, use, i, i == 0 ? height : width, axis, error) ||
            (use == WINDOW_TRANSPOSED ? count_pixels : count_positions)(axis, name, error))
            return error->status;
    }
    return CGR_OK;
}

cgr_shape window_result(const cgr_node *node, window_use use, const window *frame, size_t channels)
{
    cgr_shape shape = *node->inputs[0];
    for (size_t i = 0; i < 2; i++) {
        const window_axis *axis = &frame->axes[i];
        shape.dims[shape.rank - 3 + i] =
            (size_t)(use == WINDOW_TRANSPOSED ? axis->pixels : axis->positions);
    }
    shape.dims[shape.rank - 1] = channels;
    return shape;
}
