/* The kernels that reduce, or work on whole rows. */
#include "arrays.h"

#include <math.h>

#define TOLERANCE 5e-7

/* Sums whose terms cancel are less exact. */
#define SUM_TOLERANCE 1e-5

/* Two blocks of the widest vectors, and a remainder. */
enum {
    MANY_ROWS = 35
};

static void test_reduce(const kernel_table *kernels, size_t kind, size_t length, size_t width)
{
    testing("reduction %zu of %zu by %zu", kind, length, width);
    size_t groups = 3, count = groups * length * width;
    float *x = random_floats(count, 1);
    static const float spoilers[] = {NAN, INFINITY, -INFINITY};
    for (size_t i = 0; length > 0 && i < 2; i++)
        x[random_below(length * width)] = spoilers[random_below(CGR_COUNT(spoilers))];
    float *got = random_floats(groups * width, 1), *expected = random_floats(groups * width, 1);
    scalar_kernels.reduce[kind](expected, x, groups, length, width);
    kernels->reduce[kind](got, x, groups, length, width);
    expect_close(got, expected, groups * width, SUM_TOLERANCE);
    release_arrays();
}

/* Added one by one as floats, these would be a hundredth too large. */
static void test_long_sum(const kernel_table *kernels, size_t width)
{
    testing("a long sum of width %zu", width);
    size_t length = 1000000;
    float *x = guarded(length * width * sizeof(float)), *got = random_floats(width, 1);
    kernels->fill(x, 0.1f, length * width);
    kernels->reduce[CGR_SUM](got, x, 1, length, width);
    expect_close(got, &(float){100000}, 1, 1e-6);
    release_arrays();
}

/* The first five rows are plain, large, masked, wholly masked, and spoilt by a NaN. */
static void test_softmax(row_kernel *kernel, row_kernel *twin, float masked, size_t rows,
                         size_t columns)
{
    testing("softmax of %zu columns", columns);
    size_t count = rows * columns;
    float *x = random_floats(count, 6), *expected = random_floats(count, 1);
    for (size_t i = 0; i < columns; i++) {
        x[columns + i] = x[columns + i] * 30 - 1000;
        x[2 * columns + i] = i % 3 == (columns - 1) % 3 ? x[i] : -INFINITY;
        x[3 * columns + i] = -INFINITY;
    }
    x[4 * columns + random_below(columns)] = NAN;
    twin(expected, x, rows, columns);
    kernel(x, x, rows, columns);
    expect_close(x, expected, count, TOLERANCE);
    for (size_t i = 0; i < columns; i++) {
        if (i % 3 != (columns - 1) % 3)
            expect_close(&x[2 * columns + i], &masked, 1, 0);
        expect_close(&x[4 * columns + i], &(float){NAN}, 1, 0);
    }
    release_arrays();
}

static void test_softmax_gradient(row_gradient_kernel *kernel, row_gradient_kernel *twin,
                                  row_kernel *forward, size_t columns)
{
    testing("gradient of softmax of %zu columns", columns);
    size_t rows = MANY_ROWS, count = rows * columns;
    float *y = random_floats(count, 4), *got = random_floats(count, 1),
          *expected = random_floats(count, 1);
    forward(y, y, rows, columns);
    twin(expected, got, y, rows, columns);
    kernel(got, got, y, rows, columns);
    expect_close(got, expected, count, SUM_TOLERANCE);
    release_arrays();
}

static void test_normalize(const kernel_table *kernels, size_t columns, bool scaled, bool rms)
{
    testing("normalisation of %zu columns", columns);
    size_t rows = 11, count = rows * columns;
    float *x = random_floats(count, 4), *got = random_floats(count, 1),
          *expected = random_floats(count, 1);
    float *scale = scaled ? random_floats(columns, 2) : NULL,
          *offset = scaled ? random_floats(columns, 2) : NULL;
    for (size_t i = 0; i < columns; i++)
        x[i] += 10000;
    scalar_kernels.normalize_gradient(expected, got, x, scale, rows, columns, 0.01f, rms);
    kernels->normalize_gradient(got, got, x, scale, rows, columns, 0.01f, rms);
    expect_close(got, expected, count, SUM_TOLERANCE);
    scalar_kernels.normalize(expected, x, scale, offset, rows, columns, 0.01f, rms);
    kernels->normalize(x, x, scale, offset, rows, columns, 0.01f, rms);
    expect_close(x, expected, count, SUM_TOLERANCE);
    release_arrays();
}

static void test_columns(const kernel_table *kernels, size_t columns)
{
    const kernel_table *twins = &scalar_kernels;
    for (size_t rows = 5; rows <= MANY_ROWS; rows += MANY_ROWS - 5) {
        test_softmax(kernels->softmax, twins->softmax, 0, rows, columns);
        test_softmax(kernels->log_softmax, twins->log_softmax, -INFINITY, rows, columns);
    }
    test_softmax_gradient(kernels->softmax_gradient, twins->softmax_gradient, twins->softmax,
                          columns);
    test_softmax_gradient(kernels->log_softmax_gradient, twins->log_softmax_gradient,
                          twins->log_softmax, columns);
    for (int form = 0; form < 4; form++)
        test_normalize(kernels, columns, form & 1, form & 2);
    for (size_t kind = 0; kind < REDUCTION_COUNT; kind++) {
        test_reduce(kernels, kind, columns - 1, 1);
        test_reduce(kernels, kind, random_below(70), columns);
    }
}

void test_rows(const kernel_table *kernels)
{
    for (size_t columns = 1; columns <= LONGEST; columns++)
        test_columns(kernels, columns);
    test_columns(kernels, 2001);
    test_long_sum(kernels, 1);
    test_long_sum(kernels, 2);
}
