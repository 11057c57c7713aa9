/* Quantisation, and the exact products of 8-bit integers. */
#include "../compute.h"
#include "../dtypes.h"

#include "window.h"

#include <inttypes.h>

/* Where the node has an operand's scale and zero point; 0 for a scale that it lacks. */
typedef struct operand {
    size_t values, scale, zero;
} operand;

static cgr_shape shape_at(const translation *self, size_t input)
{
    return *cgr_tensor_shape(self->inputs[input]);
}

static cgr_status check_dtype(const translation *self, size_t input, onnx_dtype wanted)
{
    if (!self->inputs[input] || input_dtype(self, input) == wanted)
        return CGR_OK;
    return DAMAGED(self->call->error, "\"%.200s\" must be %s, but is %s",
                   self->node->inputs[input]->name, dtype_name(wanted),
                   dtype_name(input_dtype(self, input)));
}

static const cgr_tensor *misfit(const translation *self, size_t input, size_t values)
{
    return CGR_REFUSE(self->call, "\"%.200s\", %s, does not fit %s",
                      self->node->inputs[input]->name,
                      cgr_shape_label(cgr_tensor_shape(self->inputs[input])).text,
                      cgr_shape_label(cgr_tensor_shape(self->inputs[values])).text);
}

static const cgr_tensor *lone(const translation *self, size_t input, size_t values)
{
    const cgr_tensor *given = self->inputs[input];
    if (!given)
        return constant_integer(self->call, 0, tensor_dtype(self->inputs[values]));
    return cgr_shape_count(cgr_tensor_shape(given)) == 1
               ? cgr_reshape(self->call, given, &(cgr_shape){0})
               : misfit(self, input, values);
}

static bool is_lone(const cgr_tensor *x)
{
    return !x || cgr_shape_count(cgr_tensor_shape(x)) == 1;
}

/* A scale or zero point that is one number, or a list along this axis, to broadcast to the values.
 */
static const cgr_tensor *along(const translation *self, size_t input, size_t values, size_t axis)
{
    if (is_lone(self->inputs[input]))
        return lone(self, input, values);
    cgr_shape shape = shape_at(self, values), given = shape_at(self, input);
    if (given.rank != 1 || given.dims[0] != shape.dims[axis])
        return misfit(self, input, values);
    for (size_t i = 0; i < shape.rank; i++)
        shape.dims[i] = i == axis ? shape.dims[i] : 1;
    return cgr_reshape(self->call, self->inputs[input], &shape);
}

static const cgr_tensor *by_blocks(const translation *self, size_t input, size_t axis, int64_t size)
{
    cgr_call *call = self->call;
    cgr_shape blocks = shape_at(self, 0), given = shape_at(self, input);
    size_t length = blocks.dims[axis];
    blocks.dtype = given.dtype;
    blocks.dims[axis] = length ? (size_t)((length - 1) / (uint64_t)size + 1) : 0;
    if (!cgr_shape_equal(&blocks, &given))
        return misfit(self, input, 0);
    const cgr_tensor *indices = compute_binary(call, "divide", constant_range(call, length),
                                               constant_integer(call, size, CGR_INT64));
    return cgr_emit(call, "gather", CGR_INPUTS(self->inputs[input], indices),
                    CGR_ATTRIBUTES((double)axis));
}

/* The scale or the zero point of QuantizeLinear and DequantizeLinear, in float32. */
static const cgr_tensor *setting(const translation *self, size_t input)
{
    int64_t block = attribute_integer(self, "block_size", 0);
    size_t axis;
    if (block < 0)
        return CGR_REFUSE(self->call, "\"block_size\" is negative: %" PRId64, block);
    if (is_lone(self->inputs[input]))
        return cgr_cast(self->call, lone(self, input, 0), CGR_FLOAT32);
    if (read_axis(self, attribute_integer(self, "axis", 1), tensor_rank(self->inputs[0]), &axis))
        return NULL;
    return cgr_cast(self->call,
                    block ? by_blocks(self, input, axis, block) : along(self, input, 0, axis),
                    CGR_FLOAT32);
}

