/* A stand-in for the op under test, which runs it on buffers that lie between guard bytes. */
#ifndef TOOLS_VERIFY_SPY_H
#define TOOLS_VERIFY_SPY_H

#include "trial.h"

typedef struct spy spy;

/* Prepares the op as the trace asks. The spy lives in the trial's arena. */
spy *spy_new(trial *test, const cgr_trace *trace);

/* Runs the op once, with every byte that it was not given set to `fill`; if `in_place`, with the
 * buffers shared that its flags allow. Fails if it allocates, changes an input or writes outside
 * its buffers. Returns a tuple with a copy of each output. */
const cgr_nest *spy_run(spy *self, unsigned char fill, bool in_place);

#endif
