/* The file of --save and --resume: the trainer's checkpoint, and where each task's data stands. */
#ifndef TOOLS_CHECKPOINT_H
#define TOOLS_CHECKPOINT_H

#include "job.h"

/* Each does nothing without its option. Rank 0 alone writes. */
cgr_status checkpoint_resume(job *self, cgr_error *error);
cgr_status checkpoint_save(const job *self, cgr_error *error);

#endif
