/* Activation functions. */
#include "../compute.h"
#include "../translator.h"

#include <math.h>

#define SELU_ALPHA 1.67326319217681884765625
#define SELU_GAMMA 1.05070102214813232421875

static const cgr_tensor *activation(const translation *self)
{
    cgr_activation kind = (cgr_activation)self->node->translator->kind;
    double alpha = attribute_real(self, "alpha", kind == CGR_LEAKY_RELU ? 0.01 : 1);
    return compute_activation(self->call, self->inputs[0], kind, alpha);
}

static const cgr_tensor *relu(const translation *self)
{
    const cgr_tensor *x = self->inputs[0];
    if (!cgr_dtype_is_integer(tensor_dtype(x)))
        return compute_activation(self->call, x, CGR_RELU, 0);
    return compute_binary(self->call, "maximum", x,
                          constant_integer(self->call, 0, tensor_dtype(x)));
}

static const cgr_tensor *selu(const translation *self)
{
    double alpha = attribute_real(self, "alpha", SELU_ALPHA);
    double gamma = attribute_real(self, "gamma", SELU_GAMMA);
    if (alpha == SELU_ALPHA && gamma == SELU_GAMMA)
        return compute_activation(self->call, self->inputs[0], CGR_SELU, 0);
    return compute_affine(
        self->call, compute_activation(self->call, self->inputs[0], CGR_ELU, alpha), gamma, 0);
}

static const cgr_tensor *gelu(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *x = self->inputs[0];
    size_t approximate;
    if (attribute_choice(self, "approximate", CGR_NAMES("none", "tanh"), &approximate))
        return NULL;
    return compute_activation(call, x, approximate ? CGR_GELU_TANH : CGR_GELU, 0);
}

static const cgr_tensor *ramp(cgr_call *call, const cgr_tensor *x, double slope, double offset)
{
    return compute_clip(call, compute_affine(call, x, slope, offset), 0, 1);
}

static const cgr_tensor *hard_sigmoid(const translation *self)
{
    return ramp(self->call, self->inputs[0], attribute_real(self, "alpha", 0.2),
                attribute_real(self, "beta", 0.5));
}

static const cgr_tensor *hard_swish(const translation *self)
{
    const cgr_tensor *x = self->inputs[0];
    return compute_binary(self->call, "multiply", x, ramp(self->call, x, 1 / 6.0, 0.5));
}

static const cgr_tensor *mish(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *x = self->inputs[0], *soft = compute_activation(call, x, CGR_SOFTPLUS, 0);
    return compute_binary(call, "multiply", x, compute_activation(call, soft, CGR_TANH, 0));
}

static const cgr_tensor *swish(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *x = self->inputs[0];
    const cgr_tensor *scaled = compute_affine(call, x, attribute_real(self, "alpha", 1), 0);
    return compute_binary(call, "multiply", x, compute_activation(call, scaled, CGR_SIGMOID, 0));
}

/* max(x, 0) + alpha·(exp(min(x, 0)/alpha) − 1), which for a positive alpha is a stretched ELU. */
static const cgr_tensor *celu(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *x = self->inputs[0];
    double alpha = attribute_real(self, "alpha", 1);
    if (alpha == 0)
        return CGR_REFUSE(call, "\"alpha\" cannot be 0");
    if (alpha > 0)
        return compute_affine(
            call, compute_activation(call, compute_affine(call, x, 1 / alpha, 0), CGR_ELU, 1),
            alpha, 0);
    const cgr_tensor *below =
        compute_affine(call, compute_clip(call, x, -HUGE_VAL, 0), 1 / alpha, 0);
    below = compute_affine(call, compute_unary(call, "exp", below), alpha, -alpha);
    return compute_binary(call, "add", compute_activation(call, x, CGR_RELU, 0), below);
}

static const cgr_tensor *thresholded_relu(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *x = self->inputs[0];
    const cgr_tensor *threshold = cgr_scalar(call, (float)attribute_real(self, "alpha", 1));
    return compute_where(call, compute_binary(call, "less", threshold, x), x, cgr_scalar(call, 0));
}

