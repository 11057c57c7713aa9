/* Batch and layer normalisation, at inference. */
#include "../compute.h"
#include "../fuse.h"

enum {
    X,
    SCALE,
    OFFSET,
    MEAN,
    VARIANCE
};

static const value *deviation(const translation *self, const value *variance)
{
    double epsilon = attribute_real(self, "epsilon", 1e-5);
    return compute_unary(self->call, "sqrt", compute_affine(self->call, variance, 1, epsilon));
}

/* "momentum" concerns only training, which is refused. */
static const value *batch_normalization(const translation *self)
{
    cgr_call *call = self->call;
    const value *const *inputs = self->inputs;
    const cgr_shape *shape = &inputs[X]->shape;
    if (attribute_integer(self, "training_mode", 0))
        return CGR_REFUSE(call, "training_mode is not supported: export the model for inference");
    cgr_shape column = CGR_SHAPE(shape->rank > 1 ? shape->dims[1] : 1);
    for (size_t i = SCALE; i <= VARIANCE; i++)
        if (!cgr_shape_equal(&inputs[i]->shape, &column))
            return CGR_REFUSE(call, "input %zu must be %s, but is %s", i,
                              cgr_shape_label(&column).text,
                              cgr_shape_label(&inputs[i]->shape).text);
    while (column.rank + 1 < shape->rank)
        column.dims[column.rank++] = 1;
    const value *scale =
        compute_binary(call, "divide", inputs[SCALE], deviation(self, inputs[VARIANCE]));
    const value *offset = compute_binary(call, "subtract", inputs[OFFSET],
                                         compute_binary(call, "multiply", inputs[MEAN], scale));
    return fuse_rescale(call, inputs[X], value_reshape(call, scale, &column),
                        value_reshape(call, offset, &column));
}

/* The further outputs: the mean and the inverse deviation. */
static cgr_status statistics(const translation *self, size_t axis)
{
    cgr_call *call = self->call;
    const value *mean = compute_reduce_from(call, self->inputs[X], CGR_MEAN, axis);
    const value *centered = compute_binary(call, "subtract", self->inputs[X], mean);
    const value *variance = compute_reduce_from(
        call, compute_binary(call, "multiply", centered, centered), CGR_MEAN, axis);
    const value *inverse =
        compute_binary(call, "divide", value_real(call, 1), deviation(self, variance));
    self->outputs[1] = mean;
    if (wants_output(self, 2))
        self->outputs[2] = inverse;
    return inverse ? CGR_OK : call->error->status;
}

static const value *layer_normalization(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_shape *shape = &self->inputs[X]->shape;
    size_t axis;
    if (attribute_integer(self, "stash_type", 1) != 1)
        return CGR_REFUSE(call, "only a stash_type of float32 is supported");
    if (read_axis(self, attribute_integer(self, "axis", -1), shape->rank, &axis) ||
        ((wants_output(self, 1) || wants_output(self, 2)) && statistics(self, axis)))
        return NULL;
    cgr_shape rows = *shape;
    rows.rank = axis + 1;
    rows.dims[axis] = cgr_shape_span(shape, axis, shape->rank);
    const value *y = fuse_layer_norm(call, value_reshape(call, self->inputs[X], &rows),
                                     attribute_real(self, "epsilon", 1e-5));
    y = fuse_multiply(call, value_reshape(call, y, shape), self->inputs[SCALE]);
    y = self->inputs[OFFSET] ? fuse_add(call, y, self->inputs[OFFSET]) : y;
    if (y && !cgr_shape_equal(&y->shape, shape))
        return CGR_REFUSE(call, "its scale and bias must broadcast to %s",
                          cgr_shape_label(shape).text);
    return y;
}

const translator normalization_translators[] = {
    TRANSLATOR("BatchNormalization", batch_normalization, 5, 5,
               CGR_NAMES("epsilon", "momentum", "training_mode")),
    TRANSLATOR("LayerNormalization", layer_normalization, 2, 3,
               CGR_NAMES("axis", "epsilon", "stash_type"), .further_outputs = 2),
    {0},
};
