/* A branch that data may choose is computed in every run, and `where` picks its results. While it
 * is not chosen, harmless numbers stand in for those on which a step could fail. */
#include "compute.h"
#include "dtypes.h"
#include "trace.h"

#define INPUT(index) (1u << (index))

/* Every operator whose steps can fail a run needs a row here. */
static const struct hazard {
    const char *const *operators;
    unsigned zeros, ones; /* the inputs that give way to each */
    size_t output;        /* it is safe unless this one is wanted; 0 for any */
    bool integers_only;   /* it is safe if its first input is a float */
} hazards[] = {
    {CGR_NAMES("ArgMax", "ArgMin", "Cast", "CastLike", "DynamicQuantizeLinear", "Multinomial",
               "OneHot", "TopK"),
     .zeros = INPUT(0)},
    {CGR_NAMES("Gather", "GatherElements", "GatherND", "Scatter", "ScatterElements", "ScatterND"),
     .zeros = INPUT(1)},
    {CGR_NAMES("MaxPool"), .zeros = INPUT(0), .output = 1},
    {CGR_NAMES("RotaryEmbedding"), .zeros = INPUT(3)},
    {CGR_NAMES("GRU", "LSTM", "RNN"), .zeros = INPUT(4)},
    {CGR_NAMES("QuantizeLinear"), .zeros = INPUT(0), .ones = INPUT(1)},
    {CGR_NAMES("QLinearConv", "QLinearMatMul"), .ones = INPUT(1) | INPUT(4) | INPUT(6)},
    {CGR_NAMES("Div", "Mod"), .ones = INPUT(1), .integers_only = true},
    {CGR_NAMES("Pow"), .ones = INPUT(0) | INPUT(1), .integers_only = true},
    {CGR_NAMES("ReduceL2", "ReduceLogSum", "ReduceLogSumExp"), .ones = INPUT(0),
     .integers_only = true},
};

static const struct hazard *hazard_of(const translation *self)
{
    for (const struct hazard *each = hazards; each < hazards + CGR_COUNT(hazards); each++) {
        if (!cgr_names_hold(each->operators, self->node->translator->name))
            continue;
        bool safe = (each->integers_only && cgr_dtype_is_float(tensor_dtype(self->inputs[0]))) ||
                    (each->output && !wants_output(self, each->output));
        return safe ? NULL : each;
    }
    return NULL;
}

static const cgr_tensor *unless_active(const translation *self, const cgr_tensor *x, int64_t number)
{
    return compute_where(self->call, self->frame->active, x,
                         constant_integer(self->call, number, tensor_dtype(x)));
}

/* A constant float, such as a scale, stays: a translator may need its number. */
static cgr_status disarm(const translation *self, const struct hazard *hazard,
                         const cgr_tensor **inputs, size_t count)
{
    for (unsigned i = 0; i < count; i++) {
        bool one = hazard->ones & INPUT(i);
        if (!inputs[i] || !(one || (hazard->zeros & INPUT(i))) ||
            (one && i && !hazard->integers_only && tensor_is_constant(inputs[i])))
            continue;
        inputs[i] = unless_active(self, inputs[i], one);
        if (!inputs[i])
            return self->call->error->status;
    }
    return CGR_OK;
}

/* The gradient of a discarded result is 0, and that times an infinite slope is NaN. On its way back
 * through `where` it is 0 again. */
static cgr_status stop_gradients(const translation *self, const cgr_tensor **inputs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (inputs[i] && cgr_dtype_is_float(tensor_dtype(inputs[i])) &&
            !tensor_is_constant(inputs[i]) &&
            (inputs[i] = unless_active(self, inputs[i], 0)) == NULL)
            return self->call->error->status;
    return CGR_OK;
}

static cgr_status evaluate_outputs(const translation *self)
{
    for (size_t i = 0; i < self->node->message->n_outputs; i++)
        if (wants_output(self, i) && !cgr_evaluate(self->call, self->outputs[i]))
            return self->call->error->status;
    return CGR_OK;
}

cgr_status guard_translate(const translation *self, const cgr_tensor **inputs, size_t count)
{
    cgr_error *error = self->call->error;
    if (self->call->training && stop_gradients(self, inputs, count))
        return error->status;
    const struct hazard *hazard = hazard_of(self);
    if (!hazard)
        return dtypes_translate(self);

    /* Arithmetic on constants may decide a shape, so it stays constant unless it fails. */
    bool constant = true;
    for (size_t i = 0; i < count; i++)
        constant &= !inputs[i] || tensor_is_constant(inputs[i]);
    if (constant && !dtypes_translate(self) && !evaluate_outputs(self))
        return CGR_OK;
    if ((constant && error->status != CGR_ERROR_RUN) || disarm(self, hazard, inputs, count))
        return error->status;
    return dtypes_translate(self);
}

const cgr_tensor *guard_both(cgr_call *call, const cgr_tensor *a, const cgr_tensor *b)
{
    if (!a || !b)
        return a ? a : b;
    return compute_where(call, a, b, a);
}
