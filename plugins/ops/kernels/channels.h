/* Vector kernels over the taps of windows, with a channel in each lane. */
#ifndef OPS_KERNELS_CHANNELS_H
#define OPS_KERNELS_CHANNELS_H

#include "networks.h"
#include "product.h"

#include <math.h>

/* One vector of one row. */
typedef struct channel_span {
    size_t channel, lanes;
    size_t a, c; /* its offsets */
} channel_span;

/* Calls function(&task, span, ...) on every span. The full ones get code of their own, and the
 * task is copied so that no store can be taken to change it. */
#define EACH_SPAN(shared, function, ...)                                              \
    do {                                                                              \
        const product own = *(shared);                                                \
        for (size_t row = own.first_row; row < own.end_row; row++) {                  \
            channel_span span = {0, LANES, own.row_offsets[row], own.c_offsets[row]}; \
            for (; span.channel + LANES <= own.end_column;                            \
                 span.channel += LANES, span.a += LANES, span.c += LANES)             \
                function(&own, span, __VA_ARGS__);                                    \
            span.lanes = own.end_column - span.channel;                               \
            if (span.lanes > 0)                                                       \
                function(&own, span, __VA_ARGS__);                                    \
        }                                                                             \
    } while (0)

INLINE floats load_tap(const product *task, channel_span span, const float *a, size_t tap)
{
    return load_part(a + span.a + task->segment_offsets[tap], span.lanes);
}

INLINE void add_to_tap(const product *task, channel_span span, float *a, size_t tap, floats term)
{
    store_part(a + span.a + task->segment_offsets[tap], load_tap(task, span, a, tap) + term,
               span.lanes);
}

enum {
    WEIGHED_ROWS = 8 /* enough sums to keep two multiply-add units busy */
};

/* Rows that share each load of a weight. */
typedef struct weighed_rows {
    const float *a[WEIGHED_ROWS];
    float *c[WEIGHED_ROWS];
    const float *b, *bias;
} weighed_rows;

INLINE void weigh_vector(const product *task, const weighed_rows *own, size_t rows, size_t channel,
                         size_t lanes)
{
    floats sums[WEIGHED_ROWS];
    floats start = own->bias ? load_part(own->bias + channel, lanes) : splat(0);
    EACH (i, rows)
        sums[i] = start;
    for (size_t tap = 0; tap < task->segments; tap++) {
        floats weight = load_part(own->b + task->b_offsets[tap] + channel, lanes);
        size_t at = task->segment_offsets[tap] + channel;
        EACH (i, rows)
            sums[i] += load_part(own->a[i] + at, lanes) * weight;
    }
    if (task->accumulate) {
        EACH (i, rows)
            sums[i] += load_part(own->c[i] + channel, lanes);
    }
    if (is_rectifier(task->activation)) {
        EACH (i, rows)
            sums[i] = at_most(relu(sums[i]), rectifier_ceiling(task));
    }
    EACH (i, rows)
        store_part(own->c[i] + channel, sums[i], lanes);
}

/* Takes `rows` at a time while that many are left, and returns the first row that it left. */
INLINE size_t weigh_rows(const product *task, size_t first, size_t rows, const float *a,
                         const float *b, const float *bias, float *c)
{
    for (; first + rows <= task->end_row; first += rows) {
        weighed_rows own = {.b = b, .bias = bias};
        EACH (i, rows) {
            own.a[i] = a + task->row_offsets[first + i];
            own.c[i] = c + task->c_offsets[first + i];
        }
        size_t channel = 0;
        for (; channel + LANES <= task->end_column; channel += LANES)
            weigh_vector(task, &own, rows, channel, LANES);
        if (channel < task->end_column)
            weigh_vector(task, &own, rows, channel, task->end_column % LANES);
        activate_strip(task, c, first, rows, task->end_column);
    }
    return first;
}

static void weigh_taps(const product *shared, const float *a, const float *b, const float *bias,
                       float *c)
{
    const product task = *shared;
    size_t row = weigh_rows(&task, task.first_row, WEIGHED_ROWS, a, b, bias, c);
    row = weigh_rows(&task, row, WEIGHED_ROWS / 2, a, b, bias, c);
    weigh_rows(&task, row, 1, a, b, bias, c);
}

INLINE integers lanes_with_nan(floats x)
{
    return ((integers)x & INT32_MAX) > (integers)splat(INFINITY);
}

INLINE void maximum_span(const product *task, channel_span span, const float *a, float *c)
{
    floats peak = load_tap(task, span, a, 0);
    for (size_t tap = 1; tap < task->segments; tap++) {
        floats x = load_tap(task, span, a, tap);
        peak = pick(lanes_with_nan(x), x, at_least(peak, x));
    }
    store_part(c + span.c, peak, span.lanes);
}

static void maximum_of_taps(const product *task, const float *a, float *c)
{
    EACH_SPAN(task, maximum_span, a, c);
}

INLINE void average_span(const product *task, channel_span span, float scale, const float *a,
                         float *c)
{
    floats sum = splat(0);
    for (size_t tap = 0; tap < task->segments; tap++)
        sum += load_tap(task, span, a, tap);
    store_part(c + span.c, sum * scale, span.lanes);
}

static void average_of_taps(const product *task, float scale, const float *a, float *c)
{
    EACH_SPAN(task, average_span, scale, a, c);
}

INLINE void maximum_span_gradient(const product *task, channel_span span, const float *a,
                                  const float *c, const float *dc, float *da)
{
    floats peak = load_part(c + span.c, span.lanes), left = load_part(dc + span.c, span.lanes);
    for (size_t tap = 0; tap < task->segments; tap++) {
        floats x = load_tap(task, span, a, tap);
        integers wins = (x == peak) | lanes_with_nan(x);
        add_to_tap(task, span, da, tap, pick(wins, left, splat(0)));
        left = pick(wins, splat(0), left);
    }
}

static void maximum_of_taps_gradient(const product *task, const float *a, const float *c,
                                     const float *dc, float *da)
{
    EACH_SPAN(task, maximum_span_gradient, a, c, dc, da);
}

INLINE void average_span_gradient(const product *task, channel_span span, float scale,
                                  const float *dc, float *da)
{
    floats share = load_part(dc + span.c, span.lanes) * scale;
    for (size_t tap = 0; tap < task->segments; tap++)
        add_to_tap(task, span, da, tap, share);
}

static void average_of_taps_gradient(const product *task, float scale, const float *dc, float *da)
{
    EACH_SPAN(task, average_span_gradient, scale, dc, da);
}

static void pack_rows(float *packed, const float *b, const size_t *offsets, size_t rows,
                      size_t columns)
{
    for (size_t column = 0; column < columns; column += PANEL) {
        size_t width = columns - column;
        for (size_t row = 0; row < rows; row++, packed += PANEL) {
            const float *from = b + offsets[row] + column;
            UNROLLED
            for (size_t i = 0; i < PANEL; i += LANES)
                store(packed + i, i < width ? load_part(from + i, width - i) : splat(0));
        }
    }
}

#endif
