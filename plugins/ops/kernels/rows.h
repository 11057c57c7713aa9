/* Vector kernels that work on whole rows: softmax, normalisation, and their gradients. */
#ifndef OPS_KERNELS_ROWS_H
#define OPS_KERNELS_ROWS_H

#include "folds.h"
#include "narrow.h"

/* The last vector waits in a register, since a part of one is slow to load just after it is
 * stored. Its spare lanes hold -infinity, which gets no weight. */
static void softmax(float *y, const float *x, size_t rows, size_t columns)
{
    size_t last = (columns - 1) / LANES * LANES;
    size_t row = narrow_softmax(y, x, rows, columns, false);
    x += row * columns, y += row * columns;
    for (; row < rows; row++, x += columns, y += columns) {
        floats peak = fold_row(FOLD_MAX, x, columns, splat(0));
        floats tail = decay(load_padded(x + last, columns - last, -INFINITY) - peak);
        for (size_t i = 0; i < last; i += LANES)
            store(y + i, decay(load(x + i) - peak));
        floats whole = fold_strip(FOLD_SUM, (strip){y, last / LANES, LANES, LANES}, splat(0));
        floats total = fold_lanes(FOLD_SUM, whole + tail);
        for (size_t i = 0; i < last; i += LANES)
            store(y + i, load(y + i) / total);
        store_part(y + last, tail / total, columns - last);
    }
}

static void log_softmax(float *y, const float *x, size_t rows, size_t columns)
{
    size_t row = narrow_softmax(y, x, rows, columns, true);
    x += row * columns, y += row * columns;
    for (; row < rows; row++, x += columns, y += columns) {
        floats peak = fold_row(FOLD_MAX, x, columns, splat(0));
        floats rest = logarithm(fold_row(FOLD_WEIGHTS, x, columns, peak));
        for (size_t i = 0; i < columns; i += LANES)
            store_part(y + i, load_part(x + i, columns - i) - peak - rest, columns - i);
    }
}

static void softmax_gradient(float *dx, const float *dy, const float *y, size_t rows,
                             size_t columns)
{
    size_t row = narrow_softmax_gradient(dx, dy, y, rows, columns, false);
    dx += row * columns, dy += row * columns, y += row * columns;
    for (; row < rows; row++, dx += columns, dy += columns, y += columns) {
        floats expected = {0};
        for (size_t i = 0; i < columns; i += LANES)
            expected += load_part(dy + i, columns - i) * load_part(y + i, columns - i);
        expected = fold_lanes(FOLD_SUM, expected);
        for (size_t i = 0; i < columns; i += LANES) {
            size_t left = columns - i;
            store_part(dx + i, (load_part(dy + i, left) - expected) * load_part(y + i, left), left);
        }
    }
}

static void log_softmax_gradient(float *dx, const float *dy, const float *y, size_t rows,
                                 size_t columns)
{
    size_t row = narrow_softmax_gradient(dx, dy, y, rows, columns, true);
    dx += row * columns, dy += row * columns, y += row * columns;
    for (; row < rows; row++, dx += columns, dy += columns, y += columns) {
        floats total = fold_row(FOLD_SUM, dy, columns, splat(0));
        for (size_t i = 0; i < columns; i += LANES) {
            size_t left = columns - i;
            store_part(dx + i, load_part(dy + i, left) - total * growth(load_part(y + i, left)),
                       left);
        }
    }
}

/* The mean is centre + correction. One float would be too coarse for a row that lies far from zero
 * and varies little. */
typedef struct moments {
    floats centre, correction;
    floats precision; /* 1/√(variance + epsilon) */
} moments;

INLINE moments moments_of(const float *x, size_t count, float epsilon)
{
    float share = 1 / (float)count;
    floats centre = fold_row(FOLD_SUM, x, count, splat(0)) * share;
    floats correction = fold_row(FOLD_SUM, x, count, centre) * share;
    floats variance = fold_row(FOLD_SQUARES, x, count, centre) * share - correction * correction;
    return (moments){centre, correction, 1 / square_root(relu(variance) + epsilon)};
}

/* The lanes past the end are zero. */
INLINE floats load_standard(const float *x, size_t count, const moments *row)
{
    floats offset = load_part(x, count) - row->centre - row->correction;
    return (count >= LANES ? offset : pick(first_lanes(count), offset, splat(0))) * row->precision;
}

INLINE floats scaled(floats x, const float *scale, size_t index, size_t count)
{
    return scale ? x * load_part(scale + index, count) : x;
}

static void normalize(float *y, const float *x, const float *scale, const float *offset,
                      size_t rows, size_t columns, float epsilon)
{
    for (size_t row = 0; row < rows; row++, x += columns, y += columns) {
        moments own = moments_of(x, columns, epsilon);
        for (size_t i = 0; i < columns; i += LANES) {
            size_t left = columns - i;
            floats result = scaled(load_standard(x + i, left, &own), scale, i, left);
            store_part(y + i, offset ? result + load_part(offset + i, left) : result, left);
        }
    }
}

static void normalize_gradient(float *dx, const float *dy, const float *x, const float *scale,
                               size_t rows, size_t columns, float epsilon)
{
    for (size_t row = 0; row < rows; row++, dx += columns, dy += columns, x += columns) {
        moments own = moments_of(x, columns, epsilon);
        floats shift = {0}, stretch = {0};
        for (size_t i = 0; i < columns; i += LANES) {
            floats pull = scaled(load_part(dy + i, columns - i), scale, i, columns - i);
            shift += pull;
            stretch += pull * load_standard(x + i, columns - i, &own);
        }
        shift = fold_lanes(FOLD_SUM, shift) / (float)columns;
        stretch = fold_lanes(FOLD_SUM, stretch) / (float)columns;
        for (size_t i = 0; i < columns; i += LANES) {
            size_t left = columns - i;
            floats pull = scaled(load_part(dy + i, left), scale, i, left);
            floats standard = load_standard(x + i, left, &own);
            store_part(dx + i, (pull - shift - stretch * standard) * own.precision, left);
        }
    }
}

#endif
