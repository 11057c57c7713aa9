/* Vector kernels that move elements: columns into rows, and matrices into panels. */
#ifndef OPS_KERNELS_LAYOUT_H
#define OPS_KERNELS_LAYOUT_H

#include "panel.h"

typedef VECTOR_OF(float, 4) quad;

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (VECTOR_OF(int32_t, 4)){__VA_ARGS__})
#endif

/* Four rows of four columns. */
INLINE void interleave_square(float *y, size_t stride, const void *const *columns, size_t row)
{
    quad in[4];
    UNROLLED
    for (size_t i = 0; i < 4; i++)
        memcpy(&in[i], (const loose_float *)columns[i] + row, sizeof(quad));
    quad upper_left = SHUFFLE(in[0], in[1], 0, 4, 1, 5);
    quad lower_left = SHUFFLE(in[0], in[1], 2, 6, 3, 7);
    quad upper_right = SHUFFLE(in[2], in[3], 0, 4, 1, 5);
    quad lower_right = SHUFFLE(in[2], in[3], 2, 6, 3, 7);
    quad out[4] = {
        SHUFFLE(upper_left, upper_right, 0, 1, 4, 5), SHUFFLE(upper_left, upper_right, 2, 3, 6, 7),
        SHUFFLE(lower_left, lower_right, 0, 1, 4, 5), SHUFFLE(lower_left, lower_right, 2, 3, 6, 7)};
    UNROLLED
    for (size_t i = 0; i < 4; i++)
        memcpy(y + (row + i) * stride, &out[i], sizeof(quad));
}

/* Four rows of three columns that are all there are, such as an image's colours. */
INLINE void interleave_triples(float *y, const void *const *columns, size_t row)
{
    quad in[3];
    UNROLLED
    for (size_t i = 0; i < 3; i++)
        memcpy(&in[i], (const loose_float *)columns[i] + row, sizeof(quad));
    quad first_second = SHUFFLE(in[0], in[1], 0, 2, 4, 6);
    quad second_third = SHUFFLE(in[1], in[2], 1, 3, 5, 7);
    quad third_first = SHUFFLE(in[2], in[0], 0, 2, 5, 7);
    quad out[3] = {SHUFFLE(first_second, third_first, 0, 2, 4, 6),
                   SHUFFLE(second_third, first_second, 0, 2, 5, 7),
                   SHUFFLE(third_first, second_third, 1, 3, 5, 7)};
    UNROLLED
    for (size_t i = 0; i < 3; i++)
        memcpy(y + 3 * row + 4 * i, &out[i], sizeof(quad));
}

INLINE void interleave_row(float *y, const void *const *columns, size_t first, size_t end,
                           size_t row)
{
    for (size_t i = first; i < end; i++)
        memcpy(y + i, (const loose_float *)columns[i] + row, sizeof(float));
}

static void interleave(void *y, size_t stride, const void *const *columns, size_t count,
                       size_t rows)
{
    float *out = y;
    size_t row = 0;
    if (count == 3 && stride == 3) {
        const void *const own[] = {columns[0], columns[1], columns[2]}; /* no store changes these */
        for (; row + 4 <= rows; row += 4)
            interleave_triples(out, own, row);
    }
    for (; row + 4 <= rows; row += 4) {
        size_t i = 0;
        for (; i + 4 <= count; i += 4)
            interleave_square(out + i, stride, columns + i, row);
        for (size_t line = row; i < count && line < row + 4; line++)
            interleave_row(out + line * stride, columns, i, count, line);
    }
    for (; row < rows; row++)
        interleave_row(out + row * stride, columns, 0, count, row);
}

static void pack_panel(float *panel, const loose_float *b, const matrix_layout *layout,
                       size_t width)
{
    size_t rows = layout->rows, row_stride = layout->row_stride;
    if (layout->column_stride == 1) {
        for (size_t row = 0; row < rows; row++, panel += PANEL) {
            UNROLLED
            for (size_t i = 0; i < PANEL; i += LANES)
                store(panel + i,
                      i < width ? load_part(b + row * row_stride + i, width - i) : splat(0));
        }
        return;
    }
    if (width < PANEL)
        memset(panel, 0, rows * PANEL * sizeof(float));
    if (row_stride == 1) {
        const void *columns[PANEL];
        for (size_t i = 0; i < width; i++)
            columns[i] = b + i * layout->column_stride;
        interleave(panel, PANEL, columns, width, rows);
        return;
    }
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < width; i++)
            panel[row * PANEL + i] = b[row * row_stride + i * layout->column_stride];
}

static void pack(float *packed, const loose_float *b, const matrix_layout *layout)
{
    if (layout->rows == 0)
        return;
    for (size_t column = 0; column < layout->columns; column += PANEL)
        pack_panel(packed + column * layout->rows, b + column * layout->column_stride, layout,
                   smaller(PANEL, layout->columns - column));
}

#endif