static const cgr_tensor *emit_scaled(cgr_call *call, const char *op, const cgr_tensor *x,
                                     const cgr_tensor *scale, const cgr_tensor *zero,
                                     cgr_attributes attributes)
{
    if (!scale || !zero)
        return NULL;
    zero = compute_expand(call, cgr_cast(call, zero, CGR_FLOAT32), cgr_tensor_shape(scale));
    scale = zero ? compute_expand(call, scale, cgr_tensor_shape(zero)) : NULL;
    return cgr_emit(call, op, CGR_INPUTS(x, scale, zero), attributes);
}

static const cgr_tensor *emit_quantize(cgr_call *call, const cgr_tensor *x, const cgr_tensor *scale,
                                       const cgr_tensor *zero, onnx_dtype to)
{
    if (to != ONNX_UINT8 && to != ONNX_INT8 && to != ONNX_INT16)
        return CGR_REFUSE(call, "gives uint8, int8 or int16, not %s", dtype_name(to));
    double low = to == ONNX_UINT8 ? 0 : to == ONNX_INT8 ? INT8_MIN : INT16_MIN;
    x = emit_scaled(call, "quantize", x, scale, zero,
                    CGR_ATTRIBUTES(low, low < 0 ? -low - 1 : 255));

    /* Weights that the graph quantises are held as bytes, like those that the file does. */
    return x && tensor_is_constant(x) ? dtype_widen(call, dtype_narrow(call, x, to), to) : x;
}

/* An attribute that names a dtype, where 0 leaves `dtype` alone. */
static cgr_status read_dtype(const translation *self, const char *name, onnx_dtype *dtype)
{
    int64_t code = attribute_integer(self, name, 0);
    cgr_dtype carrier;
    *dtype = code ? dtype_known(code) : *dtype;
    return code ? dtype_read(code, &carrier, self->call->error) : CGR_OK;
}

static const cgr_tensor *quantize(const translation *self)
{
    cgr_call *call = self->call;
    onnx_dtype to = self->inputs[2] ? input_dtype(self, 2) : ONNX_UINT8, precision = ONNX_FLOAT32;
    if (read_dtype(self, "output_dtype", &to) || read_dtype(self, "precision", &precision) ||
        check_dtype(self, 2, to))
        return NULL;
    const cgr_tensor *x = cgr_cast(call, self->inputs[0], CGR_FLOAT32), *scale = setting(self, 1);
    if (precision == ONNX_FLOAT16 || precision == ONNX_BFLOAT16) {
        x = compute_binary(call, "divide", dtype_cast(call, x, precision),
                           dtype_cast(call, scale, precision));
        x = dtype_cast(call, x, precision);
        scale = cgr_scalar(call, 1);
    }
    return emit_quantize(call, x, scale, scale ? setting(self, 2) : NULL, to);
}

static const cgr_tensor *dequantize(const translation *self)
{
    onnx_dtype to = ONNX_FLOAT32;
    if (read_dtype(self, "output_dtype", &to) || check_dtype(self, 2, input_dtype(self, 0)))
        return NULL;
    if (dtype_carrier(to) != CGR_FLOAT32 || tensor_dtype(self->inputs[1]) != CGR_FLOAT32)
        return CGR_REFUSE(self->call, "its scale and its result must be floats");
    const cgr_tensor *scale = setting(self, 1);
    return emit_scaled(self->call, "dequantize", self->inputs[0], scale,
                       scale ? setting(self, 2) : NULL, CGR_NO_ATTRIBUTES);
}

static const cgr_tensor *quantize_dynamically(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_nest *range = check_dtype(self, 0, ONNX_FLOAT32)
                                ? NULL
                                : compute_unary(call, "quantize_range", self->inputs[0]);
    if (!range)
        return NULL;
    const cgr_tensor *scale = cgr_nest_item(range, 0), *zero = cgr_nest_item(range, 1);
    if (wants_output(self, 1))
        self->outputs[1] = scale;
    if (wants_output(self, 2))
        self->outputs[2] = cgr_cast(call, zero, CGR_UINT8);
    return emit_quantize(call, self->inputs[0], scale, zero, ONNX_UINT8);
}

