/* Activation functions. */
#include "../compute.h"
#include "../fuse.h"

#include <math.h>

#define SELU_ALPHA 1.67326319217681884765625
#define SELU_GAMMA 1.05070102214813232421875

static const value *activation(const translation *self)
{
    cgr_activation kind = (cgr_activation)self->node->translator->kind;
    double alpha = attribute_real(self, "alpha", kind == CGR_LEAKY_RELU ? 0.01 : 1);
    return fuse_activation(self->call, self->inputs[0], kind, alpha, 1);
}

static const value *relu(const translation *self)
{
    const value *x = self->inputs[0];
    if (!cgr_dtype_is_integer(x->shape.dtype))
        return fuse_activation(self->call, x, CGR_RELU, 0, 1);
    return compute_binary(self->call, "maximum", x, value_integer(self->call, 0, x->shape.dtype));
}

static const value *selu(const translation *self)
{
    double alpha = attribute_real(self, "alpha", SELU_ALPHA);
    double gamma = attribute_real(self, "gamma", SELU_GAMMA);
    if (alpha == SELU_ALPHA && gamma == SELU_GAMMA)
        return fuse_activation(self->call, self->inputs[0], CGR_SELU, 0, 1);
    return compute_affine(
        self->call, fuse_activation(self->call, self->inputs[0], CGR_ELU, alpha, 1), gamma, 0);
}

/* The approximation is x·(1 + tanh u)/2, which is x·sigmoid(2u), for u = √(2/π)·(x + 0.044715x³).
 */
static const value *gelu(const translation *self)
{
    cgr_call *call = self->call;
    const value *x = self->inputs[0];
    size_t approximate;
    if (attribute_choice(self, "approximate", CGR_NAMES("none", "tanh"), &approximate))
        return NULL;
    if (!approximate)
        return fuse_activation(call, x, CGR_GELU, 0, 1);
    double slope = 2 * sqrt(M_2_PI);
    const value *factor =
        compute_affine(call, compute_binary(call, "multiply", x, x), 0.044715 * slope, slope);
    const value *gate =
        fuse_activation(call, compute_binary(call, "multiply", x, factor), CGR_SIGMOID, 0, 1);
    return compute_binary(call, "multiply", x, gate);
}

static const value *along_axis(cgr_call *call, const char *op, const value *x, size_t axis)
{
    if (!x)
        return NULL;
    order axes = order_ending_with(x, axis);
    return value_ordered(
        call, cgr_emit(call, op, CGR_INPUTS(value_arrange(call, x, axes)), CGR_NO_ATTRIBUTES),
        axes);
}

/* Before opset 13 it acts on all the axes from `axis` on, as one. */
static const value *softmax(const translation *self)
{
    cgr_call *call = self->call;
    const char *op = self->node->translator->op;
    const value *x = self->inputs[0];
    const cgr_shape *shape = &x->shape;
    size_t axis;
    if (read_axis(self, attribute_integer(self, "axis", self->opset < 13 ? 1 : -1), shape->rank,
                  &axis))
        return NULL;
    if (self->opset >= 13 || axis == shape->rank - 1)
        return along_axis(call, op, x, axis);
    cgr_shape rows =
        CGR_SHAPE(cgr_shape_span(shape, 0, axis), cgr_shape_span(shape, axis, shape->rank));
    return value_reshape(call, along_axis(call, op, value_reshape(call, x, &rows), 1), shape);
}

const translator activation_translators[] = {
    TRANSLATOR("Elu", activation, 1, 1, CGR_NAMES("alpha"), .kind = CGR_ELU),
    TRANSLATOR("Gelu", gelu, 1, 1, CGR_NAMES("approximate")),
    TRANSLATOR("LeakyRelu", activation, 1, 1, CGR_NAMES("alpha"), .kind = CGR_LEAKY_RELU),
    TRANSLATOR("LogSoftmax", softmax, 1, 1, CGR_NAMES("axis"), .op = "log_softmax"),
    TRANSLATOR("Relu", relu, 1, 1, NULL),
    TRANSLATOR("Selu", selu, 1, 1, CGR_NAMES("alpha", "gamma")),
    TRANSLATOR("Sigmoid", activation, 1, 1, NULL, .kind = CGR_SIGMOID),
    TRANSLATOR("Softmax", softmax, 1, 1, CGR_NAMES("axis"), .op = "softmax"),
    TRANSLATOR("Softplus", activation, 1, 1, NULL, .kind = CGR_SOFTPLUS),
    TRANSLATOR("Tanh", activation, 1, 1, NULL, .kind = CGR_TANH),
    {0},
};
