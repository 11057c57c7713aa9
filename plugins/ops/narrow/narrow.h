/* The ops for numbers of 16 and 8 bits. */
#ifndef OPS_NARROW_H
#define OPS_NARROW_H

#include "../kernels/quantized.h"
#include "../networks/networks.h"

extern const cgr_op widen_op, narrow_op, quantize_op, dequantize_op, quantize_range_op;
extern const cgr_op coarsen_op, integer_matmul_op;

/* Private: dense on weights that are not widened.
 *   narrow_dense(x, bits, bias?, scales?, zeros?; kind, alpha, transposed, exponent_bits, signed)
 * Bytes need a float32 scale for each unit, and may have a zero point for each, which for unsigned
 * ones is counted from 128. */
extern const cgr_op narrow_dense_op;

#define NARROW_OPS                                                                        \
    &widen_op, &narrow_op, &coarsen_op, &quantize_op, &dequantize_op, &quantize_range_op, \
        &integer_matmul_op, &narrow_dense_op

/* The inputs of quantize and dequantize. */
enum {
    QUANTIZED_X,
    QUANTIZED_SCALE,
    QUANTIZED_ZERO
};

/* The attribute `exponent_bits`; and if `bits` is not NULL, that it has that format's dtype. */
cgr_status check_format(double exponent_bits, const cgr_shape *bits, cgr_error *error);

static inline narrow_format format_of(double exponent_bits)
{
    return exponent_bits == 5 ? FORMAT_FLOAT16 : exponent_bits == 8 ? FORMAT_BFLOAT16 : FORMAT_INT8;
}

#endif
