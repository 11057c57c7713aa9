/* The kinds of normalisation, at inference. */
#include "../compute.h"
#include "../translator.h"

#include <inttypes.h>

enum {
    X,
    SCALE,
    OFFSET,
    MEAN,
    VARIANCE
};

static const cgr_tensor *deviation(const translation *self, const cgr_tensor *variance)
{
    double epsilon = attribute_real(self, "epsilon", 1e-5);
    return compute_unary(self->call, "sqrt", compute_affine(self->call, variance, 1, epsilon));
}

/* The inputs from the scale to `last` must have this shape. */
static cgr_status check_inputs(const translation *self, size_t last, const cgr_shape *shape)
{
    for (size_t i = SCALE; i <= last; i++)
        if (!cgr_shape_equal(cgr_tensor_shape(self->inputs[i]), shape))
            return UNSUPPORTED(self->call->error, "input %zu must be %s, but is %s", i,
                               cgr_shape_label(shape).text,
                               cgr_shape_label(cgr_tensor_shape(self->inputs[i])).text);
    return CGR_OK;
}

/* With a scale and an offset for each index of axis 1. */
static const cgr_tensor *per_channel(cgr_call *call, const cgr_tensor *x, const cgr_tensor *scale,
                                     const cgr_tensor *offset)
{
    if (!x || !scale)
        return NULL;
    cgr_shape column = *cgr_tensor_shape(scale);
    while (column.rank + 1 < tensor_rank(x))
        column.dims[column.rank++] = 1;
    const cgr_tensor *scaled =
        compute_binary(call, "multiply", x, cgr_reshape(call, scale, &column));
    return compute_binary(call, "add", scaled, cgr_reshape(call, offset, &column));
}

/* "momentum" concerns only training, which is refused. Without "spatial", which opset 9 dropped,
 * each position has statistics of its own. */
static const cgr_tensor *batch_normalization(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *const *inputs = self->inputs;
    const cgr_shape *shape = cgr_tensor_shape(inputs[X]);
    if (attribute_integer(self, "training_mode", 0))
        return CGR_REFUSE(call, "training_mode is not supported: export the model for inference");
    cgr_shape each = CGR_SHAPE(shape->rank > 1 ? shape->dims[1] : 1);
    for (size_t axis = 2; axis < shape->rank && !attribute_integer(self, "spatial", 1); axis++)
        each.dims[each.rank++] = shape->dims[axis];
    if (check_inputs(self, VARIANCE, &each))
        return NULL;
    const cgr_tensor *scale =
        compute_binary(call, "divide", inputs[SCALE], deviation(self, inputs[VARIANCE]));
    const cgr_tensor *offset = compute_binary(
        call, "subtract", inputs[OFFSET], compute_binary(call, "multiply", inputs[MEAN], scale));
    return per_channel(call, inputs[X], scale, offset);
}

/* Float32 is the only precision, and serves for narrower ones too. */
static cgr_status check_stash_type(const translation *self)
{
    cgr_dtype dtype;
    if (dtype_read(attribute_integer(self, "stash_type", 1), &dtype, self->call->error))
        return self->call->error->status;
    return cgr_dtype_is_float(dtype)
               ? CGR_OK
               : DAMAGED(self->call->error, "the stash_type must be a float, not %s",
                         cgr_dtype_name(dtype));
}

/* InstanceNormalization too, where each channel is a group. */
static const cgr_tensor *group_normalization(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *const *inputs = self->inputs;
    const cgr_shape *shape = cgr_tensor_shape(inputs[X]);
    if (shape->rank < 2)
        return CGR_REFUSE(call, "needs a batch and channels, but got %s",
                          cgr_shape_label(shape).text);
    size_t channels = shape->dims[1];
    int64_t given = attribute_integer(self, "num_groups", (int64_t)channels);
    if (given < 1 || (uint64_t)given > channels || channels % (size_t)given)
        return CGR_REFUSE(call, "cannot divide %zu channels into %" PRId64 " groups", channels,
                          given);
    size_t groups = (size_t)given;
    bool per_group = self->opset < 21 && groups < channels;
    if (check_stash_type(self) ||
        check_inputs(self, OFFSET, &CGR_SHAPE(per_group ? groups : channels)))
        return NULL;
    const cgr_tensor *rows = cgr_reshape(
        call, inputs[X],
        &CGR_SHAPE(shape->dims[0], groups, cgr_shape_span(shape, 1, shape->rank) / groups));
    const cgr_tensor *y = cgr_emit(call, "layer_norm", CGR_INPUTS(rows),
                                   CGR_ATTRIBUTES(attribute_real(self, "epsilon", 1e-5)));
    y = per_channel(call, per_group ? y : cgr_reshape(call, y, shape), inputs[SCALE],
                    inputs[OFFSET]);
    return cgr_reshape(call, y, shape);
}

/* The further outputs: the mean and the inverse deviation. */
static cgr_status statistics(const translation *self, size_t axis)
{
    cgr_call *call = self->call;
    const cgr_tensor *mean = compute_reduce_from(call, self->inputs[X], CGR_MEAN, axis);
    const cgr_tensor *centered = compute_binary(call, "subtract", self->inputs[X], mean);
    const cgr_tensor *variance = compute_reduce_from(
        call, compute_binary(call, "multiply", centered, centered), CGR_MEAN, axis);
    const cgr_tensor *inverse =
        compute_binary(call, "divide", cgr_scalar(call, 1), deviation(self, variance));
    self->outputs[1] = mean;
    if (wants_output(self, 2))
        self->outputs[2] = inverse;
    return inverse ? CGR_OK : call->error->status;
}