static cgr_status check_bytes(const translation *self, operand of)
{
    onnx_dtype dtype = input_dtype(self, of.values);
    if (dtype != ONNX_INT8 && dtype != ONNX_UINT8)
        return DAMAGED(self->call->error, "\"%.200s\" must be int8 or uint8, but is %s",
                       self->node->inputs[of.values]->name, dtype_name(dtype));
    return check_dtype(self, of.zero, dtype);
}

/* MatMulInteger and ConvInteger have no scales. */
static cgr_status find_operands(const translation *self, operand *a, operand *b)
{
    bool scaled = self->node->translator->fewest_inputs > 2;
    *a = scaled ? (operand){0, 1, 2} : (operand){0, 0, 2};
    *b = scaled ? (operand){3, 4, 5} : (operand){1, 0, 3};
    return check_bytes(self, *a) ? self->call->error->status : check_bytes(self, *b);
}

/* The sums of a QLinear operator as its result. The scales broadcast to them. */
static const cgr_tensor *requantize(const translation *self, const cgr_tensor *sums,
                                    const cgr_tensor *a_scale, const cgr_tensor *b_scale)
{
    cgr_call *call = self->call;
    const cgr_tensor *factor = compute_binary(
        call, "divide", compute_binary(call, "multiply", a_scale, b_scale), lone(self, 6, 0));
    const cgr_tensor *levels =
        compute_binary(call, "multiply", cgr_cast(call, sums, CGR_FLOAT32), factor);
    return levels ? emit_quantize(call, levels, cgr_scalar(call, 1), lone(self, 7, 0),
                                  input_dtype(self, 7))
                  : NULL;
}

/* A scale or zero point for each row of the left matrices, or each column of the right ones. */
static const cgr_tensor *per_line(const translation *self, size_t input, size_t values)
{
    cgr_shape lines = shape_at(self, values), joined;
    if (is_lone(self->inputs[input]))
        return lone(self, input, values);
    if (lines.rank < 2)
        return misfit(self, input, values);
    if (tensor_rank(self->inputs[input]) == 1)
        return along(self, input, values, lines.rank - 1 - (values == 0));
    lines.dims[lines.rank - 1 - (values != 0)] = 1;
    bool fits = !cgr_shape_broadcast(&lines, cgr_tensor_shape(self->inputs[input]), &joined,
                                     self->call->error) &&
                cgr_shape_equal(&lines, &joined);
    return fits ? self->inputs[input] : misfit(self, input, values);
}

/* With the leading axes of both, which have one rank. */
static const cgr_tensor *stacked(cgr_call *call, const cgr_tensor *own, const cgr_tensor *other)
{
    if (!own || !other)
        return NULL;
    cgr_shape stack = *cgr_tensor_shape(other);
    stack.dims[stack.rank - 2] = stack.dims[stack.rank - 1] = 1;
    return compute_expand(call, own, &stack);
}

/* Of a matrix or stack each, whose zero points broadcast to them. */
static const cgr_tensor *multiply(cgr_call *call, const cgr_tensor *a, const cgr_tensor *a_zero,
                                  const cgr_tensor *bits, const cgr_tensor *b_zero, bool is_signed)
{
    if (!a || !a_zero || !bits)
        return NULL;
    if (!is_lone(a_zero)) {
        a = compute_binary(call, "subtract", cgr_cast(call, a, CGR_INT16),
                           cgr_cast(call, a_zero, CGR_INT16));
        a_zero = constant_integer(call, 0, CGR_INT16);
    }
    if (a && tensor_rank(bits) > 2) {
        bits = compute_widen(call, bits, tensor_rank(a));
        a = bits ? stacked(call, compute_widen(call, a, tensor_rank(bits)), bits) : NULL;
        bits = stacked(call, bits, a);
    }
    if (!a || !bits)
        return NULL;
    cgr_shape line = *cgr_tensor_shape(bits);
    line.dims[line.rank - 2] = 1;
    b_zero = compute_squeeze(call, compute_expand(call, cgr_cast(call, b_zero, CGR_INT32), &line),
                             line.rank - 2);
    return cgr_emit(call, "integer_matmul", CGR_INPUTS(a, bits, a_zero, b_zero),
                    CGR_ATTRIBUTES(is_signed));
}

