/* Has products and lookups read weights of 16 and 8 bits as they are stored. The step that widens
 * them is then unread, and goes. */
#include "passes.h"

/* Weights as a file has them. */
typedef struct stored {
    const cgr_tensor *bits;
    double exponent_bits;
    bool is_signed;
    const cgr_node *dequantize; /* for bytes */
} stored;

/* The value whose elements these are, if they pass through this op. */
static const cgr_value *source_of(const cgr_value *value, const cgr_op *op)
{
    const cgr_node *node = viewed(value)->producer;
    return is_op(node, op) ? node->operands[0] : NULL;
}

static bool read_stored(const cgr_value *weights, stored *self)
{
    const cgr_node *node = viewed(weights)->producer;
    *self = (stored){.dequantize = is_op(node, &dequantize_op) ? node : NULL};
    const cgr_value *levels = self->dequantize ? node->operands[QUANTIZED_X] : weights;
    const cgr_value *bits = source_of(levels, &widen_op);
    if (!is_constant(weights) ||
        (!bits && !(self->dequantize && shape_of(levels)->dtype == CGR_UINT8)))
        return false;
    self->bits = bits ? bits->tensor : levels->tensor;
    self->exponent_bits = bits ? viewed(levels)->producer->attributes[0] : 0;
    self->is_signed = bits != NULL;
    return true;
}

/* Smaller weights fit the first-level cache as float32, and are faster so. */
bool stays_narrow(const cgr_value *weights)
{
    stored found;
    return shape_of(weights)->rank == 2 && count_of(weights) > 4096 && read_stored(weights, &found);
}

/* Whether a matrix has one scale, or one for each index of this axis. */
static bool is_scaled_along(const cgr_node *dequantize, const cgr_shape *matrix, size_t axis)
{
    const cgr_shape *scale = dequantize->inputs[QUANTIZED_SCALE];
    return cgr_shape_count(scale) == 1 ||
           (cgr_shape_equal(dequantize->outputs, matrix) &&
            cgr_shape_align(scale, dequantize->outputs).dims[!axis] == 1);
}

static const cgr_tensor *as_list(cgr_call *call, const cgr_node *node, size_t operand, size_t count)
{
    const cgr_value *given = node->operands[operand];
    const cgr_tensor *list = plain(call, given->tensor, &CGR_SHAPE(count_of(given)));
    return count_of(given) == count
               ? list
               : cgr_emit(call, "expand", CGR_INPUTS(list), CGR_ATTRIBUTES((double)count));
}

/* Whether a constant has only whole numbers in this range. */
static bool lies_within(cgr_call *call, const cgr_value *value, float low, float high)
{
    const float *numbers = cgr_tensor_data(cgr_evaluate(call, value->tensor));
    for (size_t i = 0; numbers && i < count_of(value); i++)
        if (numbers[i] != truncf(numbers[i]) || numbers[i] < low || numbers[i] > high)
            return false;
    return numbers != NULL;
}

/* The dequantize that gives the product its rows, if their integers make sums that int32 holds. */
static const cgr_node *quantized_rows(cgr_call *call, const cgr_node *dense, const stored *weights)
{
    const cgr_node *rows = viewed(dense->operands[LAYER_X])->producer;
    if (!is_op(rows, &dequantize_op) || count_of(rows->operands[QUANTIZED_SCALE]) != 1 ||
        cgr_shape_last(dense->inputs[LAYER_X]) > INT32_MAX / (UINT8_MAX * UINT8_MAX))
        return NULL;
    const cgr_value *levels = rows->operands[QUANTIZED_X];
    const cgr_node *source = viewed(levels)->producer;
    bool is_int8 = is_op(source, &quantize_op) && source->attributes[0] == INT8_MIN &&
                   source->attributes[1] == INT8_MAX;
    float low = is_int8 ? INT8_MIN : 0, weights_low = weights->is_signed ? INT8_MIN : 0;
    bool fits = (is_int8 || shape_of(levels)->dtype == CGR_UINT8) &&
                lies_within(call, rows->operands[QUANTIZED_ZERO], low, low + UINT8_MAX) &&
                lies_within(call, weights->dequantize->operands[QUANTIZED_ZERO], weights_low,
                            weights_low + UINT8_MAX);
    return fits ? rows : NULL;
}

static const cgr_tensor *multiply_integers(cgr_call *call, const cgr_node *dense,
                                           const cgr_node *rows, const stored *weights)
{
    size_t units = cgr_shape_last(dense->outputs);
    const cgr_tensor *a = plain(call, operand_of(rows, QUANTIZED_X), dense->inputs[LAYER_X]);
    const cgr_tensor *zero =
        cgr_cast(call, operand_of(rows, QUANTIZED_ZERO), rows->inputs[QUANTIZED_X]->dtype);
    const cgr_tensor *zeros =
        cgr_cast(call, as_list(call, weights->dequantize, QUANTIZED_ZERO, units), CGR_INT32);
    const cgr_tensor *sums =
        cgr_emit(call, "integer_matmul", CGR_INPUTS(a, weights->bits, zero, zeros),
                 CGR_ATTRIBUTES(weights->is_signed, dense->attributes[2]));
    const cgr_tensor *scales =
        cgr_binary(call, "multiply", as_list(call, weights->dequantize, QUANTIZED_SCALE, units),
                   as_list(call, rows, QUANTIZED_SCALE, 1));
    const cgr_tensor *y = cgr_binary(call, "multiply", sums, scales);
    if (dense->operands[LAYER_BIAS])
        y = cgr_binary(call, "add", y, as_list(call, dense, LAYER_BIAS, units));
    if (dense->attributes[0] != CGR_LINEAR)
        y = cgr_emit(call, "activation", CGR_INPUTS(y), (cgr_attributes){2, dense->attributes});
    return y;
}

