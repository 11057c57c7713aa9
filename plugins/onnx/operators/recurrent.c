/* RNN, LSTM and GRU: their inputs and directions, and the usual cells as one step. */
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
static const cgr_tensor *for_op(cgr_call *call, const pass *run, const cgr_tensor *stacked)
{
    static const int64_t lstm_gates[] = {0, 3, 2, 1}, gru_gates[] = {1, 0, 2};
    if (!stacked)
        return NULL;
    const cgr_shape *shape = cgr_tensor_shape(stacked);
    cgr_shape by_gate = CGR_SHAPE(run->gates, cgr_shape_count(shape) / run->gates);
    const cgr_tensor *gates =
        constant_list(call, run->gates, run->is_lstm ? lstm_gates : gru_gates);
    const cgr_tensor *sorted = cgr_emit(
        call, "gather", CGR_INPUTS(cgr_reshape(call, stacked, &by_gate), gates), CGR_ATTRIBUTES(0));
    return compute_move_axis(call, cgr_reshape(call, sorted, shape), 0, shape->rank - 1);
}

static const cgr_tensor *peephole(cgr_call *call, const pass *run, size_t gate)
{
    return run->peepholes ? compute_slice(call, run->peepholes, 0, gate * run->units, run->units, 1)
                          : cgr_none();
}

static const cgr_tensor *one_step(cgr_call *call, pass *run)
{
    const cgr_tensor *x = run->x, *h = run->h;
    const cgr_tensor *lengths = run->lengths ? run->lengths : cgr_none();
    const cgr_nest *results;
    if (run->is_lstm) {
        const cgr_tensor *kernel =
            compute_concat(call, 2, CGR_LIST(cgr_tensor, run->weights, run->recurrent_weights), 1);
        const cgr_tensor *bias = compute_binary(call, "add", run->bias, run->recurrent_bias);
        results = cgr_emit(call, "lstm",
                           CGR_INPUTS(x, for_op(call, run, kernel), for_op(call, run, bias), run->c,
                                      h, lengths, peephole(call, run, 0), peephole(call, run, 2),
                                      peephole(call, run, 1)),
                           CGR_ATTRIBUTES(0, 0, run->reverse));
        run->c = cgr_nest_item(results, 1);
    } else {
        results = cgr_emit(call, "gru",
                           CGR_INPUTS(x, for_op(call, run, run->weights),
                                      for_op(call, run, run->recurrent_weights),
                                      for_op(call, run, run->bias),
                                      for_op(call, run, run->recurrent_bias), h, lengths),
                           CGR_ATTRIBUTES(run->reverse));
    }
    run->h = cgr_nest_item(results, run->is_lstm ? 2 : 1);
    return cgr_nest_item(results, 0);
}

/* One direction of an input, which must have this shape, with directions on this axis. An omitted
 * input is zeros. */
static const cgr_tensor *direction_of(const translation *self, size_t input, cgr_shape shape,
                                      size_t axis, size_t index)
{
    cgr_call *call = self->call;
    const cgr_tensor *given = self->inputs[input];
    if (!given)
        given = compute_expand(call, cgr_scalar(call, 0), &shape);
    else if (!cgr_shape_equal(cgr_tensor_shape(given), &shape))
        return CGR_REFUSE(call, "input %zu must be %s, but is %s", input,
                          cgr_shape_label(&shape).text,
                          cgr_shape_label(cgr_tensor_shape(given)).text);
    return compute_squeeze(call, compute_slice(call, given, axis, index, 1, 1), axis);
}

