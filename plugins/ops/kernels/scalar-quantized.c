/* The scalar twins of the kernels for narrow numbers. */
#include "quantized.h"

#include <math.h>

/* After the sign come the exponent's bits, and then the fraction's. */
static const struct float_format {
    int fraction_bits, bias;
} formats[] = {[FORMAT_FLOAT16] = {10, 15}, [FORMAT_BFLOAT16] = {7, 127}};

enum {
    SIGN = 0x8000
};

static float widened_number(uint16_t bits, narrow_format format)
{
    struct float_format own = formats[format];
    int one = 1 << own.fraction_bits, exponent = (bits & ~SIGN) / one, fraction = bits % one;
    float size = fraction ? NAN : INFINITY;
    if (exponent <= 2 * own.bias)
        size = ldexpf((float)(exponent ? one + fraction : fraction),
                      (exponent ? exponent : 1) - own.bias - own.fraction_bits);
    return bits & SIGN ? -size : size;
}

/* A fraction that rounds up to 2 carries into the exponent, and from the last one to infinity. */
uint16_t narrowed_number(double x, narrow_format format)
{
    struct float_format own = formats[format];
    int one = 1 << own.fraction_bits, bits = (2 * own.bias + 1) * one;
    if (isnan(x))
        bits += one / 2;
    else if (fabs(x) < ldexp(2, own.bias)) {
        int exponent = ilogb(fmax(fabs(x), ldexp(2, -own.bias)));
        bits = (exponent + own.bias - 1) * one +
               (int)nearbyint(ldexp(fabs(x), own.fraction_bits - exponent));
    }
    return (uint16_t)(signbit(x) ? bits | SIGN : bits);
}

static void widen(float *y, const uint16_t *bits, size_t count, narrow_format format)
{
    for (size_t i = 0; i < count; i++)
        y[i] = widened_number(bits[i], format);
}

static void narrow(uint16_t *bits, const float *x, size_t count, narrow_format format)
{
    for (size_t i = 0; i < count; i++)
        bits[i] = narrowed_number(x[i], format);
}

static bool quantize(void *q, const float *x, size_t count, const quantization *scaling)
{
    for (size_t i = 0; i < count; i++) {
        size_t at = i * scaling->step;
        float level = nearbyintf(x[i] / scaling->scales[at]) + scaling->zeros[at];
        if (isnan(level))
            return false;
        level = fminf(fmaxf(level, scaling->low), scaling->high);
        if (scaling->dtype == CGR_UINT8)
            ((uint8_t *)q)[i] = (uint8_t)level;
        else
            ((int16_t *)q)[i] = (int16_t)level;
    }
    return true;
}

static int32_t level_at(const void *q, cgr_dtype dtype, size_t index)
{
    if (dtype == CGR_UINT8)
        return ((const uint8_t *)q)[index];
    return dtype == CGR_INT16 ? ((const int16_t *)q)[index] : ((const int32_t *)q)[index];
}

static void dequantize(float *y, const void *q, size_t count, const quantization *scaling)
{
    for (size_t i = 0, at = 0; i < count; i++, at += scaling->step)
        y[i] = ((float)level_at(q, scaling->dtype, i) - scaling->zeros[at]) * scaling->scales[at];
}

static float weight_at(const narrow_matrix *b, size_t row, size_t column)
{
    size_t index = column * b->rows + row;
    if (b->format != FORMAT_INT8)
        return widened_number(((const uint16_t *)b->panels)[index], b->format);
    float level = ((const int8_t *)b->panels)[index];
    return (level - (b->zeros ? b->zeros[column] : 0)) * b->scales[column];
}

static void multiply(const narrow_matrix *b, size_t first, size_t end, const float *a, size_t rows,
                     const float *bias, float *c)
{
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = first; column < end; column++) {
            double sum = bias ? bias[column] : 0;
            for (size_t j = 0; j < b->rows; j++)
                sum += (double)a[row * b->rows + j] * weight_at(b, j, column);
            c[row * b->columns + column] = (float)sum;
        }
    }
}

static void widen_panel(float *panel, const narrow_matrix *b, size_t column, size_t row,
                        size_t count)
{
    for (size_t i = 0; i < count; i++)
        panel[i] = weight_at(b, row + i, column);
}

static int32_t center(int16_t *y, const void *q, cgr_dtype dtype, int32_t zero, size_t count)
{
    int64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        y[i] = (int16_t)(level_at(q, dtype, i) - zero);
        total += y[i];
    }
    return (int32_t)total;
}

enum {
    INTEGER_PANEL = 2
};

static void multiply_integers(const integer_product *task)
{
    for (size_t row = 0; row < task->rows; row++) {
        for (size_t column = task->first_column; column < task->end_column; column++) {
            int64_t zero = (int64_t)task->zeros[column] + task->bias;
            uint32_t sum = 0;
            for (size_t j = 0; j < task->depth; j++) {
                uint8_t byte = task->panels[integer_place(INTEGER_PANEL, task->depth, j, column)];
                int level = column % 2 ? byte ^ 128 : byte;
                sum += (uint32_t)(task->a[row * task->depth + j] * (level - zero));
            }
            task->c[row * task->columns + column] = (int32_t)sum;
        }
    }
}

const quantized_table scalar_quantized = {
    .widen = widen,
    .narrow = narrow,
    .quantize = quantize,
    .dequantize = dequantize,
    .tile_rows = 1,
    .multiply = multiply,
    .widen_panel = widen_panel,
    .center = center,
    .integer_panel = INTEGER_PANEL,
    .multiply_integers = multiply_integers,
};
