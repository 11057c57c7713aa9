/* The kernels for numbers of 16 and 8 bits. */
#include "arrays.h"

#include "plugins/ops/kernels/quantized.h"

#include <math.h>
#include <string.h>

static void expect_same(const void *got, const void *expected, size_t bytes)
{
    if (bytes && memcmp(got, expected, bytes) != 0)
        fail("the bytes differ from the scalar kernel's");
}

static void *random_bytes(size_t count)
{
    uint8_t *bytes = guarded(count);
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)(random_below(4) ? random_below(256) : 255 * random_below(2));
    return bytes;
}

/* Each number comes back as it was, and the middle between two goes to the even one. */
static void test_every_number(const quantized_table *kernels, narrow_format format)
{
    enum {
        COUNT = 1 << 16
    };
    testing("every number of format %d", format);
    uint16_t *bits = guarded(COUNT * sizeof *bits), *back = guarded(COUNT * sizeof *back);
    float *got = guarded(COUNT * sizeof *got), *expected = guarded(COUNT * sizeof *expected);
    for (size_t i = 0; i < COUNT; i++)
        bits[i] = (uint16_t)i;
    kernels->widen(got, bits, COUNT, format);
    scalar_quantized.widen(expected, bits, COUNT, format);
    expect_close(got, expected, COUNT, 0);
    kernels->narrow(back, got, COUNT, format);
    for (size_t i = 0; i < COUNT; i++)
        if (!isnan(got[i]) && (back[i] != i || narrowed_number(got[i], format) != i))
            fail("a number changed on its way there and back");
    for (size_t i = 0; i + 1 < COUNT; i++)
        got[i] = (float)(((double)expected[i] + expected[i + 1]) / 2);
    kernels->narrow(back, got, COUNT, format);
    for (size_t i = 0; i + 1 < COUNT; i++)
        if (isfinite(got[i]) &&
            (back[i] != i + i % 2 || narrowed_number(got[i], format) != back[i]))
            fail("a tie did not go to the even number");
}

static void test_floats(const quantized_table *kernels, narrow_format format, size_t count)
{
    testing("narrowing %zu to format %d", count, format);
    const float *x = random_below(2) ? wild_floats(count) : random_floats(count, 70000);
    uint16_t *got = guarded(2 * count), *expected = guarded(2 * count);
    kernels->narrow(got, x, count, format);
    scalar_quantized.narrow(expected, x, count, format);
    expect_same(got, expected, 2 * count);
    float *wide = guarded(4 * count), *plain = guarded(4 * count);
    kernels->widen(wide, got, count, format);
    scalar_quantized.widen(plain, got, count, format);
    expect_close(wide, plain, count, 0);
}

static void test_levels(const quantized_table *kernels, cgr_dtype dtype, size_t count)
{
    testing("quantizing %zu to dtype %d", count, dtype);
    size_t step = random_below(2), settings = step ? count : 1, size = dtype == CGR_UINT8 ? 1 : 2;
    float low = dtype == CGR_UINT8 ? 0 : -128, *x = random_floats(count, 100);
    float *scales = guarded(4 * settings), *zeros = guarded(4 * settings);
    for (size_t i = 0; i < settings; i++) {
        scales[i] = random_below(2) ? 0.5F : 0.37F;
        zeros[i] = low + (float)random_below(256);
    }
    for (size_t i = 0; i < count; i += 2)
        x[i] = random_below(9) ? roundf(x[i] * 4) / 4 : x[i] * INFINITY;
    const quantization scaling = {dtype, scales, zeros, step, low, low + 255};
    void *got = guarded(size * count), *expected = guarded(size * count);
    if (!kernels->quantize(got, x, count, &scaling) ||
        !scalar_quantized.quantize(expected, x, count, &scaling))
        fail("a number was taken for NaN");
    expect_same(got, expected, size * count);

    float *wide = guarded(4 * count), *plain = guarded(4 * count);
    kernels->dequantize(wide, got, count, &scaling);
    scalar_quantized.dequantize(plain, got, count, &scaling);
    expect_same(wide, plain, 4 * count);

    int16_t *centered = guarded(2 * count), *twin = guarded(2 * count);
    if (kernels->center(centered, got, dtype, 77, count) !=
        scalar_quantized.center(twin, got, dtype, 77, count))
        fail("the totals differ");
    expect_same(centered, twin, 2 * count);

    x[random_below(count)] = NAN;
    if (kernels->quantize(got, x, count, &scaling))
        fail("a NaN passed");
}