/* Whether this scale or offset is the same for each index of the axes before `axis`. */
static bool is_one_row(const cgr_tensor *given, const cgr_shape *shape, size_t axis)
{
    cgr_shape aligned = cgr_shape_align(cgr_tensor_shape(given), shape);
    return cgr_shape_span(&aligned, 0, axis) == 1;
}

/* Such an input, or an omitted one, as the op takes it. */
static const cgr_tensor *as_row(cgr_call *call, const cgr_tensor *given, cgr_shape shape,
                                size_t axis)
{
    if (!given)
        return cgr_none();
    for (size_t i = 0; i < axis; i++)
        shape.dims[i] = 1;
    if (cgr_shape_count(cgr_tensor_shape(given)) != cgr_shape_count(&shape))
        given = compute_expand(call, given, &shape);
    return compute_flatten(call, given, 0);
}

static bool broadcasts_to(const cgr_tensor *given, const cgr_shape *shape)
{
    const cgr_shape *own = cgr_tensor_shape(given);
    for (size_t i = 1; i <= own->rank && i <= shape->rank; i++)
        if (own->dims[own->rank - i] != 1 &&
            own->dims[own->rank - i] != shape->dims[shape->rank - i])
            return false;
    return own->rank <= shape->rank;
}

static const cgr_tensor *layer_normalization(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_shape *shape = cgr_tensor_shape(self->inputs[X]);
    size_t axis;
    if (check_stash_type(self) ||
        read_axis(self, attribute_integer(self, "axis", -1), shape->rank, &axis) ||
        ((wants_output(self, 1) || wants_output(self, 2)) && statistics(self, axis)))
        return NULL;
    const cgr_tensor *scale = self->inputs[SCALE], *offset = self->inputs[OFFSET];
    if (!broadcasts_to(scale, shape) || (offset && !broadcasts_to(offset, shape)))
        return CGR_REFUSE(call, "its scale and bias must broadcast to %s",
                          cgr_shape_label(shape).text);
    bool inside = is_one_row(scale, shape, axis) && (!offset || is_one_row(offset, shape, axis));
    const cgr_tensor *y = cgr_emit(call, "layer_norm",
                                   CGR_INPUTS(compute_flatten(call, self->inputs[X], axis),
                                              as_row(call, inside ? scale : NULL, *shape, axis),
                                              as_row(call, inside ? offset : NULL, *shape, axis)),
                                   CGR_ATTRIBUTES(attribute_real(self, "epsilon", 1e-5)));
    y = cgr_reshape(call, y, shape);
    if (inside)
        return y;
    y = compute_binary(call, "multiply", y, scale);
    return offset ? compute_binary(call, "add", y, offset) : y;
}

static const cgr_tensor *rms_normalization(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *x = self->inputs[X];
    const cgr_shape *shape = cgr_tensor_shape(x);
    size_t axis;
    if (check_stash_type(self) ||
        read_axis(self, attribute_integer(self, "axis", -1), shape->rank, &axis))
        return NULL;
    if (!broadcasts_to(self->inputs[SCALE], shape))
        return CGR_REFUSE(call, "its scale must broadcast to %s", cgr_shape_label(shape).text);
    const cgr_tensor *rows = compute_flatten(call, x, axis);
    const cgr_tensor *mean =
        compute_reduce_from(call, compute_binary(call, "multiply", rows, rows), CGR_MEAN, axis);
    const cgr_tensor *y = compute_binary(call, "divide", rows, deviation(self, mean));
    return compute_binary(call, "multiply", cgr_reshape(call, y, shape), self->inputs[SCALE]);
}

/* Zeros stay zeros. */
static const cgr_tensor *lp_normalization(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *x = self->inputs[X];
    int64_t order = attribute_integer(self, "p", 2), axis = attribute_integer(self, "axis", -1);
    bool marked[CGR_MAX_RANK];
    if (order != 1 && order != 2)
        return CGR_REFUSE(call, "\"p\" must be 1 or 2, but is %" PRId64, order);
    if (read_axes(self, (integers){true, 1, &axis}, tensor_rank(x), marked))
        return NULL;
    const cgr_tensor *terms =
        order == 1 ? compute_unary(call, "abs", x) : compute_binary(call, "multiply", x, x);
    const cgr_tensor *sum = compute_reduce(call, terms, CGR_SUM, marked);
    sum = compute_where(call, compute_binary(call, "equal", sum, cgr_scalar(call, 0)),
                        cgr_scalar(call, 1), sum);
    return compute_binary(call, "divide", x, order == 1 ? sum : compute_unary(call, "sqrt", sum));
}

const translator normalization_translators[] = {
    TRANSLATOR(
        "BatchNormalization", batch_normalization, 5, 5,
        TAKES(REAL("epsilon"), REAL("momentum"), INTEGER("spatial"), INTEGER("training_mode"))),
    TRANSLATOR(
        "GroupNormalization", group_normalization, 3, 3,
        TAKES(REAL("epsilon"), INTEGER("num_groups", .required = true), INTEGER("stash_type"))),
    TRANSLATOR("InstanceNormalization", group_normalization, 3, 3, TAKES(REAL("epsilon"))),
    TRANSLATOR("LayerNormalization", layer_normalization, 2, 3,
               TAKES(INTEGER("axis"), REAL("epsilon"), INTEGER("stash_type")),
               .further_outputs = 2),
    TRANSLATOR("LpNormalization", lp_normalization, 1, 1, TAKES(INTEGER("axis"), INTEGER("p"))),
    TRANSLATOR("RMSNormalization", rms_normalization, 2, 2,
               TAKES(INTEGER("axis"), REAL("epsilon"), INTEGER("stash_type"))),
    {0},
};
