/* The passes over a traced graph: the core's own, which know no op, and those of plugins. */
#ifndef CORE_PASSES_PASSES_H
#define CORE_PASSES_PASSES_H

#include "trace/trace.h"

/* Runs the early passes, or the late ones, unless they have run or passes are off. All that is read
 * after the run must be marked as kept by then. */
cgr_status cgri_run_passes(cgri_builder *builder, bool late);

/* merge.c: has one node serve for all that compute the same, and shortens chains of reshapes. Its
 * data is a new cgri_twins. */
typedef struct cgri_twins cgri_twins;
cgri_twins *cgri_twins_new(const cgri_graph *graph);
const cgr_nest *cgri_merge(cgr_call *call, const cgr_node *node);

#endif
