/* The step between the gradients and the updates, which is the last that may fail. */
#include "train/train.h"

#include <math.h>
#include <string.h>

/* The step's inputs are the loss, then the gradient of each update. */
typedef struct review {
    cgr_op op;
    const cgr_training *training;
    float share;
    cgri_updates updates;
} review;

static size_t count_of(const cgr_node *node, size_t input)
{
    return cgr_shape_count(node->inputs[input]);
}

/* Zero times anything finite is zero, and NaN spreads through a sum. */
bool cgri_all_finite(const float *values, size_t count)
{
    cgri_floats zeros[4] = {0}; /* several, so that no addition waits for the one before */
    size_t i = 0;
    for (; i + 4 * CGRI_FLOATS <= count; i += 4 * CGRI_FLOATS) {
        const cgri_floats *next = (const cgri_floats *)(values + i);
        zeros[0] += next[0] * 0.0F;
        zeros[1] += next[1] * 0.0F;
        zeros[2] += next[2] * 0.0F;
        zeros[3] += next[3] * 0.0F;
    }
    cgri_floats lanes = zeros[0] + zeros[1] + zeros[2] + zeros[3];
    float zero = lanes[0] + lanes[1] + lanes[2] + lanes[3];
    for (; i < count; i++)
        zero += values[i] * 0.0F;
    return !isnan(zero);
}

/* The inputs are results that only the optimizer reads after this, so they may be written. */
static cgr_status sum_over_ranks(const review *self, const cgr_step *step)
{
    float *values = step->scratch;
    size_t total = 0;
    for (size_t k = 0; k < step->node->input_count; k++) {
        const float *input = step->inputs[k];
        for (size_t i = 0, count = count_of(step->node, k); i < count; i++)
            values[total++] = input[i] * self->share;
    }
    cgr_status status = self->training->sum(self->training->user, values, total, step->error);
    for (size_t k = 0; !status && k < step->node->input_count; k++) {
        memcpy((void *)(uintptr_t)step->inputs[k], // NOLINT(performance-no-int-to-ptr)
               values, count_of(step->node, k) * sizeof *values);
        values += count_of(step->node, k);
    }
    return status;
}

static cgr_status approve(const cgr_step *step)
{
    const review *self = step->node->data;
    for (size_t i = 0; i < self->updates.count; i++)
        *self->updates.items[i].count += *self->updates.items[i].count < INT64_MAX;
    memcpy(step->outputs[0], step->inputs[0], sizeof(float));
    return CGR_OK;
}

static cgr_status run(const cgr_step *step)
{
    const review *self = step->node->data;
    cgr_status status = self->training->ranks > 1 ? sum_over_ranks(self, step) : CGR_OK;
    if (status)
        return status;
    float loss = *(const float *)step->inputs[0];
    if (!isfinite(loss))
        return CGR_FAIL(step->error, CGR_ERROR_RUN, "the loss is not finite, but %s",
                        isnan(loss) ? "NaN" : "infinite");
    for (size_t i = 0; i < self->updates.count; i++) {
        cgr_range own = cgr_step_share(step, count_of(step->node, 1 + i), CGRI_FLOATS);
        if (!cgri_all_finite((const float *)step->inputs[1 + i] + own.first, own.end - own.first))
            return CGR_FAIL(step->error, CGR_ERROR_RUN, "the gradient of %.200s is not finite",
                            self->updates.items[i].weights->parameter->path);
    }
    return step->parts > 1 ? CGR_OK : approve(step);
}

static cgr_status infer(const cgr_node *node, cgr_error *error)
{
    (void)error;
    node->outputs[0] = (cgr_shape){0};
    return CGR_OK;
}

static cgr_status prepare(cgr_setup *setup)
{
    const review *self = setup->node->data;
    size_t bytes = 0;
    for (size_t k = 0; k < setup->node->input_count; k++)
        bytes += cgr_shape_bytes(setup->node->inputs[k]);
    setup->join = approve;
    if (self->training->ranks > 1)
        setup->scratch_size = bytes;
    else
        cgr_setup_divide(setup, bytes, 2 * (double)bytes);
    return CGR_OK;
}

const cgr_tensor *cgri_append_review(cgri_frame *frame, const cgr_training *training, float share,
                                     const cgr_tensor *loss, const cgri_updates *updates)
{
    cgri_builder *builder = frame->builder;
    review *self = cgr_alloc(builder->arena, 1, sizeof *self, builder->error);
    const cgr_tensor **inputs =
        cgr_alloc(builder->arena, 1 + updates->count, sizeof *inputs, builder->error);
    const cgri_value *kept =
        self && inputs ? cgri_keep(builder->graph, cgri_value_of(builder->graph, loss)) : NULL;
    if (!kept)
        return NULL;
    *self = (review){CGR_OP("review", .outputs = 1, .data = self, .infer = infer,
                            .prepare = prepare, .run = run),
                     training, share, *updates};
    inputs[0] = kept->shown.tensor;
    for (size_t i = 0; i < updates->count; i++)
        inputs[1 + i] = updates->items[i].gradient->shown.tensor;
    return cgri_emit(frame, &self->op, (cgr_inputs){1 + updates->count, inputs}, CGR_NO_ATTRIBUTES);
}
