/* Cast and CastLike, and the steps between a narrow dtype and the one that carries it. */
#include "../compute.h"
#include "../dtypes.h"

static const cgr_tensor *convert(cgr_call *call, const char *op, const cgr_tensor *x,
                                 onnx_dtype dtype)
{
    if (dtype != ONNX_FLOAT16 && dtype != ONNX_BFLOAT16 && dtype != ONNX_INT8)
        return x;
    double exponent_bits = dtype == ONNX_FLOAT16 ? 5 : dtype == ONNX_BFLOAT16 ? 8 : 0;
    return cgr_emit(call, op, CGR_INPUTS(x), CGR_ATTRIBUTES(exponent_bits));
}

const cgr_tensor *dtype_widen(cgr_call *call, const cgr_tensor *bits, onnx_dtype dtype)
{
    return convert(call, "widen", bits, dtype);
}

const cgr_tensor *dtype_narrow(cgr_call *call, const cgr_tensor *x, onnx_dtype dtype)
{
    return convert(call, "narrow", x, dtype);
}

/* ONNX drops the high bits of an integer, where the op cast would fail the run. Shifting them out
 * and back leaves the low bits with their sign, around which an unsigned range is moved. */
static const cgr_tensor *low_bits(cgr_call *call, const cgr_tensor *x, onnx_dtype dtype)
{
    size_t bits = dtype == ONNX_INT8 ? 8 : 8 * cgr_dtype_size(dtype_carrier(dtype));
    const cgr_tensor *shift = constant_integer(call, INT64_C(1) << (64 - bits), CGR_INT64);
    const cgr_tensor *middle = dtype == ONNX_UINT8 ? constant_integer(call, 128, CGR_INT64) : NULL;
    x = cgr_cast(call, x, CGR_INT64);
    if (dtype == ONNX_UINT8)
        x = compute_binary(call, "subtract", x, middle);
    x = compute_binary(call, "divide", compute_binary(call, "multiply", x, shift), shift);
    return dtype == ONNX_UINT8 ? compute_binary(call, "add", x, middle) : x;
}

/* NaN is true, where the op cast would fail the run. */
static const cgr_tensor *is_not_zero(cgr_call *call, const cgr_tensor *x)
{
    const cgr_tensor *zero =
        compute_binary(call, "equal", x, constant_integer(call, 0, tensor_dtype(x)));
    return compute_not(call, zero);
}

const cgr_tensor *dtype_cast(cgr_call *call, const cgr_tensor *x, onnx_dtype to)
{
    if (!x)
        return NULL;
    cgr_dtype from = tensor_dtype(x), carrier = dtype_carrier(to);
    if (cgr_dtype_is_float(from) && to == ONNX_BOOL)
        return is_not_zero(call, x);
    if (cgr_dtype_is_integer(from) && cgr_dtype_is_integer(carrier) &&
        (to == ONNX_INT8 || cgr_dtype_size(carrier) < cgr_dtype_size(from)))
        return cgr_cast(call, low_bits(call, x, to), carrier);
    bool half = to == ONNX_FLOAT16 || to == ONNX_BFLOAT16;
    if (half && from == CGR_FLOAT32 && !tensor_is_constant(x))
        return convert(call, "coarsen", x, to);
    if (half)
        carrier = from == CGR_FLOAT32 ? from : CGR_FLOAT64; /* so that it is rounded only once */
    return dtype_widen(call, dtype_narrow(call, cgr_cast(call, x, carrier), to), to);
}

static const cgr_tensor *cast_to(const translation *self, onnx_dtype to)
{
    const cgr_tensor *x = self->inputs[0];
    return input_dtype(self, 0) == to ? x : dtype_cast(self->call, x, to);
}

static const cgr_tensor *cast(const translation *self)
{
    int64_t to = attribute_integer(self, "to", 0);
    cgr_dtype carrier;
    return dtype_read(to, &carrier, self->call->error) ? NULL : cast_to(self, dtype_known(to));
}

static const cgr_tensor *cast_like(const translation *self)
{
    return cast_to(self, input_dtype(self, 1));
}

/* These concern only the 8-bit floats, which are refused. */
#define FLOAT8_RULES INTEGER("saturate"), TEXT("round_mode")

const translator cast_translators[] = {
    TRANSLATOR("Cast", cast, 1, 1, TAKES(INTEGER("to", .required = true), FLOAT8_RULES)),
    TRANSLATOR("CastLike", cast_like, 2, 2, TAKES(FLOAT8_RULES), .since = 15),
    {0},
};
