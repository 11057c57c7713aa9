/* LSTM and GRU: their inputs and directions, and the usual cells as one step. */
#include "recurrent.h"
#include "../compute.h"

#include <inttypes.h>

enum {
    X,
    WEIGHTS,
    RECURRENT_WEIGHTS,
    BIASES,
    LENGTHS,
    INITIAL_H,
    INITIAL_C,
    PEEPHOLES
};

enum {
    FORWARD,
    REVERSE,
    BIDIRECTIONAL
};

/* [gates·U,...] in ONNX's order of gates, as [...,gates·U] in the op's. */
static const cgr_tensor *for_op(cgr_call *call, const pass *run, const value *stacked)
{
    static const size_t lstm_gates[4] = {0, 3, 2, 1}, gru_gates[4] = {1, 0, 2};
    const size_t *gates = run->is_lstm ? lstm_gates : gru_gates;
    if (!stacked)
        return NULL;
    cgr_shape shape = {.dtype = CGR_INT64, .rank = 1, .dims = {run->gates * run->units}};
    const cgr_tensor *indices = cgr_tensor_new(call->arena, &shape, NULL, call->error);
    int64_t *rows = cgr_tensor_data(indices);
    for (size_t i = 0; indices && i < shape.dims[0]; i++)
        rows[i] = (int64_t)(gates[i / run->units] * run->units + i % run->units);
    const value *sorted =
        value_of(call, cgr_emit(call, "gather", CGR_INPUTS(value_tensor(call, stacked), indices),
                                CGR_ATTRIBUTES(0)));
    return value_arrange(call, sorted, stacked->shape.rank == 2 ? ORDER(1, 0) : ORDER(0));
}

static const cgr_tensor *peephole(cgr_call *call, const pass *run, size_t gate)
{
    return run->peepholes ? value_tensor(call, compute_slice(call, run->peepholes, 0,
                                                             gate * run->units, run->units, 1))
                          : cgr_none();
}

static const value *one_step(cgr_call *call, pass *run)
{
    const cgr_tensor *x = value_tensor(call, run->x), *h = value_tensor(call, run->h);
    const cgr_tensor *lengths = run->lengths ? value_tensor(call, run->lengths) : cgr_none();
    const cgr_nest *results;
    if (run->is_lstm) {
        const value *kernel =
            compute_concat(call, 2, CGR_LIST(value, run->weights, run->recurrent_weights), 1);
        const value *bias = compute_binary(call, "add", run->bias, run->recurrent_bias);
        results =
            cgr_emit(call, "lstm",
                     CGR_INPUTS(x, for_op(call, run, kernel), for_op(call, run, bias),
                                value_tensor(call, run->c), h, lengths, peephole(call, run, 0),
                                peephole(call, run, 2), peephole(call, run, 1)),
                     CGR_ATTRIBUTES(0, 0, run->reverse));
        run->c = value_of(call, cgr_nest_item(results, 1));
    } else {
        results = cgr_emit(call, "gru",
                           CGR_INPUTS(x, for_op(call, run, run->weights),
                                      for_op(call, run, run->recurrent_weights),
                                      for_op(call, run, run->bias),
                                      for_op(call, run, run->recurrent_bias), h, lengths),
                           CGR_ATTRIBUTES(run->reverse));
    }
    run->h = value_of(call, cgr_nest_item(results, run->is_lstm ? 2 : 1));
    return value_of(call, cgr_nest_item(results, 0));
}

/* One direction of an input, which must have this shape, with directions on this axis. An omitted
 * input is zeros. */
static const value *direction_of(const translation *self, size_t input, cgr_shape shape,
                                 size_t axis, size_t index)
{
    cgr_call *call = self->call;
    const value *given = self->inputs[input];
    if (!given)
        given = compute_expand(call, value_real(call, 0), &shape);
    else if (!cgr_shape_equal(&given->shape, &shape))
        return CGR_REFUSE(call, "input %zu must be %s, but is %s", input,
                          cgr_shape_label(&shape).text, cgr_shape_label(&given->shape).text);
    return value_squeeze(call, compute_slice(call, given, axis, index, 1, 1), axis);
}

