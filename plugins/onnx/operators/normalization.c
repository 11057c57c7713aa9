/* Batch and layer normalisation, at inference. */
#include "../compute.h"
#include "../translator.h"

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

/* "momentum" concerns only training, which is refused. */
static const cgr_tensor *batch_normalization(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *const *inputs = self->inputs;
    const cgr_shape *shape = cgr_tensor_shape(inputs[X]);
    if (attribute_integer(self, "training_mode", 0))
        return CGR_REFUSE(call, "training_mode is not supported: export the model for inference");
    cgr_shape column = CGR_SHAPE(shape->rank > 1 ? shape->dims[1] : 1);
    for (size_t i = SCALE; i <= VARIANCE; i++)
        if (!cgr_shape_equal(cgr_tensor_shape(inputs[i]), &column))
            return CGR_REFUSE(call, "input %zu must be %s, but is %s", i,
                              cgr_shape_label(&column).text,
                              cgr_shape_label(cgr_tensor_shape(inputs[i])).text);
    while (column.rank + 1 < shape->rank)
        column.dims[column.rank++] = 1;
    const cgr_tensor *scale =
        compute_binary(call, "divide", inputs[SCALE], deviation(self, inputs[VARIANCE]));
    const cgr_tensor *offset = compute_binary(
        call, "subtract", inputs[OFFSET], compute_binary(call, "multiply", inputs[MEAN], scale));
    const cgr_tensor *scaled =
        compute_binary(call, "multiply", inputs[X], cgr_reshape(call, scale, &column));
    return compute_binary(call, "add", scaled, cgr_reshape(call, offset, &column));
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
    if (attribute_integer(self, "stash_type", 1) != 1)
        return CGR_REFUSE(call, "only a stash_type of float32 is supported");
    if (read_axis(self, attribute_integer(self, "axis", -1), shape->rank, &axis) ||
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

const translator normalization_translators[] = {
    TRANSLATOR("BatchNormalization", batch_normalization, 5, 5,
               TAKES(REAL("epsilon"), REAL("momentum"), INTEGER("training_mode"))),
    TRANSLATOR("LayerNormalization", layer_normalization, 2, 3,
               TAKES(INTEGER("axis"), REAL("epsilon"), INTEGER("stash_type")),
               .further_outputs = 2),
    {0},
};
