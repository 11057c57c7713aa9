/* The scalar twins of the kernels that reduce, or work on whole rows. Sums are doubles. */
#ifndef OPS_KERNELS_SCALAR_ROWS_H
#define OPS_KERNELS_SCALAR_ROWS_H

#include "kernels.h"

#include <math.h>

static double sum_of(const float *x, size_t count, size_t stride)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += x[i * stride];
    return sum;
}

static double mean_of(const float *x, size_t count, size_t stride)
{
    return count ? sum_of(x, count, stride) / (double)count : NAN;
}

static double max_of(const float *x, size_t count, size_t stride)
{
    float most = -INFINITY;
    for (size_t i = 0; i < count; i++)
        most = isnan(most) || most > x[i * stride] ? most : x[i * stride];
    return most;
}

static double min_of(const float *x, size_t count, size_t stride)
{
    float least = INFINITY;
    for (size_t i = 0; i < count; i++)
        least = isnan(least) || least < x[i * stride] ? least : x[i * stride];
    return least;
}

static double weight_of(const float *x, size_t count, size_t stride, double peak)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += exp(x[i * stride] - peak);
    return sum;
}

static double log_sum_exp_of(const float *x, size_t count, size_t stride)
{
    double peak = max_of(x, count, stride);
    return isfinite(peak) ? peak + log(weight_of(x, count, stride, peak)) : peak;
}

#define REDUCE(name)                                                                    \
    static void reduce_##name(float *y, const float *x, size_t groups, size_t length,   \
                              size_t width)                                             \
    {                                                                                   \
        for (size_t group = 0; group < groups; group++)                                 \
            for (size_t i = 0; i < width; i++)                                          \
                *y++ = (float)name##_of(x + group * length * width + i, length, width); \
    }

REDUCE(sum)
REDUCE(mean)
REDUCE(max)
REDUCE(min)
REDUCE(log_sum_exp)

static void softmax(float *y, const float *x, size_t rows, size_t columns)
{
    for (size_t row = 0; row < rows; row++, x += columns, y += columns) {
        double peak = max_of(x, columns, 1), total = weight_of(x, columns, 1, peak);
        for (size_t i = 0; i < columns; i++)
            y[i] = (float)(exp(x[i] - peak) / total);
    }
}

static void log_softmax(float *y, const float *x, size_t rows, size_t columns)
{
    for (size_t row = 0; row < rows; row++, x += columns, y += columns) {
        double peak = max_of(x, columns, 1), total = weight_of(x, columns, 1, peak);
        for (size_t i = 0; i < columns; i++)
            y[i] = (float)(x[i] - peak - log(total));
    }
}

static void softmax_gradient(float *dx, const float *dy, const float *y, size_t rows,
                             size_t columns)
{
    for (size_t row = 0; row < rows; row++, dx += columns, dy += columns, y += columns) {
        double expected = 0;
        for (size_t i = 0; i < columns; i++)
            expected += (double)dy[i] * y[i];
        for (size_t i = 0; i < columns; i++)
            dx[i] = (float)((dy[i] - expected) * y[i]);
    }
}

static void log_softmax_gradient(float *dx, const float *dy, const float *y, size_t rows,
                                 size_t columns)
{
    for (size_t row = 0; row < rows; row++, dx += columns, dy += columns, y += columns) {
        double total = sum_of(dy, columns, 1);
        for (size_t i = 0; i < columns; i++)
            dx[i] = (float)(dy[i] - total * expf(y[i]));
    }
}

static double deviation_of(const float *x, size_t count, double mean, float epsilon)
{
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (x[i] - mean) * (x[i] - mean);
    return sqrt(squares / (double)count + epsilon);
}

static void normalize(float *y, const float *x, const float *scale, const float *offset,
                      size_t rows, size_t columns, float epsilon, bool rms)
{
    for (size_t row = 0; row < rows; row++, x += columns, y += columns) {
        double mean = rms ? 0 : mean_of(x, columns, 1);
        double deviation = deviation_of(x, columns, mean, epsilon);
        for (size_t i = 0; i < columns; i++)
            y[i] = (float)((x[i] - mean) / deviation * (scale ? scale[i] : 1) +
                           (offset ? offset[i] : 0));
    }
}

static void normalize_gradient(float *dx, const float *dy, const float *x, const float *scale,
                               size_t rows, size_t columns, float epsilon, bool rms)
{
    for (size_t row = 0; row < rows; row++, dx += columns, dy += columns, x += columns) {
        double mean = rms ? 0 : mean_of(x, columns, 1);
        double deviation = deviation_of(x, columns, mean, epsilon);
        double shift = 0, stretch = 0;
        for (size_t i = 0; i < columns; i++) {
            dx[i] = dy[i] * (scale ? scale[i] : 1);
            shift += rms ? 0 : dx[i] / (double)columns;
            stretch += dx[i] * (x[i] - mean) / deviation / (double)columns;
        }
        for (size_t i = 0; i < columns; i++)
            dx[i] = (float)((dx[i] - shift - stretch * (x[i] - mean) / deviation) / deviation);
    }
}

#endif
