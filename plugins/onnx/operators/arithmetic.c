/* Arithmetic, element by element. */
#include "../compute.h"
#include "../translator.h"

#include <math.h>

static const cgr_tensor *unary(const translation *self)
{
    return compute_unary(self->call, self->node->translator->op, self->inputs[0]);
}

/* The op between the first input and each further one in turn. */
static const cgr_tensor *fold(const translation *self)
{
    const cgr_tensor *result = self->inputs[0];
    for (size_t i = 1; i < self->node->message->n_inputs; i++)
        result = compute_binary(self->call, self->node->translator->op, result, self->inputs[i]);
    return result;
}

static const cgr_tensor *mean(const translation *self)
{
    return compute_binary(self->call, "divide", fold(self),
                          cgr_scalar(self->call, (float)self->node->message->n_inputs));
}

static const cgr_tensor *reciprocal(const translation *self)
{
    return compute_binary(self->call, "divide", cgr_scalar(self->call, 1), self->inputs[0]);
}

static const cgr_tensor *ceiling(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *mirrored = compute_unary(call, "negate", self->inputs[0]);
    return compute_unary(call, "negate", compute_unary(call, "floor", mirrored));
}

static const cgr_tensor *sign(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *x = self->inputs[0];
    cgr_dtype dtype = tensor_dtype(x);
    if (!cgr_dtype_is_integer(dtype))
        return compute_unary(call, "sign", x);
    if (dtype != CGR_UINT8)
        x = compute_binary(call, "maximum", x, constant_integer(call, -1, dtype));
    return compute_binary(call, "minimum", x, constant_integer(call, 1, dtype));
}

/* Without "fmod" the result has the divisor's sign, so a remainder of the other sign is moved by
 * one divisor. */
static const cgr_tensor *modulo(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *divisor = self->inputs[1], *rest = fold(self);
    if (!rest || attribute_integer(self, "fmod", 0))
        return rest;
    if (!cgr_dtype_is_integer(tensor_dtype(rest)))
        return CGR_REFUSE(call, "on floats, \"fmod\" must be 1");
    const cgr_tensor *zero = constant_integer(call, 0, tensor_dtype(rest));
    const cgr_tensor *downward = compute_binary(call, "less", divisor, zero);
    const cgr_tensor *above = compute_binary(call, "less", zero, rest);
    const cgr_tensor *astray =
        compute_where(call, downward, above, compute_binary(call, "less", rest, zero));
    return compute_where(call, astray, compute_binary(call, "add", rest, divisor), rest);
}

static const cgr_tensor *where(const translation *self)
{
    return compute_where(self->call, self->inputs[0], self->inputs[1], self->inputs[2]);
}

/* The exponent may have any dtype; the result has the base's. An integer to a float power is
 * computed in float64, but for a square or a cube, which is exact. */
static const cgr_tensor *power(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *base = self->inputs[0], *exponent = self->inputs[1];
    cgr_dtype dtype = tensor_dtype(base);
    double number = 0;
    if (read_number(self, 1, &number))
        return NULL;
    bool fractional = cgr_dtype_is_integer(dtype) && cgr_dtype_is_float(tensor_dtype(exponent));
    cgr_dtype working = fractional && number != 2 && number != 3 ? CGR_FLOAT64 : dtype;
    if (number == 2 && tensor_rank(exponent) <= tensor_rank(base))
        return compute_binary(call, "multiply", base, base);
    exponent = cgr_cast(call, exponent, working);
    return cgr_cast(call, compute_binary(call, "power", cgr_cast(call, base, working), exponent),
                    dtype);
}

