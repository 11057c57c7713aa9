/* Softmax and its gradients on short rows, such as a policy's actions. A block of LANES rows is
 * stood on end, so that each row has a lane and no lane is idle. Each of these does as many whole
 * blocks as there are, and returns how many rows that was. */
#ifndef OPS_KERNELS_NARROW_H
#define OPS_KERNELS_NARROW_H

#include "functions.h"

/* The most columns for which it pays. */
enum {
    NARROW = 16
};

INLINE size_t narrow_rows(size_t rows, size_t columns)
{
    return columns <= NARROW ? rows - rows % LANES : 0;
}

INLINE floats load_column(const float *from, size_t stride)
{
    floats column = {0};
    UNROLLED
    for (size_t lane = 0; lane < LANES; lane++)
        column[lane] = from[lane * stride];
    return column;
}

INLINE void store_column(float *to, size_t stride, floats column)
{
    UNROLLED
    for (size_t lane = 0; lane < LANES; lane++)
        to[lane * stride] = column[lane];
}

/* A NaN escapes the peak, but reaches the whole row through the total. */
INLINE size_t narrow_softmax(float *y, const float *x, size_t rows, size_t columns, bool logs)
{
    rows = narrow_rows(rows, columns);
    for (size_t first = 0; first < rows * columns; first += LANES * columns) {
        floats block[NARROW], peak = splat(-INFINITY), total = {0};
        for (size_t i = 0; i < columns; i++) {
            block[i] = load_column(x + first + i, columns);
            peak = at_least(peak, block[i]);
        }
        for (size_t i = 0; i < columns; i++) {
            floats weight = decay(block[i] - peak);
            block[i] = logs ? block[i] - peak : weight;
            total += weight;
        }
        total = logs ? logarithm(total) : total;
        for (size_t i = 0; i < columns; i++)
            store_column(y + first + i, columns, logs ? block[i] - total : block[i] / total);
    }
    return rows;
}

INLINE size_t narrow_softmax_gradient(float *dx, const float *dy, const float *y, size_t rows,
                                      size_t columns, bool logs)
{
    rows = narrow_rows(rows, columns);
    for (size_t first = 0; first < rows * columns; first += LANES * columns) {
        floats pulls[NARROW], shares[NARROW], total = {0};
        for (size_t i = 0; i < columns; i++) {
            floats result = load_column(y + first + i, columns);
            shares[i] = logs ? growth(result) : result;
            pulls[i] = load_column(dy + first + i, columns) * (logs ? splat(1) : result);
            total += pulls[i];
        }
        for (size_t i = 0; i < columns; i++)
            store_column(dx + first + i, columns, pulls[i] - total * shares[i]);
    }
    return rows;
}

#endif