static const cgr_tensor *matmul(const translation *self)
{
    cgr_call *call = self->call;
    operand a, b;
    if (find_operands(self, &a, &b))
        return NULL;
    size_t left = tensor_rank(self->inputs[0]), right = tensor_rank(self->inputs[b.values]);
    if (!left || !right)
        return misfit(self, b.values, 0);
    onnx_dtype dtype = input_dtype(self, b.values);
    const cgr_tensor *bits = dtype_narrow(call, self->inputs[b.values], dtype);
    const cgr_tensor *result =
        multiply(call, compute_widen(call, self->inputs[0], 2), per_line(self, a.zero, 0),
                 right == 1 ? compute_unsqueeze(call, bits, 1) : bits,
                 per_line(self, b.zero, b.values), dtype == ONNX_INT8);
    if (result && a.scale)
        result =
            requantize(self, result, per_line(self, a.scale, 0), per_line(self, b.scale, b.values));
    if (result && left == 1)
        result = compute_squeeze(call, result, tensor_rank(result) - 2);
    return result && right == 1 ? compute_squeeze(call, result, tensor_rank(result) - 1) : result;
}

/* For each stop, the pixel under each element of the window. Padding is one past the last pixel. */
static const cgr_tensor *pixels_under(cgr_call *call, const window *moves)
{
    const sweep *y = &moves->rows, *x = &moves->columns;
    cgr_shape shape =
        CGR_SHAPE((size_t)y->stops, (size_t)x->stops, (size_t)y->size, (size_t)x->size);
    shape.dtype = CGR_INT64;
    const cgr_tensor *table = cgr_tensor_new(call->arena, &shape, NULL, call->error);
    int64_t *next = cgr_tensor_data(table);
    for (int64_t stop = 0; table && stop < y->stops * x->stops; stop++) {
        for (int64_t tap = 0; tap < y->size * x->size; tap++) {
            int64_t row = sweep_place(y, stop / x->stops, tap / x->size);
            int64_t column = sweep_place(x, stop % x->stops, tap % x->size);
            bool inside = row >= 0 && row < y->length && column >= 0 && column < x->length;
            *next++ = inside ? row * x->length + column : y->length * x->length;
        }
    }
    return compute_flatten(call, table, 0);
}

/* The windows become the rows of a product for each group. */
static const cgr_tensor *convolve_deep(const translation *self, operand w, const cgr_tensor *x_zero,
                                       const cgr_tensor *w_zero, const window *moves, size_t groups)
{
    cgr_call *call = self->call;
    cgr_shape image = shape_at(self, 0), kernel = shape_at(self, w.values);
    size_t images = image.dims[0], channels = kernel.dims[1], filters = kernel.dims[0] / groups;
    size_t taps = cgr_shape_span(&kernel, 2, kernel.rank), depth = taps * channels;
    size_t stops = (size_t)moves->rows.stops * (size_t)moves->columns.stops;
    const cgr_tensor *x =
        cgr_reshape(call, self->inputs[0],
                    &CGR_SHAPE(images, groups, channels, cgr_shape_span(&image, 2, image.rank)));
    const cgr_tensor *parts[] = {
        compute_transpose(call, x, ORDER(1, 0, 3, 2)),
        compute_expand(call, x_zero, &CGR_SHAPE(groups, images, 1, channels))};
    x = cgr_emit(call, "gather",
                 CGR_INPUTS(compute_concat(call, 2, parts, 2), pixels_under(call, moves)),
                 CGR_ATTRIBUTES(2));
    onnx_dtype dtype = input_dtype(self, w.values);
    const cgr_tensor *bits = cgr_reshape(call, dtype_narrow(call, self->inputs[w.values], dtype),
                                         &CGR_SHAPE(groups, filters, channels, taps));
    bits = cgr_reshape(call, compute_transpose(call, bits, ORDER(0, 3, 2, 1)),
                       &CGR_SHAPE(groups, depth, filters));
    if (!is_lone(w_zero))
        w_zero = cgr_reshape(call, w_zero, &CGR_SHAPE(groups, 1, filters));
    const cgr_tensor *sums =
        multiply(call, cgr_reshape(call, x, &CGR_SHAPE(groups, images * stops, depth)), x_zero,
                 bits, w_zero, dtype == ONNX_INT8);
    sums = cgr_reshape(call, sums, &CGR_SHAPE(groups, images, stops, filters));
    image.dims[1] = kernel.dims[0];
    image.dims[2] = (size_t)moves->rows.stops;
    image.dims[image.rank - 1] = (size_t)moves->columns.stops;
    return cgr_reshape(call, compute_transpose(call, sums, ORDER(1, 0, 3, 2)), &image);
}

