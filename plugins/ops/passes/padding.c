/* Zeros that are joined to the ends of an image become the padding of the convolution that reads
 * it, so the image is not copied. A slice of the result, as in a causal convolution, takes padding
 * away. */
#include "../networks/window.h"
#include "layout.h"

#include <cgraph/option.h>

#include <string.h>

static bool is_zeros(cgr_call *call, const cgr_value *value)
{
    const float *numbers =
        is_worth_copying(value) ? cgr_tensor_data(cgr_evaluate(call, value->tensor)) : NULL;
    for (size_t i = 0, count = count_of(value); numbers && i < count; i++)
        if (numbers[i] != 0)
            return false;
    return numbers != NULL;
}

/* The axis of the image that the concat joins along; the rank if a reshape has mixed it. */
static size_t joined_axis(const layout *image, const cgr_node *concat)
{
    size_t along = (size_t)concat->attributes[0], before = 1;
    for (size_t i = 0; i < image->shape.rank; i++) {
        size_t size = image->shape.dims[image->order.axes[i]];
        if (size == concat->outputs->dims[along] &&
            before == cgr_shape_span(concat->outputs, 0, along))
            return image->order.axes[i];
        before *= size;
    }
    return image->shape.rank;
}

/* Takes one concat off the image, and adds to the attributes of the convolution. */
static bool peel(cgr_call *call, layout *image, double *attributes)
{
    const cgr_node *concat = viewed(image->stored)->producer;
    if (!is_op(concat, &concat_op) || concat->input_count > 3 || !cgr_shape_count(&image->shape))
        return false;
    size_t axis = joined_axis(image, concat), height = image->shape.rank - 3;
    if ((axis != height && axis != height + 1) || image->shape.dims[axis] > CGR_MAX_SIZE / 2)
        return false;
    size_t along = (size_t)concat->attributes[0], last = concat->input_count - 1;
    size_t inner = last && is_zeros(call, concat->operands[0]);
    if (inner + 1 < last || (inner < last && !is_zeros(call, concat->operands[last])) ||
        !count_of(concat->operands[inner]))
        return false;
    double *before = &attributes[PADDING_BEFORE + axis - height];
    double *after = &attributes[PADDING_AFTER + axis - height];
    if (*before + *after > CGR_MAX_SIZE / 2)
        return false;
    *before += inner ? (double)concat->inputs[0]->dims[along] : 0;
    *after += inner < last ? (double)concat->inputs[last]->dims[along] : 0;
    image->shape.dims[axis] = concat->inputs[inner]->dims[along];
    image->stored = concat->operands[inner];
    return true;
}

/* Whether this axis of the convolution's result is its y (0) or its x (1); otherwise 2. */
static size_t window_side(const cgr_node *conv, const layout *result, size_t axis)
{
    size_t height = conv->outputs->rank - 3, before = 1, side = 0;
    for (size_t i = 0; result->order.axes[i] != axis; i++)
        before *= result->shape.dims[result->order.axes[i]];
    while (side < 2 && (conv->outputs->dims[height + side] != result->shape.dims[axis] ||
                        cgr_shape_span(conv->outputs, 0, height + side) != before))
        side++;
    return side;
}

/* Positions that a slice drops are not computed, if less padding is enough to leave them out. */
static const cgr_nest *crop(cgr_call *call, const cgr_node *slice)
{
    layout result = layout_of(slice->operands[0], slice->inputs[0]);
    const cgr_node *conv = private_producer(result.stored);
    size_t axis = (size_t)slice->attributes[0];
    double start = slice->attributes[1], count = slice->attributes[2], step = slice->attributes[3];
    if (!is_op(conv, &conv_op) || !private_producer(slice->operands[0]) ||
        (step != 0 && step != 1) || !cgr_shape_count(slice->outputs))
        return cgr_none();
    size_t side = window_side(conv, &result, axis);
    if (side == 2)
        return cgr_none();
    double attributes[WINDOW_ATTRIBUTES];
    memcpy(attributes, conv->attributes, sizeof attributes);
    double stride = fmax(attributes[STRIDES + side], 1);
    attributes[PADDING_BEFORE + side] -= start * stride;
    attributes[PADDING_AFTER + side] -= ((double)result.shape.dims[axis] - start - count) * stride;
    if (attributes[PADDING_BEFORE + side] < 0 || attributes[PADDING_AFTER + side] < 0)
        return cgr_none();
    const cgr_tensor *cropped =
        cgr_emit(call, "conv",
                 CGR_INPUTS(operand_of(conv, LAYER_X), operand_of(conv, LAYER_KERNEL),
                            operand_of(conv, LAYER_BIAS)),
                 (cgr_attributes){WINDOW_ATTRIBUTES, attributes});
    cgr_shape stored = *slice->outputs;
    for (size_t i = 0; i < stored.rank; i++)
        stored.dims[i] = slice->outputs->dims[result.order.axes[i]];
    return in_place_of(call, slice,
                       layout_restore(call, plain(call, cropped, &stored), result.order));
}

static const cgr_nest *rewrite(cgr_call *call, const cgr_node *node)
{
    if (is_op(node, &slice_op))
        return crop(call, node);
    if (!is_op(node, &conv_op))
        return cgr_none();
    layout image = layout_of(node->operands[LAYER_X], node->inputs[LAYER_X]);
    double *attributes = cgr_duplicate(call->arena, node->attributes, node->attribute_count,
                                       sizeof *attributes, call->error);
    if (!attributes)
        return NULL;
    size_t peeled = 0;
    while (peel(call, &image, attributes))
        peeled++;
    if (!peeled)
        return cgr_none();
    const cgr_tensor *result =
        cgr_emit(call, "conv",
                 CGR_INPUTS(layout_arrange(call, &image, order_plain()),
                            operand_of(node, LAYER_KERNEL), operand_of(node, LAYER_BIAS)),
                 (cgr_attributes){node->attribute_count, attributes});
    return in_place_of(call, node, result);
}

const cgr_pass padding_pass = CGR_PASS(
    "padding", .help = "Turns zeros before a convolution, and a slice after it, into its padding",
    .rewrite = rewrite);
