/* What branches and loops share. */
#ifndef ONNX_CONTROL_H
#define ONNX_CONTROL_H

#include "../compute.h"
#include "../trace.h"

#define CONSTANTS_ADVICE "If an input that never changes decides it, give that in \"constants\""

/* The subgraph in this attribute, which the node must have. */
const graph *control_body(const node *self, const char *name);

/* One bool, in rank 0, and with its data if it is known while building. */
const cgr_tensor *control_condition(cgr_call *call, const cgr_tensor *given);

/* The node's output of this index: `a` in a run where the condition holds, and else `b`. */
const cgr_tensor *control_choose(const translation *self, size_t output,
                                 const cgr_tensor *condition, const cgr_tensor *a,
                                 const cgr_tensor *b);

/* What a translator returns once it has filled the outputs that are wanted. */
static inline const cgr_tensor *control_done(const translation *self)
{
    return self->outputs[0] ? self->outputs[0] : cgr_none();
}

#endif
