/* Taking a job's steps. */
#ifndef TOOLS_LOOP_H
#define TOOLS_LOOP_H

#include "events.h"
#include "job.h"

typedef struct outcome {
    int64_t step_ns;  /* the median; 0 if there was no step */
    bool interrupted; /* by SIGINT or SIGTERM */
} outcome;

/* Builds each task's step for its next batch, so that mistakes show before any training, and the
 * first checkpoint holds the parameters of all tasks. */
cgr_status loop_prepare(job *self, cgr_error *error);

/* Trains to the end or to a signal, and saves. */
cgr_status loop_run(job *self, event_file *events, outcome *result, cgr_error *error);

#endif
