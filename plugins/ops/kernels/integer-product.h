/* The exact product of int16 and bytes. Two bytes of B, of two columns, are read as one int16:
 * 256·high + low. A shift gives the high one. The low one is never taken out: its sum is that of
 * the whole less 256 times that of the high one, which holds even where int32 wraps. */
#ifndef OPS_KERNELS_INTEGER_PRODUCT_H
#define OPS_KERNELS_INTEGER_PRODUCT_H

#include "narrow-product.h"

enum {
    INTEGER_PANEL = 2 * LANES,
    INTEGER_ROWS = REGISTERS == 32 ? 8 : 4
};

/* `sums` are of the bytes as they are stored, which is `stored` below their value. */
INLINE void store_sums(const integer_product *task, size_t row, size_t column, words sums,
                       uint32_t stored)
{
    if (column >= task->end_column)
        return;
    size_t room = task->end_column - column;
    words zeros = (words)load_part((const void *)(task->zeros + column), room);
    sums -= (zeros + ((uint32_t)task->bias - stored)) * (uint32_t)task->totals[row];
    int32_t *to = task->c + row * task->columns + column;
    if (room >= LANES)
        store(to, (floats)sums);
    else
        memcpy(to, &(words[]){sums}, room * sizeof *to);
}

INLINE void multiply_integer_tile(size_t rows, size_t panels, const integer_product *task,
                                  size_t first_row, size_t column)
{
    size_t depth = task->depth;
    const int16_t *a = task->a + first_row * depth;
    const uint8_t *b = task->panels + column * depth;
    words wholes[NARROW_SUMS], highs[NARROW_SUMS];
    EACH_OF(i, NARROW_SUMS)
    wholes[i] = highs[i] = (words){0};
    for (size_t j = 0; j < depth; j += 2, b += 2 * INTEGER_PANEL) {
        EACH_OF(panel, panels)
        {
            short_pairs whole = (short_pairs)rounded(load(b + panel * INTEGER_PANEL * depth));
            short_pairs high = whole >> 8;
            EACH_OF(row, rows)
            {
                uint32_t pair;
                memcpy(&pair, a + row * depth + j, sizeof pair);
                short_pairs factors = (short_pairs)(pair + (words){0});
                wholes[row * panels + panel] += multiply_pairs(whole, factors);
                highs[row * panels + panel] += multiply_pairs(high, factors);
            }
        }
    }
    EACH_OF(i, rows * panels)
    {
        size_t row = first_row + i / panels, at = column + i % panels * INTEGER_PANEL;
        store_sums(task, row, at, wholes[i] - (highs[i] << 8), 0);
        store_sums(task, row, at + LANES, highs[i], 128);
    }
}

/* As many strips of so many rows as there are from `row` on. Returns the row after them. */
INLINE size_t multiply_integer_strips(size_t rows, size_t panels, const integer_product *task,
                                      size_t row)
{
    size_t end = row + (task->rows - row) / rows * rows, column = task->first_column;
    for (; row < end && column + (panels - 1) * INTEGER_PANEL < task->end_column;
         column += panels * INTEGER_PANEL)
        for (size_t first = row; first < end; first += rows)
            multiply_integer_tile(rows, panels, task, first, column);
    for (; row < end && panels > 1 && column < task->end_column; column += INTEGER_PANEL)
        for (size_t first = row; first < end; first += rows)
            multiply_integer_tile(rows, 1, task, first, column);
    return end;
}

static void multiply_integers(const integer_product *given)
{
    const integer_product task = *given;
    size_t row = multiply_integer_strips(INTEGER_ROWS, 1, &task, 0);
    if (INTEGER_ROWS > 4)
        row = multiply_integer_strips(4, 1, &task, row);
    multiply_integer_strips(1, 4, &task, multiply_integer_strips(2, 2, &task, row));
}

#endif