/* max(x, 0) + slope·min(x, 0) */
static const cgr_tensor *parametric_relu(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *x = self->inputs[0], *slope = self->inputs[1];
    double number = 0;
    if (read_number(self, 1, &number))
        return NULL;
    if (isfinite(number) && tensor_rank(slope) <= tensor_rank(x))
        return compute_activation(call, x, CGR_LEAKY_RELU, number);
    const cgr_tensor *below =
        compute_binary(call, "minimum", x, constant_integer(call, 0, tensor_dtype(x)));
    below = compute_binary(call, "multiply", below, slope);
    if (below && !cgr_shape_equal(cgr_tensor_shape(below), cgr_tensor_shape(x)))
        return CGR_REFUSE(call, "its slope must broadcast to %s",
                          cgr_shape_label(cgr_tensor_shape(x)).text);
    return below ? compute_binary(call, "add", below, relu(self)) : NULL;
}

static const cgr_tensor *softmax(const translation *self)
{
    const cgr_tensor *x = self->inputs[0];
    size_t axis;
    if (read_axis(self, attribute_integer(self, "axis", -1), tensor_rank(x), &axis))
        return NULL;
    size_t last = tensor_rank(x) - 1;
    x = compute_move_axis(self->call, x, axis, last);
    x = compute_unary(self->call, self->node->translator->op, x);
    return compute_move_axis(self->call, x, last, axis);
}

/* It acts on all the axes from `axis` on, as one. */
static const cgr_tensor *flat_softmax(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_shape *shape = cgr_tensor_shape(self->inputs[0]);
    size_t axis;
    if (read_axis(self, attribute_integer(self, "axis", 1), shape->rank, &axis))
        return NULL;
    const cgr_tensor *rows = compute_flatten(call, self->inputs[0], axis);
    return cgr_reshape(call, compute_unary(call, self->node->translator->op, rows), shape);
}

const translator activation_translators[] = {
    TRANSLATOR("Celu", celu, 1, 1, TAKES(REAL("alpha"))),
    TRANSLATOR("Elu", activation, 1, 1, TAKES(REAL("alpha")), .kind = CGR_ELU),
    TRANSLATOR("Gelu", gelu, 1, 1, TAKES(TEXT("approximate"))),
    TRANSLATOR("HardSigmoid", hard_sigmoid, 1, 1, TAKES(REAL("alpha"), REAL("beta"))),
    TRANSLATOR("HardSwish", hard_swish, 1, 1, NULL),
    TRANSLATOR("LeakyRelu", activation, 1, 1, TAKES(REAL("alpha")), .kind = CGR_LEAKY_RELU),
    TRANSLATOR("LogSoftmax", flat_softmax, 1, 1, TAKES(INTEGER("axis")), .op = "log_softmax",
               .until = 12),
    TRANSLATOR("LogSoftmax", softmax, 1, 1, TAKES(INTEGER("axis")), .op = "log_softmax",
               .since = 13),
    TRANSLATOR("Mish", mish, 1, 1, NULL),
    TRANSLATOR("PRelu", parametric_relu, 2, 2, NULL),
    TRANSLATOR("Relu", relu, 1, 1, NULL),
    TRANSLATOR("Selu", selu, 1, 1, TAKES(REAL("alpha"), REAL("gamma"))),
    TRANSLATOR("Sigmoid", activation, 1, 1, NULL, .kind = CGR_SIGMOID),
    TRANSLATOR("Softmax", flat_softmax, 1, 1, TAKES(INTEGER("axis")), .op = "softmax", .until = 12),
    TRANSLATOR("Softmax", softmax, 1, 1, TAKES(INTEGER("axis")), .op = "softmax", .since = 13),
    TRANSLATOR("Softplus", activation, 1, 1, NULL, .kind = CGR_SOFTPLUS),
    TRANSLATOR("Softsign", activation, 1, 1, NULL, .kind = CGR_SOFTSIGN),
    TRANSLATOR("Swish", swish, 1, 1, TAKES(REAL("alpha"))),
    TRANSLATOR("Tanh", activation, 1, 1, NULL, .kind = CGR_TANH),
    TRANSLATOR("ThresholdedRelu", thresholded_relu, 1, 1, TAKES(REAL("alpha"))),
    {0},
};
