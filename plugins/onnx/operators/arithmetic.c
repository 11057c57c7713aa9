/* Arithmetic, comparisons and casts, element by element. */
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

static const cgr_tensor *greater(const translation *self)
{
    return compute_binary(self->call, "less", self->inputs[1], self->inputs[0]);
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

/* ONNX drops the high bits of an integer, where the op cast would fail the run. Shifting them out
 * and back leaves the low bits with their sign, around which an unsigned range is moved. */
static const cgr_tensor *low_bits(cgr_call *call, const cgr_tensor *x, cgr_dtype dtype)
{
    const cgr_tensor *shift =
        constant_integer(call, INT64_C(1) << (64 - 8 * cgr_dtype_size(dtype)), CGR_INT64);
    const cgr_tensor *middle = dtype == CGR_UINT8 ? constant_integer(call, 128, CGR_INT64) : NULL;
    x = cgr_cast(call, x, CGR_INT64);
    if (dtype == CGR_UINT8)
        x = compute_binary(call, "subtract", x, middle);
    x = compute_binary(call, "divide", compute_binary(call, "multiply", x, shift), shift);
    return dtype == CGR_UINT8 ? compute_binary(call, "add", x, middle) : x;
}

/* NaN is true, where the op cast would fail the run. */
static const cgr_tensor *is_not_zero(cgr_call *call, const cgr_tensor *x)
{
    const cgr_tensor *zero =
        compute_binary(call, "equal", x, constant_integer(call, 0, tensor_dtype(x)));
    return compute_binary(call, "equal", zero, constant_integer(call, 0, CGR_BOOL));
}

/* "saturate" concerns only the 8-bit floats, which are refused. */
static const cgr_tensor *cast(const translation *self)
{
    const cgr_tensor *x = self->inputs[0];
    cgr_dtype from = tensor_dtype(x), to;
    if (dtype_read(attribute_integer(self, "to", 0), &to, self->call->error))
        return NULL;
    if (cgr_dtype_is_float(from) && to == CGR_BOOL)
        return is_not_zero(self->call, x);
    if (cgr_dtype_is_integer(from) && cgr_dtype_is_integer(to) &&
        cgr_dtype_size(to) < cgr_dtype_size(from))
        x = low_bits(self->call, x, to);
    return cgr_cast(self->call, x, to);
}

const translator arithmetic_translators[] = {
    TRANSLATOR("Abs", unary, 1, 1, NULL, .op = "abs"),
    TRANSLATOR("Add", fold, 2, 2, NULL, .op = "add"),
    TRANSLATOR("Cast", cast, 1, 1, TAKES(INTEGER("to", .required = true), INTEGER("saturate"))),
    TRANSLATOR("Clip", clip, 1, 3, TAKES(REAL("min"), REAL("max"))),
    TRANSLATOR("Div", fold, 2, 2, NULL, .op = "divide"),
    TRANSLATOR("Equal", fold, 2, 2, NULL, .op = "equal"),
    TRANSLATOR("Erf", unary, 1, 1, NULL, .op = "erf"),
    TRANSLATOR("Exp", unary, 1, 1, NULL, .op = "exp"),
    TRANSLATOR("Greater", greater, 2, 2, NULL),
    TRANSLATOR("Less", fold, 2, 2, NULL, .op = "less"),
    TRANSLATOR("Log", unary, 1, 1, NULL, .op = "log"),
    TRANSLATOR("Max", fold, 1, ANY_NUMBER, NULL, .op = "maximum"),
    TRANSLATOR("Min", fold, 1, ANY_NUMBER, NULL, .op = "minimum"),
    TRANSLATOR("Mul", fold, 2, 2, NULL, .op = "multiply"),
    TRANSLATOR("Neg", unary, 1, 1, NULL, .op = "negate"),
    TRANSLATOR("Pow", power, 2, 2, NULL),
    TRANSLATOR("Sqrt", unary, 1, 1, NULL, .op = "sqrt"),
    TRANSLATOR("Sub", fold, 2, 2, NULL, .op = "subtract"),
    TRANSLATOR("Where", where, 3, 3, NULL),
    {0},
};
