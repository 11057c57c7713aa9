/* The kernels for numbers of 16 and 8 bits: conversions, and products that read them as they are.
 */
#ifndef OPS_KERNELS_QUANTIZED_H
#define OPS_KERNELS_QUANTIZED_H

#include "kernels.h"

typedef enum narrow_format {
    FORMAT_FLOAT16,
    FORMAT_BFLOAT16,
    FORMAT_INT8
} narrow_format;

/* Element i stands for (q − zeros[i·step])·scales[i·step], with a step of 0 or 1. */
typedef struct quantization {
    cgr_dtype dtype; /* of q: uint8 or int16, and for `dequantize` also int32 */
    const float *scales, *zeros;
    size_t step;
    float low, high; /* the range of q */
} quantization;

/* A matrix in the panels of the kernel_table, whose elements are narrow. Int8 has a scale for each
 * column, and may have a zero point for each. */
typedef struct narrow_matrix {
    narrow_format format;
    size_t rows, columns;
    const void *panels;
    const float *scales, *zeros;
    bool finite; /* so the rows that meet a zero in A need not be read */
} narrow_matrix;

/* C = A·(B − zeros) for some columns, in int32, which wraps.
 *
 * A has int16 elements and an even depth. B is unsigned bytes in panels of `integer_panel` columns.
 * For each two rows, a panel has a group of four bytes for each column c of its first half, where d
 * is the like column of the second: B[0][c], B[0][d] − 128, B[1][c], B[1][d] − 128. */
typedef struct integer_product {
    size_t rows, depth, columns;
    size_t first_column, end_column; /* the first starts a panel */
    const int16_t *a;
    const int32_t *totals; /* of each row of A */
    const uint8_t *panels;
    const int32_t *zeros; /* of each column, less `bias` */
    int32_t bias;
    int32_t *c;
} integer_product;

typedef struct quantized_table {
    /* For the two float formats. `narrow` rounds to the nearest, and a tie to even. */
    void (*widen)(float *y, const uint16_t *bits, size_t count, narrow_format format);
    void (*narrow)(uint16_t *bits, const float *x, size_t count, narrow_format format);

    /* Rounds likewise and saturates. False if it met a NaN. */
    bool (*quantize)(void *q, const float *x, size_t count, const quantization *scaling);
    void (*dequantize)(float *y, const void *q, size_t count, const quantization *scaling);

    /* These columns of C = A·B + bias, for row-major A and C. `bias` may be NULL. It is quick for
     * up to `tile_rows` rows, and reads B again for more. */
    size_t tile_rows;
    void (*multiply)(const narrow_matrix *b, size_t first, size_t end, const float *a, size_t rows,
                     const float *bias, float *c);

    /* `count` rows from `row` on of the panel that starts at this column, as floats. */
    void (*widen_panel)(float *panel, const narrow_matrix *b, size_t column, size_t row,
                        size_t count);

    /* y = q − zero for uint8 or int16, wrapping. Returns the sum of y. */
    int32_t (*center)(int16_t *y, const void *q, cgr_dtype dtype, int32_t zero, size_t count);

    size_t integer_panel;
    void (*multiply_integers)(const integer_product *task);
} quantized_table;

extern const quantized_table scalar_quantized;

/* The table for the same instruction set. */
const quantized_table *quantized_kernels(const kernel_table *kernels);

/* The scalar `narrow`, which rounds a float64 only once. */
uint16_t narrowed_number(double x, narrow_format format);

static inline size_t format_size(narrow_format format)
{
    return format == FORMAT_INT8 ? 1 : 2;
}

/* Where a product's panels have the byte of this row and column. */
static inline size_t integer_place(size_t panel, size_t depth, size_t row, size_t column)
{
    size_t half = panel / 2, inside = column % panel;
    return (column - inside) * depth + (row - row % 2) * panel + inside % half * 4 + row % 2 * 2 +
           inside / half;
}

#endif
