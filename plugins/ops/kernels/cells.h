/* Vector kernels for the gates of recurrent cells, with a unit in each lane. */
#ifndef OPS_KERNELS_CELLS_H
#define OPS_KERNELS_CELLS_H

#include "functions.h"
#include "networks.h"

/* The same few units in each block of an array of gates. */
typedef struct unit_span {
    size_t first, units;
} unit_span;

INLINE floats load_gate(const float *gates, size_t gate, unit_span span)
{
    return load_part(gates + gate * span.units + span.first, span.units - span.first);
}

INLINE void store_gate(float *gates, size_t gate, unit_span span, floats value)
{
    store_part(gates + gate * span.units + span.first, value, span.units - span.first);
}

INLINE floats peep(const lstm_cell *cell, size_t peephole, unit_span span, floats sum, floats c)
{
    const float *weights = cell->peepholes[peephole];
    return weights ? sum + load_gate(weights, 0, span) * c : sum;
}

/* Two short loops overlap their iterations better than a long one does. */
static void lstm_step(const lstm_cell *cell, float *gates, float *c, float *h)
{
    for (unit_span span = {0, cell->units}; span.first < span.units; span.first += LANES) {
        floats before = load_gate(c, 0, span);
        floats i = sigmoid(peep(cell, PEEPHOLE_I, span, load_gate(gates, 0, span), before));
        floats g = hyperbolic_tangent(load_gate(gates, 1, span));
        floats f = sigmoid(
            peep(cell, PEEPHOLE_F, span, load_gate(gates, 2, span) + cell->forget_bias, before));
        store_gate(gates, 0, span, i);
        store_gate(gates, 1, span, g);
        store_gate(gates, 2, span, f);
        store_gate(c, 0, span, clamp(f * before + i * g, -cell->limit, cell->limit));
    }
    for (unit_span span = {0, cell->units}; span.first < span.units; span.first += LANES) {
        floats after = load_gate(c, 0, span);
        floats o = sigmoid(peep(cell, PEEPHOLE_O, span, load_gate(gates, 3, span), after));
        store_gate(gates, 3, span, o);
        store_gate(h, 0, span, o * hyperbolic_tangent(after));
    }
}

/* Adds to the peephole's gradient, and gives `dc` with what came through it. */
INLINE floats peep_gradient(const lstm_cell *cell, size_t peephole, unit_span span, floats d_sum,
                            floats c, floats dc, float *d_peepholes)
{
    if (cell->peepholes[peephole])
        store_gate(d_peepholes, peephole, span, load_gate(d_peepholes, peephole, span) + d_sum * c);
    return peep(cell, peephole, span, dc, d_sum);
}

static void lstm_step_gradient(const lstm_cell *cell, const float *gates, const float *c,
                               const float *dh, float *dc, float *d_gates, float *d_peepholes)
{
    for (unit_span span = {0, cell->units}; span.first < span.units; span.first += LANES) {
        floats i = load_gate(gates, 0, span), g = load_gate(gates, 1, span);
        floats f = load_gate(gates, 2, span), o = load_gate(gates, 3, span);
        floats before = load_gate(c, 0, span), unclipped = f * before + i * g;
        floats after = clamp(unclipped, -cell->limit, cell->limit);
        floats squashed = hyperbolic_tangent(after), d_output = load_gate(dh, 0, span);

        floats d_o = d_output * squashed * o * (1 - o);
        floats d_after = load_gate(dc, 0, span) + d_output * o * (1 - squashed * squashed);
        d_after = peep_gradient(cell, PEEPHOLE_O, span, d_o, after, d_after, d_peepholes);
        d_after = pick(magnitude(unclipped) > cell->limit, splat(0), d_after);
        floats d_i = d_after * g * i * (1 - i), d_f = d_after * before * f * (1 - f);
        floats d_before = d_after * f;
        d_before = peep_gradient(cell, PEEPHOLE_I, span, d_i, before, d_before, d_peepholes);
        d_before = peep_gradient(cell, PEEPHOLE_F, span, d_f, before, d_before, d_peepholes);

        store_gate(d_gates, 0, span, d_i);
        store_gate(d_gates, 1, span, d_after * i * (1 - g * g));
        store_gate(d_gates, 2, span, d_f);
        store_gate(d_gates, 3, span, d_o);
        store_gate(dc, 0, span, d_before);
    }
}

static void gru_step(size_t units, float *gates, const float *recurrent, float *h)
{
    for (unit_span span = {0, units}; span.first < units; span.first += LANES) {
        floats r = sigmoid(load_gate(gates, 0, span) + load_gate(recurrent, 0, span));
        floats z = sigmoid(load_gate(gates, 1, span) + load_gate(recurrent, 1, span));
        floats recalled = load_gate(recurrent, 2, span);
        floats n = hyperbolic_tangent(load_gate(gates, 2, span) + r * recalled);
        store_gate(gates, 0, span, r);
        store_gate(gates, 1, span, z);
        store_gate(gates, 2, span, n);
        store_gate(gates, 3, span, recalled);
        store_gate(h, 0, span, (1 - z) * n + z * load_gate(h, 0, span));
    }
}

static void gru_step_gradient(size_t units, const float *gates, const float *h, float *dh,
                              float *d_gates, float *d_recurrent)
{
    for (unit_span span = {0, units}; span.first < units; span.first += LANES) {
        floats r = load_gate(gates, 0, span), z = load_gate(gates, 1, span);
        floats n = load_gate(gates, 2, span), d_output = load_gate(dh, 0, span);
        floats d_n = d_output * (1 - z) * (1 - n * n);
        floats d_r = d_n * load_gate(gates, 3, span) * r * (1 - r);
        floats d_z = d_output * (load_gate(h, 0, span) - n) * z * (1 - z);
        store_gate(d_gates, 0, span, d_r);
        store_gate(d_gates, 1, span, d_z);
        store_gate(d_gates, 2, span, d_n);
        store_gate(d_recurrent, 0, span, d_r);
        store_gate(d_recurrent, 1, span, d_z);
        store_gate(d_recurrent, 2, span, d_n * r);
        store_gate(dh, 0, span, d_output * z);
    }
}

#endif
