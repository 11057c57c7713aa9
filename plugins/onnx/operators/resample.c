/* Tables of where each element of the result comes from, and the steps that follow them. */
#include "resample.h"
#include "../compute.h"

#include <math.h>

/* Where this element of the result lies among the input's. */
static float position(alignment mode, const stretch *along, size_t index)
{
    float x = (float)index, last = (float)along->from - 1, scale = along->scale;
    switch (mode) {
    case HALF_PIXEL_SYMMETRIC:
        return (float)along->from / 2 * (1 - (float)along->to / along->length) +
               (x + 0.5F) / scale - 0.5F;
    case ALIGN_CORNERS:
        return along->to > 1 ? x * last / (along->length - 1) : 0;
    case ASYMMETRIC:
        return x / scale;
    case TF_HALF_PIXEL_FOR_NN:
        return (x + 0.5F) / scale;
    case TF_CROP_AND_RESIZE:
        return along->to > 1 ? along->start * last +
                                   x * (along->end - along->start) * last / ((float)along->to - 1)
                             : (along->start + along->end) / 2 * last;
    default:
        return mode == PYTORCH_HALF_PIXEL && along->to == 1 ? 0 : (x + 0.5F) / scale - 0.5F;
    }
}

/* Beyond its ends, an axis repeats them. */
static int64_t inside(const stretch *along, double place)
{
    return (int64_t)fmin(fmax(place, 0), (double)along->from - 1);
}

static double nearest(nearest_rule rule, const stretch *along, double place)
{
    if (rule == ROUND_PREFER_FLOOR)
        return ceil(place - 0.5);
    if (rule == ROUND_PREFER_CEIL)
        return floor(place + 0.5);
    bool up = rule == CEIL || (rule == FLOOR_UNLESS_SHRINKING && along->scale < 1);
    return up ? ceil(place) : floor(place);
}

/* How far from its position an element of the result draws on the input. */
static double reach(const sampling *how, const stretch *along)
{
    return how->antialias && along->scale < 1 ? 1 / (double)along->scale : 1;
}

/* A triangle of weights around `center`, as one column of the tables [taps,to]. */
static void weigh(const sampling *how, const stretch *along, double center, size_t taps,
                  int64_t *places, float *weights)
{
    double radius = reach(how, along), sum = 0;
    center = fmin(fmax(center, -radius / 2), (double)along->from - 1 + radius / 2);
    for (size_t tap = 0; tap < taps; tap++) {
        double place = floor(center - radius) + 1 + (double)tap;
        places[tap * along->to] = inside(along, place);
        bool excluded = how->exclude_outside && (double)places[tap * along->to] != place;
        double weight = excluded ? 0 : fmax(1 - fabs(place - center) / radius, 0);
        weights[tap * along->to] = (float)weight;
        sum += weight;
    }
    for (size_t tap = 0; tap < taps; tap++)
        weights[tap * along->to] /= (float)sum;
}

/* With the sizes of a table for this axis, to broadcast against a tensor of this rank. */
static cgr_shape table_shape(cgr_shape sizes, size_t axis, size_t rank)
{
    for (size_t later = axis + 1; later < rank; later++)
        sizes.dims[sizes.rank++] = 1;
    return sizes;
}

/* The taps come before the axis, so that their sum adds long rows. */
static const cgr_tensor *mix(cgr_call *call, const cgr_tensor *picked, const cgr_tensor *weights,
                             cgr_shape result, size_t axis)
{
    cgr_shape table = *cgr_tensor_shape(weights), split = result;
    if (cgr_shape_insert(&split, axis, table.dims[0], call->error))
        return NULL;
    table = table_shape(table, axis, result.rank);
    bool marked[CGR_MAX_RANK] = {0};
    marked[axis] = true;
    const cgr_tensor *terms = compute_binary(call, "multiply", cgr_reshape(call, picked, &split),
                                             cgr_reshape(call, weights, &table));
    return cgr_reshape(call, compute_reduce(call, terms, CGR_SUM, marked), &result);
}

const cgr_tensor *resample(const translation *self, const cgr_tensor *x, const sampling *how,
                           const stretch *along)
{
    cgr_call *call = self->call;
    if (!x)
        return NULL;
    size_t taps = how->linear ? (size_t)ceil(2 * reach(how, along)) : 1, axis = along->axis;
    cgr_shape list = {.dtype = CGR_INT64, .rank = 1}, result = *cgr_tensor_shape(x);
    if (set_size(self, &list, 0, (double)taps * (double)along->to) || check_room(self, &list))
        return NULL;
    result.dims[axis] = list.dims[0];
    if (check_room(self, &result))
        return NULL;
    result.dims[axis] = along->to;
    const cgr_tensor *places = cgr_tensor_new(call->arena, &list, NULL, call->error);
    const cgr_tensor *weights =
        how->linear ? cgr_tensor_new(call->arena, &CGR_SHAPE(taps, along->to), NULL, call->error)
                    : cgr_none();
    if (!places || !weights)
        return NULL;
    int64_t *numbers = cgr_tensor_data(places);
    for (size_t i = 0; i < along->to; i++) {
        double center = (double)position(how->alignment, along, i);
        if (how->linear)
            weigh(how, along, center, taps, numbers + i, (float *)cgr_tensor_data(weights) + i);
        else
            numbers[i] = inside(along, nearest(how->nearest, along, center));
    }
    const cgr_tensor *picked =
        cgr_emit(call, "gather", CGR_INPUTS(x, places), CGR_ATTRIBUTES((double)axis));
    return how->linear ? mix(call, picked, weights, result, axis) : picked;
}

const cgr_tensor *extrapolate(cgr_call *call, const cgr_tensor *y, const cgr_tensor *fill,
                              const stretch *along)
{
    if (!y)
        return NULL;
    cgr_shape shape = table_shape(CGR_SHAPE(along->to), along->axis, tensor_rank(y));
    shape.dtype = CGR_BOOL;
    const cgr_tensor *mask = cgr_tensor_new(call->arena, &shape, NULL, call->error);
    bool *outside = cgr_tensor_data(mask), any = false;
    for (size_t i = 0; mask && i < along->to; i++) {
        float place = position(TF_CROP_AND_RESIZE, along, i);
        any |= outside[i] = place < 0 || place > (float)along->from - 1;
    }
    return mask && !any ? y : compute_where(call, mask, fill, y);
}
