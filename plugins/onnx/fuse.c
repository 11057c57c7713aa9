/* Biases, scales and activations that join the step before them. */
#include "fuse.h"
#include "compute.h"

#include <math.h>

static const cgr_tensor *emit(cgr_call *call, const open_step *step)
{
    return cgr_emit(call, step->op, CGR_INPUTS(step->x, step->weights, step->bias),
                    (cgr_attributes){step->attribute_count, step->attributes});
}

static const value *left_open(cgr_call *call, const value *result, const open_step *step)
{
    value *open =
        result ? cgr_duplicate(call->arena, result, 1, sizeof *result, call->error) : NULL;
    if (!open)
        return NULL;
    open->step = cgr_duplicate(call->arena, step, 1, sizeof *step, call->error);
    return open->step ? open : NULL;
}

const value *fuse_begin(cgr_call *call, const open_step *step, order axes)
{
    return left_open(call, value_ordered(call, emit(call, step), axes), step);
}

static const value *again(cgr_call *call, const value *x, const open_step *step)
{
    return left_open(call, value_like(call, x, emit(call, step)), step);
}

const value *fuse_layer_norm(cgr_call *call, const value *x, double epsilon)
{
    open_step step = {.op = "layer_norm",
                      .x = value_tensor(call, x),
                      .weights = cgr_none(),
                      .bias = cgr_none(),
                      .attribute_count = 1,
                      .attributes = {epsilon}};
    return fuse_begin(call, &step, order_plain());
}

const value *fuse_activation(cgr_call *call, const value *x, cgr_activation kind, double alpha,
                             size_t readers)
{
    if (!x)
        return NULL;
    if (!x->step || !x->step->activates || x->readers > readers)
        return value_like(
            call, x,
            cgr_emit(call, "activation", CGR_INPUTS(x->stored), CGR_ATTRIBUTES(kind, alpha)));
    open_step step = *x->step;
    step.attributes[0] = kind;
    step.attributes[1] = alpha;
    return value_like(call, x, emit(call, &step));
}

static bool is_absent(const cgr_tensor *tensor)
{
    return cgr_nest_kind(tensor) == CGR_KIND_NONE;
}

static size_t channels(const open_step *step)
{
    const cgr_shape *shape = cgr_tensor_shape(is_absent(step->weights) ? step->x : step->weights);
    return step->flipped ? shape->dims[0] : cgr_shape_last(shape);
}

/* Whether the step behind x can take `operand` as one number for each of its channels. */
static bool takes_per_channel(const value *x, const value *operand)
{
    const cgr_shape *shape = &operand->shape;
    if (!x->step || x->readers > 1 || shape->dtype != CGR_FLOAT32 || shape->rank > x->shape.rank)
        return false;
    size_t count = cgr_shape_count(shape);
    if (count == 1)
        return true;
    cgr_shape aligned = cgr_shape_align(shape, &x->shape);
    for (size_t i = x->shape.rank; i-- > 0;) {
        size_t axis = x->order.axes[i];
        if (x->shape.dims[axis] != 1)
            return count && count == channels(x->step) && count == x->shape.dims[axis] &&
                   count == aligned.dims[axis];
    }
    return false;
}

static const cgr_tensor *per_channel(cgr_call *call, const value *x, const value *operand)
{
    operand = value_reshape(call, operand, &CGR_SHAPE(cgr_shape_count(&operand->shape)));
    return value_tensor(call, compute_expand(call, operand, &CGR_SHAPE(channels(x->step))));
}

/* A lone number, which the op affine takes as an attribute. */
static bool is_scalar_for(const value *x, const value *operand)
{
    return x->shape.dtype == CGR_FLOAT32 && operand->shape.rank <= x->shape.rank &&
           isfinite(value_number(operand));
}

static bool takes_bias(const value *x, const value *bias)
{
    return takes_per_channel(x, bias) && is_absent(x->step->bias);
}

const value *fuse_add(cgr_call *call, const value *a, const value *b)
{
    if (!a || !b)
        return NULL;
    bool swap = !takes_bias(a, b) && (takes_bias(b, a) || is_scalar_for(b, a));
    const value *x = swap ? b : a, *operand = swap ? a : b;
    if (takes_bias(x, operand)) {
        open_step step = *x->step;
        step.bias = per_channel(call, x, operand);
        return again(call, x, &step);
    }
    if (is_scalar_for(x, operand))
        return compute_affine(call, x, 1, value_number(operand));
    return compute_binary(call, "add", a, b);
}

static bool takes_weights(const value *x, const value *weights)
{
    return takes_bias(x, weights) && is_absent(x->step->weights);
}

const value *fuse_multiply(cgr_call *call, const value *a, const value *b)
{
    if (!a || !b)
        return NULL;
    bool swap = !takes_weights(a, b) && (takes_weights(b, a) || is_scalar_for(b, a));
    const value *x = swap ? b : a, *operand = swap ? a : b;
    if (takes_weights(x, operand)) {
        open_step step = *x->step;
        step.weights = per_channel(call, x, operand);
        return again(call, x, &step);
    }
    if (is_scalar_for(x, operand))
        return compute_affine(call, x, value_number(operand), 0);
    return compute_binary(call, "multiply", a, b);
}

const value *fuse_rescale(cgr_call *call, const value *x, const value *scale, const value *offset)
{
    if (!x || !scale || !offset)
        return NULL;
    if (!takes_per_channel(x, scale) || !takes_per_channel(x, offset) ||
        !value_is_constant(scale) || !cgr_tensor_data(x->step->weights))
        return fuse_add(call, fuse_multiply(call, x, scale), offset);
    open_step step = *x->step;
    const cgr_tensor *factors = per_channel(call, x, scale);
    step.weights = cgr_binary(
        call, "multiply", step.weights,
        step.flipped ? cgr_reshape(call, factors, &CGR_SHAPE(channels(&step), 1)) : factors);
    step.bias = per_channel(call, x, offset);
    if (!is_absent(x->step->bias))
        step.bias = cgr_binary(call, "add", cgr_binary(call, "multiply", x->step->bias, factors),
                               step.bias);
    return again(call, x, &step);
}
