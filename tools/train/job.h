/* A JOB, checked and opened. All of it lives until the command ends. */
#ifndef TOOLS_JOB_H
#define TOOLS_JOB_H

#include "feed.h"
#include "team.h"

typedef struct train_settings {
    const char *save, *weights, *resume, *tensorboard;
    uint64_t steps;
    size_t threads;
    team *team;
} train_settings;

typedef struct task {
    const cgr_nest *json;
    const char *name; /* for its curves */
    cgr_task *handle;
    feed *data, *validation; /* the second may be NULL */
    position used;           /* by steps; `data` may have read one batch more */
    bool ahead;              /* it has */
} task;

typedef struct job {
    const command_context *context;
    const train_settings *settings;
    cgr_model *model;
    cgr_trainer *trainer;
    size_t task_count;
    task *tasks;
    uint64_t length;           /* in steps */
    uint64_t checkpoint_every; /* 0 for never */
    float loss;                /* of the latest step; NaN before the first */
} job;

cgr_status job_open(job *self, const command_context *context, const train_settings *settings);

/* Whether this process writes the file of --save. If so, the second finds out whether it can. */
bool job_saves(const job *self);
cgr_status job_check_save(const job *self);

/* Names the task in a message that has no place yet, and returns the status. */
cgr_status task_blame(const task *self, cgr_error *error);

#endif