/* Bounds are attributes before opset 11, and inputs from then on. */
static const cgr_tensor *clip(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *x = self->inputs[0], *low = self->inputs[1], *high = self->inputs[2];
    if (self->node->message->n_attributes && (low || high || tensor_dtype(x) != CGR_FLOAT32))
        return CGR_REFUSE(call, "the attributes \"min\" and \"max\" are for a lone float32 input");
    double lowest = attribute_real(self, "min", -HUGE_VAL);
    double highest = attribute_real(self, "max", HUGE_VAL);
    if (read_number(self, 1, &lowest) || read_number(self, 2, &highest))
        return NULL;
    if ((!low && !high) || (!isnan(lowest) && !isnan(highest)))
        return compute_clip(call, x, lowest, highest);
    if (low)
        x = compute_binary(call, "maximum", x, cgr_reshape(call, low, &(cgr_shape){0}));
    return high ? compute_binary(call, "minimum", x, cgr_reshape(call, high, &(cgr_shape){0})) : x;
}

const translator arithmetic_translators[] = {
    TRANSLATOR("Abs", unary, 1, 1, NULL, .op = "abs"),
    TRANSLATOR("Acos", unary, 1, 1, NULL, .op = "acos"),
    TRANSLATOR("Acosh", unary, 1, 1, NULL, .op = "acosh"),
    TRANSLATOR("Add", fold, 2, 2, NULL, .op = "add"),
    TRANSLATOR("Asin", unary, 1, 1, NULL, .op = "asin"),
    TRANSLATOR("Asinh", unary, 1, 1, NULL, .op = "asinh"),
    TRANSLATOR("Atan", unary, 1, 1, NULL, .op = "atan"),
    TRANSLATOR("Atanh", unary, 1, 1, NULL, .op = "atanh"),
    TRANSLATOR("Ceil", ceiling, 1, 1, NULL),
    TRANSLATOR("Clip", clip, 1, 3, TAKES(REAL("min"), REAL("max"))),
    TRANSLATOR("Cos", unary, 1, 1, NULL, .op = "cos"),
    TRANSLATOR("Cosh", unary, 1, 1, NULL, .op = "cosh"),
    TRANSLATOR("Div", fold, 2, 2, NULL, .op = "divide"),
    TRANSLATOR("Equal", fold, 2, 2, NULL, .op = "equal"),
    TRANSLATOR("Erf", unary, 1, 1, NULL, .op = "erf"),
    TRANSLATOR("Exp", unary, 1, 1, NULL, .op = "exp"),
    TRANSLATOR("Floor", unary, 1, 1, NULL, .op = "floor"),
    TRANSLATOR("Log", unary, 1, 1, NULL, .op = "log"),
    TRANSLATOR("Max", fold, 1, ANY_NUMBER, NULL, .op = "maximum"),
    TRANSLATOR("Mean", mean, 1, ANY_NUMBER, NULL, .op = "add"),
    TRANSLATOR("Min", fold, 1, ANY_NUMBER, NULL, .op = "minimum"),
    TRANSLATOR("Mod", modulo, 2, 2, TAKES(INTEGER("fmod")), .op = "remainder"),
    TRANSLATOR("Mul", fold, 2, 2, NULL, .op = "multiply"),
    TRANSLATOR("Neg", unary, 1, 1, NULL, .op = "negate"),
    TRANSLATOR("Pow", power, 2, 2, NULL),
    TRANSLATOR("Reciprocal", reciprocal, 1, 1, NULL),
    TRANSLATOR("Round", unary, 1, 1, NULL, .op = "round"),
    TRANSLATOR("Sign", sign, 1, 1, NULL),
    TRANSLATOR("Sin", unary, 1, 1, NULL, .op = "sin"),
    TRANSLATOR("Sinh", unary, 1, 1, NULL, .op = "sinh"),
    TRANSLATOR("Sqrt", unary, 1, 1, NULL, .op = "sqrt"),
    TRANSLATOR("Sub", fold, 2, 2, NULL, .op = "subtract"),
    TRANSLATOR("Sum", fold, 1, ANY_NUMBER, NULL, .op = "add"),
    TRANSLATOR("Tan", unary, 1, 1, NULL, .op = "tan"),
    TRANSLATOR("Where", where, 3, 3, NULL),
    {0},
};
