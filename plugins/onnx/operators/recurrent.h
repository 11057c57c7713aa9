/* RNN, LSTM and GRU, one direction at a time. */
#ifndef ONNX_OPERATORS_RECURRENT_H
#define ONNX_OPERATORS_RECURRENT_H

#include "../translator.h"

/* A gate's activation, with the numbers that it takes. */
typedef struct gate_function {
    const struct gate_rule *rule;
    double alpha, beta;
} gate_function;

/* Gates are in ONNX's order: i, o, f, c for an LSTM, and z, r, h for a GRU. An RNN has one. */
typedef struct pass {
    bool is_lstm, reverse;
    size_t gates, units;
    const cgr_tensor *x;                           /* [B,T,F] */
    const cgr_tensor *weights, *recurrent_weights; /* [gates·U,F] and [gates·U,U] */
    const cgr_tensor *bias, *recurrent_bias;       /* [gates·U] */
    const cgr_tensor *lengths;                     /* [B], or NULL */
    const cgr_tensor *peepholes;                   /* [3U] for i, o, f, or NULL */
    gate_function functions[3];                    /* ONNX's f, g and h */

    /* [B,U]. They come as the initial state, and leave as the final one. Only an LSTM has c. */
    const cgr_tensor *h, *c;
} pass;

/* Reads the functions for the pass at this index. */
cgr_status pass_read_functions(const translation *self, size_t index, pass *run);

/* Whether the op lstm or gru computes this cell. */
bool pass_is_standard(const translation *self, const pass *run);

/* Any cell, with primitive steps for each step in time. Returns the outputs, [B,T,U]. */
const cgr_tensor *pass_unroll(const translation *self, pass *run);

#endif
