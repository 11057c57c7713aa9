/* Arithmetic, comparisons and casts, element by element. */
#include "../compute.h"
#include "../fuse.h"

#include <math.h>

static const value *unary(const translation *self)
{
    return compute_unary(self->call, self->node->translator->op, self->inputs[0]);
}

/* The op between the first input and each further one in turn. */
static const value *fold(const translation *self)
{
    const value *result = self->inputs[0];
    for (size_t i = 1; i < self->node->message->n_inputs; i++)
        result = compute_binary(self->call, self->node->translator->op, result, self->inputs[i]);
    return result;
}

static const value *add(const translation *self)
{
    return fuse_add(self->call, self->inputs[0], self->inputs[1]);
}

static const value *multiply(const translation *self)
{
    return fuse_multiply(self->call, self->inputs[0], self->inputs[1]);
}

static const value *greater(const translation *self)
{
    return compute_binary(self->call, "less", self->inputs[1], self->inputs[0]);
}

static const value *where(const translation *self)
{
    return compute_where(self->call, self->inputs[0], self->inputs[1], self->inputs[2]);
}

/* The exponent may have any dtype; the result has the base's. An integer to a float power is
 * computed in float64, but for a square or a cube, which is exact. */
static const value *power(const translation *self)
{
    cgr_call *call = self->call;
    const value *base = self->inputs[0], *exponent = self->inputs[1];
    cgr_dtype dtype = base->shape.dtype;
    bool exact = value_number(exponent) == 2 || value_number(exponent) == 3;
    bool fractional = cgr_dtype_is_integer(dtype) && cgr_dtype_is_float(exponent->shape.dtype);
    cgr_dtype working = fractional && !exact ? CGR_FLOAT64 : dtype;
    exponent = value_cast(call, exponent, working);
    if (exponent && value_number(exponent) == 2 && exponent->shape.rank <= base->shape.rank)
        return compute_binary(call, "multiply", base, base);
    return value_cast(
        call, compute_binary(call, "power", value_cast(call, base, working), exponent), dtype);
}

/* Bounds are attributes before opset 11, and inputs from then on. */
static const value *clip(const translation *self)
{
    cgr_call *call = self->call;
    const value *x = self->inputs[0], *low = self->inputs[1], *high = self->inputs[2];
    if (self->node->message->n_attributes && (low || high || x->shape.dtype != CGR_FLOAT32))
        return CGR_REFUSE(call, "the attributes \"min\" and \"max\" are for a lone float32 input");
    double lowest = low ? value_number(low) : attribute_real(self, "min", -HUGE_VAL);
    double highest = high ? value_number(high) : attribute_real(self, "max", HUGE_VAL);
    if ((!low && !high) || (!isnan(lowest) && !isnan(highest)))
        return compute_clip(call, x, lowest, highest);
    if (low)
        x = compute_binary(call, "maximum", x, value_reshape(call, low, &(cgr_shape){0}));
    return high ? compute_binary(call, "minimum", x, value_reshape(call, high, &(cgr_shape){0}))
                : x;
}

/* ONNX drops the high bits of an integer, where the op cast would fail the run. Shifting them out
 * and back leaves the low bits with their sign, around which an unsigned range is moved. */
static const value *low_bits(cgr_call *call, const value *x, cgr_dtype dtype)
{
    const value *shift =
        value_integer(call, INT64_C(1) << (64 - 8 * cgr_dtype_size(dtype)), CGR_INT64);
    const value *middle = dtype == CGR_UINT8 ? value_integer(call, 128, CGR_INT64) : NULL;
    x = value_cast(call, x, CGR_INT64);
    if (dtype == CGR_UINT8)
        x = compute_binary(call, "subtract", x, middle);
    x = compute_binary(call, "divide", compute_binary(call, "multiply", x, shift), shift);
    return dtype == CGR_UINT8 ? compute_binary(call, "add", x, middle) : x;
}

/* NaN is true, where the op cast would fail the run. */
static const value *is_not_zero(cgr_call *call, const value *x)
{
    const value *zero = compute_binary(call, "equal", x, value_integer(call, 0, x->shape.dtype));
    return compute_binary(call, "equal", zero, value_integer(call, 0, CGR_BOOL));
}

/* "saturate" concerns only the 8-bit floats, which are refused. */
static const value *cast(const translation *self)
{
    const value *x = self->inputs[0];
    cgr_dtype from = x->shape.dtype, to;
    if (!attribute_find(self->node, "to"))
        return CGR_REFUSE(self->call, "lacks the attribute \"to\"");
    if (dtype_read(attribute_integer(self, "to", 0), &to, self->call->error))
        return NULL;
    if (cgr_dtype_is_float(from) && to == CGR_BOOL)
        return is_not_zero(self->call, x);
    if (cgr_dtype_is_integer(from) && cgr_dtype_is_integer(to) &&
        cgr_dtype_size(to) < cgr_dtype_size(from))
        x = low_bits(self->call, x, to);
    return value_cast(self->call, x, to);
}

const translator arithmetic_translators[] = {
    TRANSLATOR("Abs", unary, 1, 1, NULL, .op = "abs"),
    TRANSLATOR("Add", add, 2, 2, NULL),
    TRANSLATOR("Cast", cast, 1, 1, CGR_NAMES("to", "saturate")),
    TRANSLATOR("Clip", clip, 1, 3, CGR_NAMES("min", "max")),
    TRANSLATOR("Div", fold, 2, 2, NULL, .op = "divide"),
    TRANSLATOR("Equal", fold, 2, 2, NULL, .op = "equal"),
    TRANSLATOR("Erf", unary, 1, 1, NULL, .op = "erf"),
    TRANSLATOR("Exp", unary, 1, 1, NULL, .op = "exp"),
    TRANSLATOR("Greater", greater, 2, 2, NULL),
    TRANSLATOR("Less", fold, 2, 2, NULL, .op = "less"),
    TRANSLATOR("Log", unary, 1, 1, NULL, .op = "log"),
    TRANSLATOR("Max", fold, 1, ANY_NUMBER, NULL, .op = "maximum"),
    TRANSLATOR("Min", fold, 1, ANY_NUMBER, NULL, .op = "minimum"),
    TRANSLATOR("Mul", multiply, 2, 2, NULL),
    TRANSLATOR("Neg", unary, 1, 1, NULL, .op = "negate"),
    TRANSLATOR("Pow", power, 2, 2, NULL),
    TRANSLATOR("Sqrt", unary, 1, 1, NULL, .op = "sqrt"),
    TRANSLATOR("Sub", fold, 2, 2, NULL, .op = "subtract"),
    TRANSLATOR("Where", where, 3, 3, NULL),
    {0},
};
