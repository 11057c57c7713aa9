/* Judging the model on the tasks' validation data. */
#ifndef TOOLS_VALIDATION_H
#define TOOLS_VALIDATION_H

#include "job.h"

/* A dict of the loss and the metrics, or none if no task has such data. Each is the mean over all
 * the rows, of any task, that give it. */
const cgr_nest *validate(const job *self, cgr_error *error);

#endif
