/* The recurrent cells that no op computes, spelled out for each step in time. */
#include "../compute.h"

#include "recurrent.h"

#include <math.h>
#include <string.h>

/* For each gate of a cell. */
#define FEWEST_STEPS 4

typedef struct gate_rule {
    const char *name;
    cgr_activation kind;
    enum {
        PLAIN,
        AFFINE,
        HARD,
        SCALED,
        THRESHOLDED
    } form;
    size_t numbers; /* it takes none, an alpha, or an alpha and a beta */
    double alpha, beta;
} gate_rule;

static const gate_rule rules[] = {
    {.name = "Sigmoid", .kind = CGR_SIGMOID},
    {.name = "Tanh", .kind = CGR_TANH},
    {.name = "Relu", .kind = CGR_RELU},
    {.name = "Softsign", .kind = CGR_SOFTSIGN},
    {.name = "Softplus", .kind = CGR_SOFTPLUS},
    {.name = "LeakyRelu", .kind = CGR_LEAKY_RELU, .numbers = 1, .alpha = 0.01},
    {.name = "Elu", .kind = CGR_ELU, .numbers = 1, .alpha = 1},
    {.name = "ThresholdedRelu", .form = THRESHOLDED, .numbers = 1, .alpha = 1},
    {.name = "Affine", .form = AFFINE, .numbers = 2, .alpha = 1},
    {.name = "HardSigmoid", .form = HARD, .numbers = 2, .alpha = 0.2, .beta = 0.5},
    {.name = "ScaledTanh", .form = SCALED, .numbers = 2, .alpha = 1, .beta = 1},
};

static bool is_simple(const pass *run)
{
    return run->gates == 1;
}

static const gate_rule *usual_rule(const pass *run, size_t function)
{
    return &rules[function == 0 && !is_simple(run) ? 0 : 1];
}

/* The lists of alphas and betas serve, in order, only the functions that take one. */
static double next_number(const translation *self, const char *name, size_t *used, double fallback)
{
    const Onnx__Attribute *list = attribute_find(self->node, name);
    return list && *used < list->n_reals ? (double)list->reals[(*used)++] : fallback;
}

cgr_status pass_read_functions(const translation *self, size_t index, pass *run)
{
    const Onnx__Attribute *names = attribute_find(self->node, "activations");
    size_t count = is_simple(run) ? 1 : run->gates - 1, alphas = 0, betas = 0;
    size_t expected = count * cgr_tensor_shape(self->inputs[1])->dims[0];
    /* An RNN may list two, as its default does, also for one direction. */
    if (names && names->n_texts != expected && !(is_simple(run) && names->n_texts == 2))
        return DAMAGED(self->call->error, "needs %zu activations, but has %zu", expected,
                       names->n_texts);
    for (size_t i = 0; i < (index + 1) * count; i++) {
        const gate_rule *rule = names ? rules : usual_rule(run, i % count);
        while (names && strcmp(rule->name, names->texts[i]) != 0)
            if (++rule == rules + CGR_COUNT(rules))
                return UNSUPPORTED(self->call->error, "the activation \"%.80s\" is not supported",
                                   names->texts[i]);
        run->functions[i % count] = (gate_function){
            rule,
            rule->numbers > 0 ? next_number(self, "activation_alpha", &alphas, rule->alpha) : 0,
            rule->numbers > 1 ? next_number(self, "activation_beta", &betas, rule->beta) : 0};
    }
    return CGR_OK;
}

bool pass_is_standard(const translation *self, const pass *run)
{
    for (size_t i = 0; i < run->gates - 1; i++)
        if (run->functions[i].rule != usual_rule(run, i))
            return false;
    return !attribute_find(self->node, "clip") && !attribute_integer(self, "input_forget", 0) &&
           (run->is_lstm || attribute_integer(self, "linear_before_reset", 0));
}

static const cgr_tensor *apply(cgr_call *call, const gate_function *function, const cgr_tensor *x)
{
    double alpha = function->alpha, beta = function->beta;
    switch (function->rule->form) {
    case AFFINE:
        return compute_affine(call, x, alpha, beta);
    case HARD:
        return compute_clip(call, compute_affine(call, x, alpha, beta), 0, 1);
    case SCALED:
        return compute_affine(
            call, compute_activation(call, compute_affine(call, x, beta, 0), CGR_TANH, 0), alpha,
            0);
    case THRESHOLDED: { /* asks whether x is at most alpha, so that NaN passes */
        const cgr_tensor *above = cgr_scalar(call, nextafterf((float)alpha, INFINITY));
        return compute_where(call, compute_binary(call, "less", x, above), cgr_scalar(call, 0), x);
    }
    default:
        return compute_activation(call, x, function->rule->kind, alpha);
    }
}

/* What the steps in time share. */
typedef struct cell {
    const translation *node;
    cgr_call *call;
    pass *run;
} cell;

static const cgr_tensor *add(const cell *self, const cgr_tensor *a, const cgr_tensor *b)
{
    return compute_binary(self->call, "add", a, b);
}

static const cgr_tensor *multiply(const cell *self, const cgr_tensor *a, const cgr_tensor *b)
{
    return compute_binary(self->call, "multiply", a, b);
}

/* One gate's share of the last axis. */
static const cgr_tensor *share(const cell *self, const cgr_tensor *all, size_t gate)
{
    size_t units = self->run->units;
    return all ? compute_slice(self->call, all, tensor_rank(all) - 1, gate * units, units, 1)
               : NULL;
}

