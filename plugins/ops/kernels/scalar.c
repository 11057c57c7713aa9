/* The scalar twin of every kernel, written to be plainly right. */
#include "kernels.h"

#include <math.h>
#include <string.h>

#define MAP(name, expression)                                                              \
    static void name(float *out, const float *in, size_t count, float first, float second) \
    {                                                                                      \
        (void)first, (void)second;                                                         \
        for (size_t i = 0; i < count; i++) {                                               \
            float x = in[i];                                                               \
            out[i] = (expression);                                                         \
        }                                                                                  \
    }

#define COMBINE(name, operator)                                                              \
    static void name(float *y, const float *a, size_t a_step, const float *b, size_t b_step, \
                     size_t count)                                                           \
    {                                                                                        \
        for (size_t i = 0; i < count; i++)                                                   \
            y[i] = a[i * a_step] operator b[i * b_step];                                     \
    }

#define CONVERT(name, type)                                    \
    static void name(float *y, const void *x, size_t count)    \
    {                                                          \
        for (size_t i = 0; i < count; i++) {                   \
            type value;                                        \
            memcpy(&value, (const type *)x + i, sizeof value); \
            y[i] = (float)value;                               \
        }                                                      \
    }

static float logistic(float x)
{
    return 1 / (1 + expf(-x));
}

/* x·gate, where a closed gate stops even an infinity. */
static float gated(float x, float gate)
{
    return gate == 0 ? 0 : x * gate;
}

MAP(negate, -x)
MAP(absolute, fabsf(x))
MAP(affine, (x * first) + second)
MAP(clip, isnan(x) ? x : fminf(fmaxf(x, first), second))
MAP(linear, x)
MAP(relu, x < 0 ? 0 : x)
MAP(leaky_relu, x < 0 ? gated(x, first) : x)
MAP(elu, x < 0 ? first * expm1f(x) : x)
MAP(selu, (x < 0 ? SELU_ALPHA * expm1f(x) : x) * SELU_SCALE)
MAP(sigmoid, logistic(x))
MAP(hyperbolic_tangent, tanhf(x))
MAP(swish, gated(x, logistic(x)))
MAP(softplus, fmaxf(x, 0) + log1pf(expf(-fabsf(x))))
MAP(softsign, isinf(x) ? copysignf(1, x) : x / (1 + fabsf(x)))
MAP(gelu, gated(x, erfcf(-x / sqrtf(2)) / 2))

COMBINE(add, +)
COMBINE(subtract, -)
COMBINE(multiply, *)
COMBINE(divide, /)

CONVERT(from_uint8, uint8_t)
CONVERT(from_int32, int32_t)
CONVERT(from_int64, int64_t)

static void softmax(float *y, const float *x, size_t rows, size_t columns)
{
    for (size_t row = 0; row < rows; row++, x += columns, y += columns) {
        float peak = -INFINITY;
        for (size_t i = 0; i < columns; i++)
            peak = fmaxf(peak, x[i]);
        double total = 0;
        for (size_t i = 0; i < columns; i++) {
            y[i] = expf(x[i] - peak);
            total += y[i];
        }
        for (size_t i = 0; i < columns; i++)
            y[i] = (float)(y[i] / total);
    }
}

static void interleave(void *y, size_t stride, const void *const *columns, size_t count,
                       size_t rows)
{
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < count; i++)
            memcpy((float *)y + row * stride + i, (const float *)columns[i] + row, sizeof(float));
}

static void pack(float *packed, const float *b, const matrix_layout *layout)
{
    for (size_t column = 0; column < layout->columns; column++)
        for (size_t row = 0; row < layout->rows; row++)
            *packed++ = b[row * layout->row_stride + column * layout->column_stride];
}

static double dot(const product *task, const float *row, const float *column)
{
    double sum = 0;
    for (size_t segment = 0; segment < task->segments; segment++)
        for (size_t j = 0; j < task->length; j++)
            sum +=
                (double)row[product_segment_offset(task, segment) + j * task->a_step] * *column++;
    return sum;
}

static void multiply_matrices(const product *task, const float *a, const float *packed,
                              const float *bias, float *c)
{
    size_t depth = task->segments * task->length;
    for (size_t row = task->first_row; row < task->end_row; row++) {
        for (size_t column = task->first_column; column < task->end_column; column++) {
            float *result = c + row * task->c_stride + column;
            double sum = dot(task, a + product_row_offset(task, row), packed + column * depth);
            *result = (float)(sum + (bias ? bias[column] : 0) + (task->accumulate ? *result : 0));
            scalar_kernels.activate[task->activation](result, result, 1, task->alpha, 0);
        }
    }
}

const kernel_table scalar_kernels = {
    .name = "scalar",
    .negate = negate,
    .absolute = absolute,
    .affine = affine,
    .clip = clip,
    .activate = {linear, relu, leaky_relu, elu, selu, sigmoid, hyperbolic_tangent, swish, softplus,
                 softsign, gelu},
    .combine = {add, subtract, multiply, divide},
    .from_uint8 = from_uint8,
    .from_int32 = from_int32,
    .from_int64 = from_int64,
    .softmax = softmax,
    .interleave = interleave,
    .panel = 1,
    .pack = pack,
    .multiply = multiply_matrices,
};
