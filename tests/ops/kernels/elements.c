/* The kernels that work element by element, and interleave. */
#include "arrays.h"

#include <math.h>
#include <string.h>

#define TOLERANCE 5e-7

static void compare_map(map_kernel *kernel, map_kernel *twin, float first, float *x, size_t count)
{
    float *got = random_floats(count, 1), *expected = random_floats(count, 1);
    twin(expected, x, count, first, 1.5f);
    kernel(got, x, count, first, 1.5f);
    expect_close(got, expected, count, TOLERANCE);
    kernel(x, x, count, first, 1.5f);
    expect_close(x, got, count, 0);
    release_arrays();
}

static void test_map(const char *name, map_kernel *kernel, map_kernel *twin, float first)
{
    testing("%s", name);
    for (size_t count = 0; count <= LONGEST; count++)
        compare_map(kernel, twin, first, wild_floats(count), count);
    static const float scales[] = {1e-3f, 1, 5, 20, 120};
    for (size_t i = 0; i < CGR_COUNT(scales); i++)
        compare_map(kernel, twin, first, random_floats(10000, scales[i]), 10000);
}

static void test_maps(const kernel_table *kernels)
{
    test_map("negate", kernels->negate, scalar_kernels.negate, 0);
    test_map("absolute", kernels->absolute, scalar_kernels.absolute, 0);
    test_map("affine", kernels->affine, scalar_kernels.affine, -0.7f);
    test_map("clip", kernels->clip, scalar_kernels.clip, -0.7f);
    for (size_t kind = 0; kind < FUNCTION_COUNT; kind++)
        test_map("a function", kernels->evaluate[kind], scalar_kernels.evaluate[kind], 0);
    static const char *const names[ACTIVATION_COUNT] = {
        "linear",  "relu", "leaky_relu", "elu",         "selu",
        "sigmoid", "tanh", "swish",      "softplus",    "softsign",
        "gelu",    "mish", "hard_swish", "capped_relu", "gelu_tanh"};
    for (size_t kind = 0; kind < ACTIVATION_COUNT; kind++) {
        test_map(names[kind], kernels->activate[kind], scalar_kernels.activate[kind], 0.3f);
        test_map(names[kind], kernels->activate[kind], scalar_kernels.activate[kind], 0);
    }
}

/* Over all exponents, and relative to the result however small that is. */
static void test_range(const kernel_table *kernels, function kind)
{
    testing("relative error of function %d", (int)kind);
    for (uint32_t bits = 0; bits < UINT32_MAX - 99991; bits += 99991) {
        float x, got, expected;
        memcpy(&x, &bits, sizeof x);
        kernels->evaluate[kind](&got, &x, 1, 0, 0);
        scalar_kernels.evaluate[kind](&expected, &x, 1, 0, 0);
        float unit = isnormal(expected) ? expected : 1;
        expect_close(&(float){got / unit}, &(float){expected / unit}, 1, TOLERANCE);
    }
}

static void test_slope(const kernel_table *kernels, cgr_activation kind, float alpha, size_t count)
{
    testing("slope of activation %d", (int)kind);
    float *x = wild_floats(count), *y = random_floats(count, 1);
    float *got = random_floats(count, 1), *expected = random_floats(count, 1);
    scalar_kernels.activate[kind](y, x, count, alpha, 0);
    scalar_kernels.slope[kind](expected, got, y, x, count, alpha);
    kernels->slope[kind](got, got, y, x, count, alpha);
    expect_close(got, expected, count, TOLERANCE);
    release_arrays();
}

static void test_limits(const kernel_table *kernels)
{
    static const float x[] = {-INFINITY, INFINITY, NAN};
    static const float lowest[ACTIVATION_COUNT] = {
        [CGR_LINEAR] = -INFINITY, [CGR_LEAKY_RELU] = -INFINITY,
        [CGR_ELU] = -0.5f,        [CGR_SELU] = -SELU_SCALE * SELU_ALPHA,
        [CGR_TANH] = -1,          [CGR_SOFTSIGN] = -1};
    for (size_t kind = 0; kind < ACTIVATION_COUNT; kind++) {
        testing("limits of activation %zu", kind);
        bool bounded = kind == CGR_SIGMOID || kind == CGR_TANH || kind == CGR_SOFTSIGN;
        float y[3], highest = kind == CGR_CAPPED_RELU ? 0.5f : bounded ? 1 : INFINITY;
        kernels->activate[kind](y, x, 3, 0.5f, 0);
        expect_close(y, (float[]){lowest[kind], highest, NAN}, 3, 0);
    }
}