/* As narrow_dense takes them. */
static const cgr_tensor *signed_zeros(cgr_call *call, const stored *weights, size_t units)
{
    float middle = weights->is_signed ? 0 : 128;
    if (lies_within(call, weights->dequantize->operands[QUANTIZED_ZERO], middle, middle))
        return cgr_none();
    return cgr_binary(call, "subtract", as_list(call, weights->dequantize, QUANTIZED_ZERO, units),
                      cgr_scalar(call, middle));
}

static const cgr_nest *dense(cgr_call *call, const cgr_node *node)
{
    const cgr_value *kernel = node->operands[LAYER_KERNEL];
    const double *given = node->attributes;
    size_t units = cgr_shape_last(node->outputs);
    stored weights;
    if (!stays_narrow(kernel) || !read_stored(kernel, &weights))
        return cgr_none();
    weights.bits = plain(call, weights.bits, shape_of(kernel));
    const cgr_tensor *scales = cgr_none(), *zeros = cgr_none();
    if (weights.dequantize) {
        if (!is_scaled_along(weights.dequantize, shape_of(kernel), given[2] == 0))
            return cgr_none();
        const cgr_node *rows = quantized_rows(call, node, &weights);
        if (rows)
            return multiply_integers(call, node, rows, &weights);
        scales = as_list(call, weights.dequantize, QUANTIZED_SCALE, units);
        zeros = signed_zeros(call, &weights, units);
    }
    return cgr_emit(
        call, "narrow_dense",
        CGR_INPUTS(operand_of(node, LAYER_X), weights.bits, operand_of(node, LAYER_BIAS), scales,
                   zeros),
        CGR_ATTRIBUTES(given[0], given[1], given[2], weights.exponent_bits, weights.is_signed));
}

/* The rows of a table with one column or more, as a matrix. */
static const cgr_tensor *looked_up(cgr_call *call, const cgr_node *gather, const cgr_tensor *table)
{
    const cgr_tensor *indices = as_list(call, gather, 1, count_of(gather->operands[1]));
    return cgr_emit(call, "gather", CGR_INPUTS(table, indices), attributes_of(gather));
}

/* The scales or zero points of the rows that are looked up. */
static const cgr_tensor *setting(cgr_call *call, const cgr_node *gather, const cgr_node *dequantize,
                                 size_t operand)
{
    cgr_shape aligned = cgr_shape_align(dequantize->inputs[operand], dequantize->outputs);
    const cgr_tensor *given = plain(call, operand_of(dequantize, operand), &aligned);
    return aligned.dims[0] == 1 ? given : looked_up(call, gather, given);
}

static const cgr_nest *gather(cgr_call *call, const cgr_node *node)
{
    const cgr_value *table = node->operands[0];
    stored weights;
    if (node->attributes[0] != 0 || !stays_narrow(table) || !read_stored(table, &weights) ||
        (weights.dequantize && !cgr_shape_equal(weights.dequantize->outputs, shape_of(table))))
        return cgr_none();
    const cgr_tensor *rows = looked_up(call, node, plain(call, weights.bits, shape_of(table)));
    if (weights.is_signed)
        rows = cgr_emit(call, "widen", CGR_INPUTS(rows), CGR_ATTRIBUTES(weights.exponent_bits));
    if (weights.dequantize)
        rows = cgr_emit(call, "dequantize",
                        CGR_INPUTS(rows, setting(call, node, weights.dequantize, QUANTIZED_SCALE),
                                   setting(call, node, weights.dequantize, QUANTIZED_ZERO)),
                        CGR_NO_ATTRIBUTES);
    return in_place_of(call, node, rows);
}

static const cgr_nest *rewrite(cgr_call *call, const cgr_node *node)
{
    if (is_op(node, &narrow_op)) {
        const cgr_value *bits = source_of(node->operands[0], &widen_op);
        bool undoes =
            bits && viewed(node->operands[0])->producer->attributes[0] == node->attributes[0];
        return undoes ? in_place_of(call, node, bits->tensor) : cgr_none();
    }
    if (is_constant(node->results[0]))
        return cgr_none();
    if (is_op(node, &dense_op))
        return dense(call, node);
    return is_op(node, &gather_op) ? gather(call, node) : cgr_none();
}

const cgr_pass narrow_pass =
    CGR_PASS("narrow", .help = "Has products and lookups read 16-bit and 8-bit weights as they are",
             .rewrite = rewrite, .late = true);
