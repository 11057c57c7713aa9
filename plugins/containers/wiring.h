/* The steps and wires of a graph, checked and put in an order in which they can run. */
#ifndef CONTAINERS_WIRING_H
#define CONTAINERS_WIRING_H

#include "route.h"

typedef struct wire {
    const char *name;
    size_t index;                         /* the wire "input" has 0 */
    struct graph_step *source;            /* NULL for that one */
    const struct graph_step *last_reader; /* while loading */
} wire;

typedef struct graph_step {
    route route; /* it selects from a dict of the wires in `reads` */
    const wire **reads;
    size_t read_count;
    const wire **writes; /* NULL where a result is discarded */
    size_t write_count;
    const cgr_nest *outline; /* of a result whose items are named; NULL if it is named whole */

    /* The search for an order keeps its stack here. */
    enum {
        STEP_WAITING,
        STEP_OPEN,
        STEP_PLACED
    } progress;
    size_t reads_followed;
    struct graph_step *needed_by;
} graph_step;

typedef struct wiring {
    const graph_step **steps; /* each after those that it reads from */
    size_t step_count, wire_count;
    graph_step result; /* has no layer, and writes nothing */
} wiring;

/* From the options "steps" and "outputs". */
const wiring *wiring_load(cgr_load *load);

#endif
