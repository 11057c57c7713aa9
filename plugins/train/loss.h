/* What the losses share. Each function takes a NULL tensor as an earlier failure. */
#ifndef TRAIN_LOSS_H
#define TRAIN_LOSS_H

#include <cgraph/plugin.h>

#define LOSS_PARAMETERS CGR_NAMES("result", "targets")

/* The mean of all elements, of rank 0. */
const cgr_tensor *mean_of_all(cgr_call *call, const cgr_tensor *x);

/* -log p of each row's class, from log-probabilities on the last axis. Classes are integers that
 * count from `first`; the result has their shape. */
const cgr_tensor *surprisal(cgr_call *call, const cgr_tensor *log_probabilities,
                            const cgr_tensor *classes, int64_t first);

#endif