static const cgr_tensor *activate(const cell *self, size_t function, const cgr_tensor *x)
{
    double limit = attribute_real(self->node, "clip", HUGE_VAL);
    return apply(self->call, &self->run->functions[function],
                 compute_clip(self->call, x, -limit, limit));
}

static const cgr_tensor *recur(const cell *self, const cgr_tensor *h)
{
    return compute_dense(self->call, h, self->run->recurrent_weights, self->run->recurrent_bias,
                         true);
}

static const cgr_tensor *lstm_gate(const cell *self, const cgr_tensor *sums, size_t gate,
                                   const cgr_tensor *c)
{
    const cgr_tensor *sum = share(self, sums, gate);
    if (self->run->peepholes)
        sum = add(self, sum, multiply(self, share(self, self->run->peepholes, gate), c));
    return activate(self, 0, sum);
}

/* Each cell takes the input's term for every gate, and returns the next h. */
static const cgr_tensor *lstm_cell(const cell *self, const cgr_tensor *terms, const cgr_tensor **c)
{
    const cgr_tensor *sums = add(self, terms, recur(self, self->run->h));
    const cgr_tensor *input = lstm_gate(self, sums, 0, *c);
    const cgr_tensor *forget = attribute_integer(self->node, "input_forget", 0)
                                   ? compute_affine(self->call, input, -1, 1)
                                   : lstm_gate(self, sums, 2, *c);
    *c = add(self, multiply(self, forget, *c),
             multiply(self, input, activate(self, 1, share(self, sums, 3))));
    return multiply(self, lstm_gate(self, sums, 1, *c),
                    apply(self->call, &self->run->functions[2], *c));
}

static const cgr_tensor *gru_cell(const cell *self, const cgr_tensor *terms)
{
    const cgr_tensor *h = self->run->h;
    const cgr_tensor *recurrent = recur(self, h);
    const cgr_tensor *sums = add(self, terms, recurrent);
    const cgr_tensor *update = activate(self, 0, share(self, sums, 0));
    const cgr_tensor *reset = activate(self, 0, share(self, sums, 1));
    const cgr_tensor *remembered = attribute_integer(self->node, "linear_before_reset", 0)
                                       ? multiply(self, reset, share(self, recurrent, 2))
                                       : share(self, recur(self, multiply(self, reset, h)), 2);
    const cgr_tensor *fresh = activate(self, 1, add(self, share(self, terms, 2), remembered));
    return add(self, multiply(self, compute_affine(self->call, update, -1, 1), fresh),
               multiply(self, update, h));
}

static const cgr_tensor *simple_cell(const cell *self, const cgr_tensor *terms)
{
    return activate(self, 0, add(self, terms, recur(self, self->run->h)));
}

/* Past its length a row gives zeros and holds its state, whichever way the pass runs. */
static const cgr_tensor *advance(const cell *self, const cgr_tensor *terms, size_t time)
{
    cgr_call *call = self->call;
    pass *run = self->run;
    const cgr_tensor *c = run->c;
    const cgr_tensor *h = run->is_lstm     ? lstm_cell(self, terms, &c)
                          : is_simple(run) ? simple_cell(self, terms)
                                           : gru_cell(self, terms);
    if (!run->lengths) {
        run->c = c;
        return run->h = h;
    }
    const cgr_tensor *live =
        compute_binary(call, "less", constant_integer(call, (int64_t)time, CGR_INT64),
                       compute_unsqueeze(call, run->lengths, 1));
    run->c = compute_where(call, live, c, run->c);
    run->h = compute_where(call, live, h, run->h);
    return compute_where(call, live, h, cgr_scalar(call, 0));
}

/* As under the ops, a length beyond the steps in time fails the run: it is no index of 0 to T. */
static const cgr_tensor *checked_lengths(cgr_call *call, const cgr_tensor *lengths, size_t steps)
{
    const cgr_tensor *valid = constant_range(call, steps + 1);
    return cgr_emit(call, "gather", CGR_INPUTS(valid, lengths), CGR_NO_ATTRIBUTES);
}

const cgr_tensor *pass_unroll(const translation *self, pass *run)
{
    cgr_call *call = self->call;
    size_t steps = cgr_tensor_shape(run->x)->dims[1],
           limit = cgr_arena_config(call->arena)->max_steps;
    if (steps > limit / (FEWEST_STEPS * run->gates))
        return CGR_FAIL_NULL(call->error, CGR_ERROR_LIMIT,
                             "unrolled over %zu times, it has more steps than the limit of %zu",
                             steps, limit);
    if (run->lengths && (run->lengths = checked_lengths(call, run->lengths, steps)) == NULL)
        return NULL;
    const cell shared = {self, call, run};
    const cgr_tensor *terms = compute_dense(call, run->x, run->weights, run->bias, true);
    if (!steps)
        return share(&shared, terms, 0);
    const cgr_tensor **outputs =
        terms ? cgr_alloc(call->arena, steps, sizeof *outputs, call->error) : NULL;
    for (size_t i = 0; outputs && i < steps; i++) {
        size_t time = run->reverse ? steps - 1 - i : i;
        const cgr_tensor *now = compute_squeeze(call, compute_slice(call, terms, 1, time, 1, 1), 1);
        if ((outputs[time] = compute_unsqueeze(call, advance(&shared, now, time), 1)) == NULL)
            return NULL;
    }
    return outputs ? compute_concat(call, steps, outputs, 1) : NULL;
}