static void test_combine(const kernel_table *kernels, size_t kind, size_t count, size_t a_step,
                         size_t b_step)
{
    testing("arithmetic %zu with steps %zu and %zu", kind, a_step, b_step);
    float *a = wild_floats(a_step ? count : 1), *b = wild_floats(b_step ? count : 1);
    float *got = a_step ? a : random_floats(count, 1), *expected = random_floats(count, 1);
    scalar_kernels.combine[kind](expected, a, a_step, b, b_step, count);
    kernels->combine[kind](got, a, a_step, b, b_step, count);
    expect_close(got, expected, count, 0);
    release_arrays();
}

static void test_compare_and_select(const kernel_table *kernels, comparison kind, size_t count,
                                    size_t a_step, size_t b_step)
{
    testing("comparison %d with steps %zu and %zu", (int)kind, a_step, b_step);
    float *a = wild_floats(a_step ? count : 1), *b = wild_floats(b_step ? count : 1);
    bool *truth = guarded(count), *twin = guarded(count);
    kernels->compare[kind](truth, a, a_step, b, b_step, count);
    scalar_kernels.compare[kind](twin, a, a_step, b, b_step, count);
    float *got = random_floats(count, 1), *expected = random_floats(count, 1);
    scalar_kernels.from_uint8(got, truth, count);
    scalar_kernels.from_uint8(expected, twin, count);
    expect_close(got, expected, count, 0);

    kernels->select(got, (uint8_t *)truth, a, a_step, b, b_step, count);
    scalar_kernels.select(expected, (uint8_t *)truth, a, a_step, b, b_step, count);
    expect_close(got, expected, count, 0);
    release_arrays();
}

static void test_fill(const kernel_table *kernels, size_t count)
{
    testing("fill");
    float *got = random_floats(count, 1), *expected = random_floats(count, 1);
    kernels->fill(got, 3, count);
    scalar_kernels.fill(expected, 3, count);
    expect_close(got, expected, count, 0);
    release_arrays();
}

/* Random bytes make integers of the full range; with `small`, int64s that fit 32 bits. */
static void test_convert(convert_kernel *kernel, convert_kernel *twin, size_t size, size_t count,
                         bool small)
{
    testing("conversion of %zu-byte integers", size);
    void *x = guarded(count * size);
    for (size_t i = 0; i < count * size; i++)
        ((uint8_t *)x)[i] = (uint8_t)random_below(256);
    for (size_t i = 0; small && i < count; i++)
        ((int64_t *)x)[i] = (int32_t)((int64_t *)x)[i];
    if (small && count > 0 && random_below(2))
        ((int64_t *)x)[random_below(count)] = random_below(2) ? INT32_MAX + 1LL : INT32_MIN - 1LL;

    float *got = size >= sizeof(float) ? x : random_floats(count, 1);
    float *expected = random_floats(count, 1);
    twin(expected, x, count);
    kernel(got, x, count);
    expect_close(got, expected, count, 0);
    release_arrays();
}

static void test_interleave(const kernel_table *kernels, size_t count, size_t rows)
{
    testing("interleave of %zu columns of %zu", count, rows);
    const void *columns[10];
    for (size_t i = 0; i < count; i++)
        columns[i] = wild_floats(rows);
    size_t stride = count + rows % 3, size = (rows - 1) * stride + count;
    float *got = random_floats(size, 1), *expected = copy_floats(got, size);
    scalar_kernels.interleave(expected, stride, columns, count, rows);
    kernels->interleave(got, stride, columns, count, rows);
    expect_close(got, expected, size, 0);
    release_arrays();
}

void test_elements(const kernel_table *kernels)
{
    test_maps(kernels);
    test_limits(kernels);
    for (function kind = 0; kind < FUNCTION_COUNT; kind++)
        test_range(kernels, kind);
    for (size_t count = 0; count <= LONGEST; count++) {
        for (size_t kind = 0; kind < ARITHMETIC_COUNT; kind++)
            for (size_t steps = 0; steps < 4; steps++)
                test_combine(kernels, kind, count, steps / 2, steps % 2);
        for (size_t steps = 0; steps < 4; steps++)
            for (comparison kind = 0; kind < COMPARISON_COUNT; kind++)
                test_compare_and_select(kernels, kind, count, steps / 2, steps % 2);
        for (cgr_activation kind = 0; kind <= CGR_GELU_TANH; kind++)
            test_slope(kernels, kind, count % 2 ? 0.3f : -0.3f, count);
        test_convert(kernels->from_uint8, scalar_kernels.from_uint8, 1, count, false);
        test_convert(kernels->from_int32, scalar_kernels.from_int32, 4, count, false);
        test_convert(kernels->from_int64, scalar_kernels.from_int64, 8, count, false);
        test_convert(kernels->from_int64, scalar_kernels.from_int64, 8, count, true);
        test_fill(kernels, count);
    }
    for (size_t count = 1; count <= 10; count++)
        for (size_t rows = 1; rows <= 9; rows++)
            test_interleave(kernels, count, rows);
}
