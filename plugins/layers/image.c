/* grayscale, image-binary and image-crop: preprocessing that keeps an image's integer dtype. */
#include "axes.h"
#include "layers.h"

#include <math.h>

static const cgr_tensor *finish_channel(cgr_call *call, const cgr_tensor *channel, cgr_dtype dtype)
{
    channel = cgr_cast(call, channel, dtype);
    return cgr_get_flag(call->options, "keep_rank") ? channel : drop_last_axis(call, channel);
}

/* Above float32's error in a sum of bytes, so that gray 90 does not become 89.99999 and then 89. */
static const float byte_margin = 1e-4F;

/* The instance is the tensor of weights. */
static const cgr_nest *grayscale(cgr_call *call, const cgr_tensor *tensor)
{
    const cgr_shape *shape = cgr_tensor_shape(tensor);
    size_t channels = cgr_shape_last(cgr_tensor_shape(call->instance));
    if (!with_features(call, tensor))
        return NULL;
    if (cgr_shape_last(shape) != channels)
        return CGR_REFUSE(call, "has weights for %zu channels, but got %s", channels,
                          cgr_shape_label(shape).text);
    const cgr_tensor *kernel = cgr_reshape(call, call->instance, &CGR_SHAPE(channels, 1));
    const cgr_tensor *margin =
        shape->dtype == CGR_UINT8 ? add_last_axis(call, cgr_scalar(call, byte_margin)) : cgr_none();
    const cgr_tensor *gray =
        cgr_emit(call, "dense", CGR_INPUTS(cgr_cast(call, tensor, CGR_FLOAT32), kernel, margin),
                 CGR_NO_ATTRIBUTES);
    return finish_channel(call, gray,
                          cgr_dtype_is_integer(shape->dtype) ? shape->dtype : CGR_FLOAT32);
}

static cgr_status read_weights(cgr_load *load)
{
    load->instance = read_flat_list(load, "weights");
    return load->instance ? CGR_OK : load->error->status;
}

const cgr_type grayscale_type = CGR_TYPE(
    "grayscale", .help = "The weighted sum of the last axis. Integers keep their dtype, truncated.",
    .create = read_weights,
    .options = CGR_OPTIONS(
        CGR_OPTION("weights", CGR_OPTION_NUMBERS, "[0.299, 0.587, 0.114]", "One for each channel."),
        KEEP_RANK_OPTION),
    .methods = EACH_LEAF(grayscale));

/* A quantile with one boundary is a comparison that keeps NaN. */
static const cgr_nest *binary(cgr_call *call, const cgr_tensor *tensor)
{
    const cgr_shape *shape = cgr_tensor_shape(tensor);
    const cgr_tensor *sum =
        reduce_axes(call, with_features(call, tensor), CGR_SUM, shape->rank - 1, shape->rank);
    float above = nextafterf((float)cgr_get_number(call->options, "threshold"), INFINITY);
    const cgr_tensor *boundary = add_last_axis(call, cgr_scalar(call, above));
    return finish_channel(call, cgr_binary(call, "quantile", sum, boundary), shape->dtype);
}

const cgr_type image_binary_type =
    CGR_TYPE("image-binary",
             .help = "1 where the last axis sums to more than a threshold, else 0; same dtype.",
             .options = CGR_OPTIONS(
                 CGR_OPTION("threshold", CGR_OPTION_NUMBER, "0", "The largest sum that gives 0."),
                 KEEP_RANK_OPTION),
             .methods = EACH_LEAF(binary));

static const cgr_nest *crop(cgr_call *call, const cgr_tensor *tensor)
{
    if (!with_image(call, tensor))
        return NULL;
    const cgr_shape *shape = cgr_tensor_shape(tensor);
    size_t down = shape->rank - 3;
    size_t x = cgr_get_size(call->options, "x");
    size_t y = cgr_get_size(call->options, "y");
    size_t width = cgr_get_size(call->options, "width");
    size_t height = cgr_get_size(call->options, "height");
    if (y + height > shape->dims[down] || x + width > shape->dims[down + 1])
        return CGR_REFUSE(call, "needs an image of at least %zu rows and %zu columns, but got %s",
                          y + height, x + width, cgr_shape_label(shape).text);
    return slice_axis(call, slice_axis(call, tensor, down, y, height), down + 1, x, width);
}

static cgr_status check_corner(cgr_load *load)
{
    return require_not_negative(load, "x") != CGR_OK ? load->error->status
                                                     : require_not_negative(load, "y");
}

const cgr_type image_crop_type = CGR_TYPE(
    "image-crop", .help = "Cuts a rectangle out of [..., height, width, channels].",
    .create = check_corner,
    .options = CGR_OPTIONS(CGR_OPTION("x", CGR_OPTION_INTEGER, "0", "The first column to keep."),
                           CGR_OPTION("y", CGR_OPTION_INTEGER, "0", "The first row to keep."),
                           CGR_OPTION("width", CGR_OPTION_SIZE, CGR_REQUIRED, "How many columns."),
                           CGR_OPTION("height", CGR_OPTION_SIZE, CGR_REQUIRED, "How many rows.")),
    .methods = EACH_LEAF(crop));
