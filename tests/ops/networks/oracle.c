/* Random uses of ops, and their comparison with expected sums. */
#include "oracle.h"

#include <math.h>
#include <stdio.h>

int draw(uint64_t *seed, int least, int most)
{
    *seed = cgr_random_bits(*seed, 1);
    return least + (int)(*seed % (uint64_t)(most - least + 1));
}

static double *zeros(size_t count)
{
    double *sums = cgr_alloc(arena, count, sizeof *sums, &error);
    assert_made(sums);
    return sums;
}

oracle oracle_new(const char *op, size_t count, const char *format, ...)
{
    char members[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(members, sizeof members, format, arguments);
    va_end(arguments);

    const cgr_tensor *dy =
        cgr_nest_item(step_inputs(cgr_format(arena, &error, "{'inputs': [[%zu]]}", count)), 0);
    oracle made = {
        .op = op,
        .use = cgr_format(arena, &error, "{%s, 'dy': {'data': %s}}", members, printed(dy, 0)),
        .dy = cgr_tensor_data(dy),
        .y = zeros(count),
        .count = count};
    const cgr_nest *inputs = step_inputs(made.use);
    for (size_t i = 0; i < cgr_nest_size(inputs); i++) {
        const cgr_shape *shape = cgr_tensor_shape(cgr_nest_item(inputs, i));
        if (shape && shape->dtype == CGR_FLOAT32) {
            made.inputs[i] = cgr_tensor_data(cgr_nest_item(inputs, i));
            made.gradients[i] = zeros(cgr_shape_count(shape));
        }
    }
    return made;
}

static const cgr_tensor *item_of(const cgr_nest *result, size_t index)
{
    assert_made(result);
    return cgr_nest_kind(result) == CGR_KIND_TUPLE ? cgr_nest_item(result, index) : result;
}

/* Rounding grows with the size of the terms, which the largest sum stands for. */
static void compare(const oracle *test, const char *what, const cgr_tensor *tensor,
                    const double *expected)
{
    const float *got = cgr_tensor_data(tensor);
    size_t count = cgr_shape_count(cgr_tensor_shape(tensor));
    double scale = 1;
    for (size_t i = 0; i < count; i++)
        scale = isfinite(expected[i]) ? fmax(scale, fabs(expected[i])) : scale;
    for (size_t i = 0; i < count; i++) {
        bool same = isnan(expected[i]) ? isnan(got[i]) : got[i] == expected[i];
        if (!same && !(fabs(got[i] - expected[i]) <= 2e-5 * scale))
            ck_abort_msg("%s on %.200s: element %zu of %s is %g, not %g", test->op, test->use, i,
                         what, got[i], expected[i]);
    }
}

void assert_result(const oracle *expected)
{
    for (int reference = 0; reference < 2; reference++) {
        const cgr_tensor *y = item_of(run_step(expected->op, expected->use, reference), 0);
        ck_assert_uint_eq(cgr_shape_count(cgr_tensor_shape(y)), expected->count);
        compare(expected, "the result", y, expected->y);
    }
}

void assert_gradients(const oracle *expected)
{
    for (int reference = 0; reference < 2; reference++) {
        const cgr_nest *gradients = run_gradient(expected->op, expected->use, reference);
        for (size_t i = 0; i < CGR_COUNT(expected->gradients); i++)
            if (expected->gradients[i])
                compare(expected, cgr_format(arena, &error, "gradient %zu", i),
                        item_of(gradients, i), expected->gradients[i]);
    }
}

void expect_reference_gradients(oracle *expected)
{
    const cgr_nest *gradients = run_gradient(expected->op, expected->use, true);
    for (size_t i = 0; i < CGR_COUNT(expected->gradients); i++) {
        if (!expected->gradients[i])
            continue;
        const cgr_tensor *gradient = item_of(gradients, i);
        const float *values = cgr_tensor_data(gradient);
        for (size_t k = 0; k < cgr_shape_count(cgr_tensor_shape(gradient)); k++)
            expected->gradients[i][k] = values[k];
    }
}

/* The last window ends just where the padded image does, unless `slack` pixels follow it. */
static void draw_axis(uint64_t *seed, int least_padding, test_window *frame, size_t i)
{
    do {
        frame->positions[i] = draw(seed, 1, draw(seed, 0, 3) ? 5 : 18);
        frame->taps[i] = draw(seed, 1, 4);
        frame->stride[i] = draw(seed, 0, 1) ? 1 : draw(seed, 2, 4);
        frame->dilation[i] = draw(seed, 0, 1) ? 1 : draw(seed, 2, 4);
        frame->before[i] = draw(seed, least_padding, 3);
        frame->after[i] = draw(seed, least_padding, 3);
        int slack = least_padding < 0 ? 0 : draw(seed, 0, frame->stride[i] - 1);
        frame->pixels[i] = (frame->positions[i] - 1) * frame->stride[i] +
                           (frame->taps[i] - 1) * frame->dilation[i] + 1 + slack -
                           frame->before[i] - frame->after[i];
    } while (frame->pixels[i] < 1);
}

test_window draw_window(uint64_t *seed, int least_padding)
{
    test_window frame;
    draw_axis(seed, least_padding, &frame, 0);
    draw_axis(seed, least_padding, &frame, 1);
    frame.attributes = cgr_format(arena, &error, "%d, %d, %d, %d, %d, %d, %d, %d", frame.stride[0],
                                  frame.stride[1], frame.before[0], frame.before[1], frame.after[0],
                                  frame.after[1], frame.dilation[0], frame.dilation[1]);
    return frame;
}

int pixel_under(const test_window *frame, int position, int tap)
{
    int y = position / frame->positions[1] * frame->stride[0] - frame->before[0] +
            tap / frame->taps[1] * frame->dilation[0];
    int x = position % frame->positions[1] * frame->stride[1] - frame->before[1] +
            tap % frame->taps[1] * frame->dilation[1];
    bool inside = y >= 0 && y < frame->pixels[0] && x >= 0 && x < frame->pixels[1];
    return inside ? y * frame->pixels[1] + x : -1;
}