/* From a matrix whose columns follow one another, which is how the scalar table packs it. */
static narrow_matrix repacked(narrow_matrix b, size_t panel)
{
    size_t size = format_size(b.format);
    char *panels = guarded((b.columns + panel - 1) / panel * panel * b.rows * size);
    for (size_t column = 0; column < b.columns; column++)
        for (size_t row = 0; row < b.rows; row++)
            memcpy(panels + ((column / panel * b.rows + row) * panel + column % panel) * size,
                   (const char *)b.panels + (column * b.rows + row) * size, size);
    b.panels = panels;
    return b;
}

static void test_narrow_product(const kernel_table *table, size_t rows, size_t depth,
                                size_t columns)
{
    const quantized_table *kernels = quantized_kernels(table);
    narrow_format format = (narrow_format)random_below(3);
    testing("%zu by %zu by %zu in format %d", rows, depth, columns, format);
    void *weights = random_bytes(depth * columns * format_size(format));
    narrow_matrix plain = {format, depth, columns, weights, NULL, NULL, true};
    if (format == FORMAT_INT8) {
        plain.scales = random_floats(columns, 0.01F);
        plain.zeros = random_below(2) ? random_floats(columns, 100) : NULL;
    } else
        scalar_quantized.narrow(weights, random_floats(depth * columns, 1), depth * columns,
                                format);
    const narrow_matrix b = repacked(plain, table->panel);
    float *a = random_floats(rows * depth, 1), *bias = rows % 2 ? random_floats(columns, 1) : NULL;
    float *got = random_floats(rows * columns, 1), *expected = copy_floats(got, rows * columns);
    size_t first = random_below(2) ? 0 : random_below(columns) / table->panel * table->panel;
    for (size_t i = 0; i < rows * depth; i++)
        a[i] = columns % 2 && a[i] < 0 ? 0 : a[i];
    kernels->multiply(&b, first, columns, a, rows, bias, got);
    scalar_quantized.multiply(&plain, first, columns, a, rows, bias, expected);
    expect_close(got, expected, rows * columns, 1e-4);

    size_t row = random_below(depth), count = depth - row;
    float *panel = guarded(4 * table->panel * count), *line = guarded(4 * count);
    kernels->widen_panel(panel, &b, first, row, count);
    for (size_t i = 0; i < smaller(table->panel, columns - first); i++) {
        scalar_quantized.widen_panel(line, &plain, first + i, row, count);
        for (size_t j = 0; j < count; j++)
            expect_close(panel + j * table->panel + i, line + j, 1, 0);
    }
}

static void test_integer_product(const quantized_table *kernels, size_t rows, size_t depth,
                                 size_t columns)
{
    testing("integers, %zu by %zu by %zu", rows, depth, columns);
    size_t panel = kernels->integer_panel;
    const uint8_t *b = random_bytes(depth * columns);
    const int16_t *a = random_bytes(2 * rows * depth);
    uint8_t *panels = guarded((columns + panel - 1) / panel * panel * depth);
    int32_t *totals = guarded(4 * rows), *zeros = guarded(4 * columns);
    int32_t *got = guarded(4 * rows * columns);
    uint32_t *expected = guarded(4 * rows * columns);
    for (size_t i = 0; i < rows * depth; i++)
        totals[i / depth] += a[i];
    for (size_t column = 0; column < columns; column++) {
        zeros[column] = (int32_t)random_below(256) - 128;
        for (size_t j = 0; j < depth; j++) {
            int level = b[j * columns + column];
            panels[integer_place(panel, depth, j, column)] =
                (uint8_t)(column % panel < panel / 2 ? level : level - 128);
            for (size_t row = 0; row < rows; row++)
                expected[row * columns + column] +=
                    (uint32_t)(a[row * depth + j] * (level - zeros[column] - 128));
        }
    }
    kernels->multiply_integers(
        &(integer_product){rows, depth, columns, 0, columns, a, totals, panels, zeros, 128, got});
    expect_same(got, expected, 4 * rows * columns);
}

void test_quantized(const kernel_table *table)
{
    const quantized_table *kernels = quantized_kernels(table);
    test_every_number(kernels, FORMAT_FLOAT16);
    test_every_number(kernels, FORMAT_BFLOAT16);
    release_arrays();
    for (size_t count = 1; count <= LONGEST; count++) {
        test_floats(kernels, FORMAT_FLOAT16, count);
        test_floats(kernels, FORMAT_BFLOAT16, count);
        release_arrays();
        test_levels(kernels, CGR_UINT8, count);
        release_arrays();
        test_levels(kernels, CGR_INT16, count);
        release_arrays();
    }
    for (size_t columns = 1; columns <= 300; columns++) {
        size_t depth = 1 + random_below(columns % 16 == 1 ? 700 : 20);
        test_narrow_product(table, 1 + random_below(19), depth, columns);
        release_arrays();
        test_narrow_product(table, 1, depth, columns);
        release_arrays();
        test_integer_product(kernels, 1 + random_below(19), 2 * depth, columns);
        release_arrays();
    }
}
