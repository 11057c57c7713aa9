/* The kernels that work element by element, and softmax and interleave. */
#include "arrays.h"

#include <float.h>
#include <math.h>

#define TOLERANCE 5e-7

/* Past three of the widest vectors. */
enum {
    LONGEST = 50
};

static const float specials[] = {NAN,    INFINITY, -INFINITY, 0,  -0.f, FLT_MAX, -FLT_MAX,
                                 1e-40f, -1e-40f,  -87.5f,    89, -104, 1e20f,   -1e20f};

static float *wild_floats(size_t count)
{
    float *values = random_floats(count, 4);
    for (size_t i = 0; i < count; i++)
        if (random_below(3) == 0)
            values[i] = specials[random_below(CGR_COUNT(specials))];
    return values;
}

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
    static const char *const names[ACTIVATION_COUNT] = {
        "linear", "relu",  "leaky_relu", "elu",      "selu", "sigmoid",
        "tanh",   "swish", "softplus",   "softsign", "gelu"};
    for (size_t kind = 0; kind < ACTIVATION_COUNT; kind++) {
        test_map(names[kind], kernels->activate[kind], scalar_kernels.activate[kind], 0.3f);
        test_map(names[kind], kernels->activate[kind], scalar_kernels.activate[kind], 0);
    }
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
        float y[3];
        kernels->activate[kind](y, x, 3, 0.5f, 0);
        expect_close(y, (float[]){lowest[kind], bounded ? 1 : INFINITY, NAN}, 3, 0);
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

/* The rows are plain, large, masked, wholly masked, and spoilt by a NaN. */
static void test_softmax(const kernel_table *kernels, size_t columns)
{
    testing("softmax of %zu columns", columns);
    size_t rows = 5, count = rows * columns;
    float *x = random_floats(count, 6), *expected = random_floats(count, 1);
    for (size_t i = 0; i < columns; i++) {
        x[columns + i] = x[columns + i] * 30 - 1000;
        x[2 * columns + i] = i % 3 == (columns - 1) % 3 ? x[i] : -INFINITY;
        x[3 * columns + i] = -INFINITY;
    }
    x[4 * columns + random_below(columns)] = NAN;
    scalar_kernels.softmax(expected, x, rows, columns);
    kernels->softmax(x, x, rows, columns);
    expect_close(x, expected, count, TOLERANCE);
    for (size_t i = 0; i < columns; i++) {
        if (i % 3 != (columns - 1) % 3)
            expect_close(&x[2 * columns + i], &(float){0}, 1, 0);
        expect_close(&x[4 * columns + i], &(float){NAN}, 1, 0);
    }
    release_arrays();
}

static void test_interleave(const kernel_table *kernels, size_t count, size_t rows)
{
    testing("interleave of %zu columns of %zu", count, rows);
    const void *columns[10];
    for (size_t i = 0; i < count; i++)
        columns[i] = wild_floats(rows);
    size_t stride = count + random_below(3), size = (rows - 1) * stride + count;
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
    for (size_t count = 0; count <= LONGEST; count++) {
        for (size_t kind = 0; kind < ARITHMETIC_COUNT; kind++)
            for (size_t steps = 0; steps < 4; steps++)
                test_combine(kernels, kind, count, steps / 2, steps % 2);
        test_convert(kernels->from_uint8, scalar_kernels.from_uint8, 1, count, false);
        test_convert(kernels->from_int32, scalar_kernels.from_int32, 4, count, false);
        test_convert(kernels->from_int64, scalar_kernels.from_int64, 8, count, false);
        test_convert(kernels->from_int64, scalar_kernels.from_int64, 8, count, true);
        test_softmax(kernels, count + 1);
    }
    test_softmax(kernels, 10001);
    for (size_t count = 1; count <= 10; count++)
        for (size_t rows = 1; rows <= 9; rows++)
            test_interleave(kernels, count, rows);
}
