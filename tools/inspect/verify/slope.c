/* A long step may cross a kink and a short one drowns in rounding, so an element passes if the
 * central difference at any step agrees. On a kink itself, any value between the slopes on its two
 * sides is right. */
#include "slope.h"

#include <float.h>
#include <math.h>

#define TOLERANCE 5e-3 /* of an element, plus a tenth of that of the gradient's largest */

enum {
    MOST_ELEMENTS = 300 /* of one input; more are sampled, from the first to the last */
};

static const double steps[] = {0x1p-6, 0x1p-8, 0x1p-10, 0x1p-12};

typedef struct slope {
    double value;
    double noise; /* what rounding the outputs may have added */
} slope;

typedef struct probe {
    const slope_meter *meter;
    const bool *used;
    const cgr_tensor *input;
    size_t element;
} probe;

static const cgr_nest *emit(cgr_call *call)
{
    trial *test = ((const slope_meter *)call->data)->test;
    const cgr_nest *outputs =
        trial_emit_op(test, call, test->op->name, trial_emit_inputs(test, call));
    return cgr_tuple_new(call->arena, 1, &outputs, call->error);
}

cgr_status slope_meter_start(slope_meter *self)
{
    trial *test = self->test;
    if (!self->session)
        self->session = trial_session(test, CGR_METHOD("apply", .call = emit, .data = self), NULL,
                                      CGR_SIZED(cgr_trace, .reference = true));
    if (!self->session || trial_run(test, self->session))
        return test->error->status;
    self->base = cgr_nest_copy(test->arena, cgr_session_outputs(self->session), test->error);
    return self->base ? CGR_OK : test->error->status;
}

/* Summing the changes, and not the losses, keeps unchanged elements from adding any noise. */
static slope loss_change(const probe *at)
{
    const trial *test = at->meter->test;
    double sum = 0, squares = 0;
    for (size_t k = 0; k < test->op->outputs; k++) {
        const cgr_tensor *weights = test->feeds[test->input_count + k].tensor;
        const cgr_tensor *base = cgr_nest_item(at->meter->base, k);
        const cgr_tensor *moved = cgr_nest_item(cgr_session_outputs(at->meter->session), k);
        for (size_t i = 0; at->used[k] && i < cgr_shape_count(&test->outputs[k]); i++) {
            double before = cgr_tensor_number(base, i), after = cgr_tensor_number(moved, i);
            if (!isfinite(before) || after == before)
                continue;
            double weight = cgr_tensor_number(weights, i);
            sum += weight * (after - before);
            squares += weight * weight * before * before;
        }
    }
    return (slope){sum, 2 * FLT_EPSILON * sqrt(squares)};
}

/* NaN if the op refuses the moved input. */
static slope one_sided(const probe *at, double step)
{
    double x = cgr_tensor_number(at->input, at->element);
    trial_set_number(at->input, at->element, x + step * fmax(1, fabs(x)));
    double moved = cgr_tensor_number(at->input, at->element) - x;
    slope change =
        trial_run(at->meter->test, at->meter->session) ? (slope){NAN, 0} : loss_change(at);
    trial_set_number(at->input, at->element, x);
    return (slope){change.value / moved, change.noise / fabs(moved)};
}

/* Leaves the central difference that came nearest in `nearest`: NaN if none was finite. */
static bool agrees(const probe *at, double claimed, double largest, double *nearest)
{
    *nearest = NAN;
    for (size_t i = 0; i < CGR_COUNT(steps); i++) {
        slope left = one_sided(at, -steps[i]), right = one_sided(at, steps[i]);
        double central = (left.value + right.value) / 2;
        if (!isfinite(central))
            continue;
        if (isnan(*nearest) || fabs(central - claimed) < fabs(*nearest - claimed))
            *nearest = central;
        double margin =
            TOLERANCE * (fabs(central) + largest / 10) + left.noise + right.noise + FLT_EPSILON;
        if (i + 1 == CGR_COUNT(steps))
            margin += fabs(right.value - left.value) / 2;
        if (fabs(claimed - central) <= margin)
            return true;
    }
    return false;
}

cgr_status slope_check(const slope_meter *self, const bool *used, size_t input,
                       const cgr_tensor *gradient, size_t *compared)
{
    probe at = {self, used, self->test->feeds[input].tensor, 0};
    size_t count = cgr_shape_count(cgr_tensor_shape(gradient));
    size_t samples = count < MOST_ELEMENTS ? count : MOST_ELEMENTS;
    double largest = trial_largest(gradient);
    for (size_t i = 0; i < samples; i++) {
        at.element = i ? i * (count - 1) / (samples - 1) : 0;
        double claimed = cgr_tensor_number(gradient, at.element), nearest;
        if (!isfinite(cgr_tensor_number(at.input, at.element)))
            continue;
        if (agrees(&at, claimed, largest, &nearest))
            ++*compared;
        else if (!isnan(nearest))
            return TRIAL_FAIL(
                self->test, "element %zu of %s gets %.5g, but finite differences give %.5g",
                at.element, trial_input_label(self->test, input).text, claimed, nearest);
    }
    return CGR_OK;
}
