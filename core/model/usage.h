/* Which of the tensors that a host gives will ever be used. The caller holds the model's lock. */
#ifndef CORE_MODEL_USAGE_H
#define CORE_MODEL_USAGE_H

#include "model/model.h"

typedef struct cgri_usage {
    size_t count;
    const char *const *paths; /* those that start with "$" are passed over */

    /* The survey's results. The caller releases the arena, also after a failure. */
    cgr_arena *scratch;
    bool *idle; /* for each path: no program uses it, and none will */
    size_t idle_count, useful_count;
    const char *first_idle;
} cgri_usage;

/* `asked` is NULL, or has as its keys the paths that a build under way has asked for. */
cgr_status cgri_usage_survey(cgri_usage *usage, const cgr_model *model, const cgr_map *asked,
                             cgr_error *error);

/* The first fails if no path is useful, unless there are none and the model has no parameters
 * either. The second fails if an idle one would be new to the model. */
cgr_status cgri_usage_require_some(const cgri_usage *usage, const cgr_model *model,
                                   cgr_error *error);
cgr_status cgri_usage_require_all(const cgri_usage *usage, const cgr_model *model,
                                  cgr_error *error);

/* Once the model has the tensors: leaves the doubtful ones to later builds, and warns of the idle
 * ones under the name `origin`, unless that is NULL. */
void cgri_usage_settle(const cgri_usage *usage, const cgr_model *model, const char *origin);

#endif