/* `run` comes with what the directions share. */
static cgr_status read_pass(const translation *self, size_t count, size_t index, pass *run)
{
    cgr_call *call = self->call;
    bool batch_first = attribute_integer(self, "layout", 0) != 0;
    size_t batch = run->x->shape.dims[0], units = run->units, width = run->gates * units;
    cgr_shape state = batch_first ? CGR_SHAPE(batch, count, units) : CGR_SHAPE(count, batch, units);
    run->weights =
        direction_of(self, WEIGHTS, CGR_SHAPE(count, width, run->x->shape.dims[2]), 0, index);
    run->recurrent_weights =
        direction_of(self, RECURRENT_WEIGHTS, CGR_SHAPE(count, width, units), 0, index);
    if (!run->weights || !run->recurrent_weights)
        return call->error->status;
    const value *biases = direction_of(self, BIASES, CGR_SHAPE(count, 2 * width), 0, index);
    run->bias = compute_slice(call, biases, 0, 0, width, 1);
    run->recurrent_bias = compute_slice(call, biases, 0, width, width, 1);
    run->h = direction_of(self, INITIAL_H, state, batch_first, index);
    run->c = run->is_lstm ? direction_of(self, INITIAL_C, state, batch_first, index) : run->h;
    if (run->is_lstm && self->inputs[PEEPHOLES] &&
        (run->peepholes = direction_of(self, PEEPHOLES, CGR_SHAPE(count, 3 * units), 0, index)) ==
            NULL)
        return call->error->status;
    if (!run->bias || !run->recurrent_bias || !run->h || !run->c)
        return call->error->status;
    return pass_read_functions(self, index, run);
}

static cgr_status read_shared(const translation *self, pass *run)
{
    cgr_call *call = self->call;
    const value *x = self->inputs[X];
    run->gates = (size_t)self->node->translator->kind;
    run->is_lstm = run->gates == 4;
    run->units = cgr_shape_last(&self->inputs[RECURRENT_WEIGHTS]->shape);
    run->lengths = self->inputs[LENGTHS];
    int64_t units = attribute_integer(self, "hidden_size", (int64_t)run->units);
    if (units < 1 || units != (int64_t)run->units)
        return DAMAGED(call->error, "a hidden_size of %" PRId64 " does not fit its weights", units);
    if (x->shape.rank != 3)
        return DAMAGED(call->error, "needs an input of rank 3, but got %s",
                       cgr_shape_label(&x->shape).text);
    order batch_first = attribute_integer(self, "layout", 0) ? ORDER(0, 1, 2) : ORDER(1, 0, 2);
    run->x = value_of(call, value_arrange(call, x, batch_first));
    if (!run->x)
        return call->error->status;
    cgr_shape lengths = {.dtype = CGR_INT32, .rank = 1, .dims = {run->x->shape.dims[0]}};
    if (run->lengths && !cgr_shape_equal(&run->lengths->shape, &lengths))
        return DAMAGED(call->error, "sequence_lens must be %s, but is %s",
                       cgr_shape_label(&lengths).text, cgr_shape_label(&run->lengths->shape).text);
    return CGR_OK;
}

/* The outputs are [T,D,B,U] and the states [D,B,U], or under "layout" [B,T,D,U] and [B,D,U]. */
static const value *recurrent(const translation *self)
{
    cgr_call *call = self->call;
    bool batch_first = attribute_integer(self, "layout", 0) != 0;
    size_t direction;
    pass shared = {0};
    if (attribute_choice(self, "direction", CGR_NAMES("forward", "reverse", "bidirectional"),
                         &direction) ||
        read_shared(self, &shared))
        return NULL;
    size_t count = direction == BIDIRECTIONAL ? 2 : 1;
    const value *outputs[2], *h[2], *c[2];
    for (size_t i = 0; i < count; i++) {
        pass run = shared;
        run.reverse = direction == REVERSE || i == 1;
        if (read_pass(self, count, i, &run))
            return NULL;
        outputs[i] = value_unsqueeze(
            call, pass_is_standard(self, &run) ? one_step(call, &run) : pass_unroll(self, &run), 2);
        h[i] = value_unsqueeze(call, run.h, batch_first);
        c[i] = value_unsqueeze(call, run.c, batch_first);
        if (!outputs[i] || !h[i] || !c[i])
            return NULL;
    }
    if (wants_output(self, 1))
        self->outputs[1] = compute_concat(call, count, h, batch_first);
    if (wants_output(self, 2))
        self->outputs[2] = compute_concat(call, count, c, batch_first);
    const value *joined = compute_concat(call, count, outputs, 2);
    return batch_first ? joined : value_transpose(call, joined, ORDER(1, 2, 0, 3));
}

#define SHARED_NAMES                                                                          \
    "activation_alpha", "activation_beta", "activations", "clip", "direction", "hidden_size", \
        "layout"

/* The kind is the number of gates. */
const translator recurrent_translators[] = {
    TRANSLATOR("GRU", recurrent, 3, 6, CGR_NAMES(SHARED_NAMES, "linear_before_reset"),
               .further_outputs = 1, .kind = 3),
    TRANSLATOR("LSTM", recurrent, 3, 8, CGR_NAMES(SHARED_NAMES, "input_forget"),
               .further_outputs = 2, .kind = 4),
    {0},
};
