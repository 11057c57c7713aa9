/* Finite differences of the loss that backward.h describes. */
#ifndef TOOLS_VERIFY_SLOPE_H
#define TOOLS_VERIFY_SLOPE_H

#include "trial.h"

typedef struct slope_meter {
    trial *test;
    cgr_session *session; /* of the op alone, on its reference code */
    const cgr_nest *base; /* a tuple: its outputs on the inputs as they are */
} slope_meter;

/* Runs the op for `base`. Call it again after changing the inputs. */
cgr_status slope_meter_start(slope_meter *self);

/* Compares the gradient of the used outputs for one input, and counts the elements compared. */
cgr_status slope_check(const slope_meter *self, const bool *used, size_t input,
                       const cgr_tensor *gradient, size_t *compared);

#endif