/* `run` comes with what the directions share. */
static cgr_status read_pass(const translation *self, size_t count, size_t index, pass *run)
{
    cgr_call *call = self->call;
    bool batch_first = attribute_integer(self, "layout", 0) != 0;
    size_t batch = cgr_tensor_shape(run->x)->dims[0], units = run->units,
           width = run->gates * units;
    cgr_shape state = batch_first ? CGR_SHAPE(batch, count, units) : CGR_SHAPE(count, batch, units);
    run->weights = direction_of(
        self, WEIGHTS, CGR_SHAPE(count, width, cgr_tensor_shape(run->x)->dims[2]), 0, index);
    run->recurrent_weights =
        direction_of(self, RECURRENT_WEIGHTS, CGR_SHAPE(count, width, units), 0, index);
    if (!run->weights || !run->recurrent_weights)
        return call->error->status;
    const cgr_tensor *biases = direction_of(self, BIASES, CGR_SHAPE(count, 2 * width), 0, index);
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
    const cgr_tensor *x = self->inputs[X];
    run->gates = (size_t)self->node->translator->kind;
    run->is_lstm = run->gates == 4;
    run->units = cgr_shape_last(cgr_tensor_shape(self->inputs[RECURRENT_WEIGHTS]));
    run->lengths = self->inputs[LENGTHS];
    int64_t units = attribute_integer(self, "hidden_size", (int64_t)run->units);
    if (units < 1 || units != (int64_t)run->units)
        return DAMAGED(call->error, "a hidden_size of %" PRId64 " does not fit its weights", units);
    if (tensor_rank(x) != 3)
        return DAMAGED(call->error, "needs an input of rank 3, but got %s",
                       cgr_shape_label(cgr_tensor_shape(x)).text);
    run->x = attribute_integer(self, "layout", 0) ? x : compute_transpose(call, x, ORDER(1, 0, 2));
    if (!run->x)
        return call->error->status;
    cgr_shape lengths = {
        .dtype = CGR_INT32, .rank = 1, .dims = {cgr_tensor_shape(run->x)->dims[0]}};
    if (run->lengths && !cgr_shape_equal(cgr_tensor_shape(run->lengths), &lengths))
        return DAMAGED(call->error, "sequence_lens must be %s, but is %s",
                       cgr_shape_label(&lengths).text,
                       cgr_shape_label(cgr_tensor_shape(run->lengths)).text);
    return CGR_OK;
}

/* The outputs are [T,D,B,U] and the states [D,B,U], or under "layout" [B,T,D,U] and [B,D,U]. */
static const cgr_tensor *recurrent(const translation *self)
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
    const cgr_tensor *outputs[2], *h[2], *c[2];
    for (size_t i = 0; i < count; i++) {
        pass run = shared;
        run.reverse = direction == REVERSE || i == 1;
        if (read_pass(self, count, i, &run))
            return NULL;
        outputs[i] = compute_unsqueeze(
            call, pass_is_standard(self, &run) ? one_step(call, &run) : pass_unroll(self, &run), 2);
        h[i] = compute_unsqueeze(call, run.h, batch_first);
        c[i] = compute_unsqueeze(call, run.c, batch_first);
        if (!outputs[i] || !h[i] || !c[i])
            return NULL;
    }
    if (wants_output(self, 1))
        self->outputs[1] = compute_concat(call, count, h, batch_first);
    if (wants_output(self, 2))
        self->outputs[2] = compute_concat(call, count, c, batch_first);
    const cgr_tensor *joined = compute_concat(call, count, outputs, 2);
    return batch_first ? joined : compute_transpose(call, joined, ORDER(1, 2, 0, 3));
}

#define SHARED_RULES                                                                         \
    REALS("activation_alpha"), REALS("activation_beta"), TEXTS("activations"), REAL("clip"), \
        TEXT("direction"), INTEGER("hidden_size"), INTEGER("layout")

/* The kind is the number of gates. */
const translator recurrent_translators[] = {
    TRANSLATOR("GRU", recurrent, 3, 6, TAKES(SHARED_RULES, INTEGER("linear_before_reset")),
               .further_outputs = 1, .kind = 3),
    TRANSLATOR("LSTM", recurrent, 3, 8, TAKES(SHARED_RULES, INTEGER("input_forget")),
               .further_outputs = 2, .kind = 4),
    TRANSLATOR("RNN", recurrent, 3, 6, TAKES(SHARED_RULES), .further_outputs = 1, .kind = 1),
    {0},
};