/* Float32 holds every sum of so many products of two bytes. */
enum {
    FLOAT_DEPTH = (1 << 24) / (UINT8_MAX * UINT8_MAX)
};

static const cgr_tensor *convolve(const translation *self, operand x, operand w)
{
    cgr_call *call = self->call;
    cgr_shape kernel = shape_at(self, w.values);
    int64_t groups = attribute_integer(self, "group", 1);
    window moves;
    if (window_read(self, &kernel, &moves))
        return NULL;
    size_t channels = shape_at(self, 0).dims[1];
    if (groups < 1 || kernel.dims[0] % (uint64_t)groups || channels % (uint64_t)groups ||
        channels / (uint64_t)groups != kernel.dims[1])
        return CGR_REFUSE(call, "weights of %s in %" PRId64 " groups do not fit %zu channels",
                          cgr_shape_label(&kernel).text, groups, channels);
    const cgr_tensor *x_zero = lone(self, x.zero, 0), *w_zero = along(self, w.zero, w.values, 0);
    if (!x_zero || !w_zero)
        return NULL;
    if (cgr_shape_span(&kernel, 1, kernel.rank) > FLOAT_DEPTH)
        return convolve_deep(self, w, x_zero, w_zero, &moves, (size_t)groups);
    const cgr_tensor *const centered[] = {
        cgr_binary(call, "subtract", self->inputs[0], x_zero),
        cgr_binary(call, "subtract", self->inputs[w.values], w_zero), NULL};
    translation reals = *self;
    reals.inputs = centered;
    return centered[0] && centered[1] ? cgr_cast(call, window_convolve(&reals), CGR_INT32) : NULL;
}

static const cgr_tensor *conv(const translation *self)
{
    enum {
        BIAS = 8
    };
    cgr_call *call = self->call;
    operand x, w;
    const cgr_tensor *sums = find_operands(self, &x, &w) ? NULL : convolve(self, x, w);
    if (!sums || !x.scale)
        return sums;
    const cgr_tensor *scales = along(self, w.scale, w.values, 0);
    if (!is_lone(scales))
        scales = compute_squeeze(call, scales, 1);
    if (self->inputs[BIAS]) {
        const cgr_tensor *bias = along(self, BIAS, w.values, 0);
        sums = compute_binary(call, "add", sums,
                              is_lone(bias) ? bias : compute_squeeze(call, bias, 1));
    }
    return requantize(self, sums, lone(self, x.scale, 0), scales);
}

#define AXIS_RULES INTEGER("axis"), INTEGER("block_size"), INTEGER("output_dtype")

/* "saturate" concerns only the 8-bit floats, which are refused. */
const translator quantized_translators[] = {
    TRANSLATOR("ConvInteger", conv, 2, 4, TAKES(WINDOW_RULES, INTEGER("group")), .since = 10),
    TRANSLATOR("DequantizeLinear", dequantize, 2, 3, TAKES(AXIS_RULES), .since = 10),
    TRANSLATOR("DynamicQuantizeLinear", quantize_dynamically, 1, 1, NULL, .further_outputs = 2,
               .since = 11),
    TRANSLATOR("MatMulInteger", matmul, 2, 4, NULL, .since = 10),
    TRANSLATOR("QLinearConv", conv, 8, 9, TAKES(WINDOW_RULES, INTEGER("group")), .since = 10),
    TRANSLATOR("QLinearMatMul", matmul, 8, 8, NULL, .since = 10),
    TRANSLATOR("QuantizeLinear", quantize, 2, 3,
               TAKES(AXIS_RULES, INTEGER("saturate"), INTEGER("precision")), .since = 10),
    {0},
};
