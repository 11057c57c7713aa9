/* The table of vector kernels for narrow numbers, compiled for each instruction set as vector.c is.
 */
#ifndef VARIANT
#define VARIANT baseline
#endif

#define QUANTIZED_OF(variant) JOIN(variant, _quantized)
#define JOIN(a, b) a##b

#include "conversions.h"
#include "integer-product.h"

const quantized_table QUANTIZED_OF(VARIANT) = {
    .widen = widen,
    .narrow = narrow,
    .quantize = quantize,
    .dequantize = dequantize,
    .tile_rows = NARROW_ROWS,
    .multiply = multiply,
    .widen_panel = widen_panel,
    .center = center,
    .integer_panel = INTEGER_PANEL,
    .multiply_integers = multiply_integers,
};
