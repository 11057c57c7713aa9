/* Vector kernels that work on whole rows: softmax, normalisation, and their gradients. */
#ifndef OPS_KERNELS_ROWS_H
#define OPS_KERNELS_ROWS_H

#include "folds.h"
#include "narrow.h"

/* Each stage of a row's work waits for a fold across the lanes. So a group of short rows goes
 * through one stage after another, and the waits overlap. */
enum {
    GROUP_ROWS = 8,
    GROUP_COLUMNS = 512
};

INLINE size_t group_size(size_t rows_left, size_t columns)
{
    return columns <= GROUP_COLUMNS ? smaller(rows_left, GROUP_ROWS) : 1;
}

/* A NaN escapes the peak, but reaches the whole row through the total. The last vector waits apart,
 * since a part of one is slow to load just after it is stored. Its spare lanes get no weight. */
INLINE void softmax_group(float *y, const float *x, size_t rows, size_t columns)
{
    size_t last = (columns - 1) / LANES * LANES;
    floats peaks[GROUP_ROWS], tails[GROUP_ROWS], shares[GROUP_ROWS];
    for (size_t row = 0, at = 0; row < rows; row++, at += columns) {
        floats peak = tails[row] = load_padded(x + at + last, columns - last, -INFINITY);
        for (size_t i = 0; i < last; i += LANES)
            peak = at_least(peak, load(x + at + i));
        peaks[row] = fold_lanes(FOLD_PEAK, peak);
    }
    for (size_t row = 0, at = 0; row < rows; row++, at += columns) {
        tails[row] = decay(tails[row] - peaks[row]);
        for (size_t i = 0; i < last; i += LANES)
            store(y + at + i, decay(load(x + at + i) - peaks[row]));
    }
    for (size_t row = 0, at = 0; row < rows; row++, at += columns) {
        floats whole = fold_strip(FOLD_SUM, (strip){y + at, last / LANES, LANES, LANES}, splat(0));
        shares[row] = splat(1 / fold_lanes(FOLD_SUM, whole + tails[row])[0]);
    }
    for (size_t row = 0; row < rows; row++, y += columns) {
        for (size_t i = 0; i < last; i += LANES)
            store(y + i, load(y + i) * shares[row]);
        store_part(y + last, tails[row] * shares[row], columns - last);
    }
}

static void softmax(float *y, const float *x, size_t rows, size_t columns)
{
    for (size_t row = narrow_softmax(y, x, rows, columns, false), count; row < rows; row += count) {
        count = group_size(rows - row, columns);
        softmax_group(y + row * columns, x + row * columns, count, columns);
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

INLINE floats centre_of(const float *x, size_t count, bool rms)
{
    return rms ? splat(0) : fold_row(FOLD_SUM, x, count, splat(0)) * (1 / (float)count);
}

INLINE moments moments_about(floats centre, const float *x, size_t count, float epsilon, bool rms)
{
    float share = 1 / (float)count;
    floats correction = rms ? splat(0) : fold_row(FOLD_SUM, x, count, centre) * share;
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

INLINE void normalize_lanes(float *y, const float *x, const float *scale, const float *offset,
                            size_t index, size_t count, const moments *row)
{
    floats result = scaled(load_standard(x + index, count, row), scale, index, count);
    store_part(y + index, offset ? result + load_part(offset + index, count) : result, count);
}

static void normalize(float *y, const float *x, const float *scale, const float *offset,
                      size_t rows, size_t columns, float epsilon, bool rms)
{
    size_t whole = columns - columns % LANES;
    for (size_t count; rows > 0; rows -= count) {
        count = group_size(rows, columns);
        moments group[GROUP_ROWS];
        for (size_t row = 0; row < count; row++)
            group[row].centre = centre_of(x + row * columns, columns, rms);
        for (size_t row = 0; row < count; row++)
            group[row] = moments_about(group[row].centre, x + row * columns, columns, epsilon, rms);
        for (size_t row = 0; row < count; row++, x += columns, y += columns) {
            const moments own = group[row];
            for (size_t i = 0; i < whole; i += LANES)
                normalize_lanes(y, x, scale, offset, i, LANES, &own);
            if (whole < columns)
                normalize_lanes(y, x, scale, offset, whole, columns - whole, &own);
        }
    }
}

static void normalize_gradient(float *dx, const float *dy, const float *x, const float *scale,
                               size_t rows, size_t columns, float epsilon, bool rms)
{
    for (size_t row = 0; row < rows; row++, dx += columns, dy += columns, x += columns) {
        moments own = moments_about(centre_of(x, columns, rms), x, columns, epsilon, rms);
        floats shift = {0}, stretch = {0};
        for (size_t i = 0; i < columns; i += LANES) {
            floats pull = scaled(load_part(dy + i, columns - i), scale, i, columns - i);
            shift += pull;
            stretch += pull * load_standard(x + i, columns - i, &own);
        }
        shift = rms ? splat(0) : fold_lanes(FOLD_SUM, shift) / (float)columns;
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
