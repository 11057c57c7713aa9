/* The inside of a trainer. A training step is one program: the model, the loss, their gradients,
 * a review that may still call it all off, and the optimizer once for each parameter. */
#ifndef CORE_TRAIN_TRAIN_H
#define CORE_TRAIN_TRAIN_H

#include "run/session.h"

#include <cgraph/trainer.h>

struct cgr_trainer {
    cgr_arena *arena;
    cgr_model *model;
    const cgr_model *optimizer;
    cgr_training training;
    size_t task_count;
    bool started; /* a program has been built */

    cgri_annex annex; /* the optimizer's state, the counts of updates, the losses' parameters */
    cgr_map *finite;  /* paths of the trained parameters that began finite, as a mask may not */
    uint64_t steps;
    float *progress;
};

/* A parameter that a step changes. */
typedef struct cgri_update {
    cgri_value *weights, *gradient;
    int64_t *count;     /* of its updates */
    cgri_state *states; /* the optimizer's */
} cgri_update;

typedef struct cgri_updates {
    cgri_update *items;
    size_t count;
} cgri_updates;

/* How the leaves of a batch reach a session. */
typedef struct cgri_batch {
    const cgr_nest *given;  /* {inputs, targets}, as shapes alone */
    const cgr_nest *leaves; /* a tuple of the values that they become */
    size_t all_rows, first_row, rows;
    float share; /* of the loss; 0 for a process that only repeats another's row */
} cgri_batch;

/* A vector that every processor has. */
typedef float cgri_floats __attribute__((vector_size(16), may_alias));
enum {
    CGRI_FLOATS = sizeof(cgri_floats) / sizeof(float)
};

/* trainer.c: a loss or an optimizer, which the trainer holds. */
const cgr_model *cgri_trainer_part(cgr_trainer *trainer, const cgr_nest *spec, const char *scope,
                                   cgr_error *error);

/* batch.c: makes one process's share of the batch the program's input, {inputs, targets}. */
const cgr_nest *cgri_batch_trace(cgri_builder *builder, cgri_batch *batch, const cgr_nest *inputs,
                                 const cgr_nest *targets, size_t rank, size_t ranks);

/* Neither allocates. Only a batch that fits may be fed. */
bool cgri_batch_fits(const cgri_batch *batch, const cgr_nest *inputs, const cgr_nest *targets);
cgr_status cgri_batch_feed(const cgri_batch *batch, const cgr_session *session,
                           const cgr_nest *inputs, const cgr_nest *targets, cgr_error *error);

/* targets.c: the targets, with the result's outer axes where they start with its two sizes. */
const cgr_nest *cgri_align_targets(cgr_call *call, const cgr_nest *result, const cgr_nest *targets);

/* gradient.c: appends the steps that find the loss's gradients, and lists the parameters that have
 * one. `frame` is the loss's. The passes run here, around the gradient: what is appended later
 * writes parameters, so its order must stay. */
cgr_status cgri_append_gradients(cgri_frame *frame, const cgr_tensor *loss, cgri_updates *updates);

/* review.c: appends the step that sums the loss and the gradients over all processes, fails unless
 * they are finite, and then counts the updates. Returns the loss. */
const cgr_tensor *cgri_append_review(cgri_frame *frame, const cgr_training *training, float share,
                                     const cgr_tensor *loss, const cgri_updates *updates);

/* `values` are aligned as any tensor's. */
bool cgri_all_finite(const float *values, size_t count);

/* update.c: appends the optimizer's steps, which write the parameters and its own state. */
cgr_status cgri_append_updates(cgri_builder *builder, const cgr_trainer *trainer,
                               const cgri_updates *updates);

/* Once the program is built: notes which of these parameters begin finite. */
cgr_status cgri_watch_updates(const cgr_trainer *trainer, const cgri_updates *updates,
                              cgr_error *error);

#endif
