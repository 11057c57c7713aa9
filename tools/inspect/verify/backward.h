/* Running an op's gradient without a trainer. */
#ifndef TOOLS_VERIFY_BACKWARD_H
#define TOOLS_VERIFY_BACKWARD_H

#include "trial.h"

#define EVERY_INPUT SIZE_MAX

/* The loss is the sum of the used outputs, each element weighted by that of the output's feed. */
typedef struct backward_request {
    trial *test;
    const bool *used; /* by output */
    size_t wanted;    /* an input of floats, or EVERY_INPUT of floats */
    bool reference;
} backward_request;

/* A tuple with the loss's gradient for each wanted input, and none for the others. */
const cgr_nest *backward_run(const backward_request *request);

#endif
