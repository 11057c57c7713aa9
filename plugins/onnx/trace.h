/* Translating a graph, node by node. */
#ifndef ONNX_TRACE_H
#define ONNX_TRACE_H

#include "graph.h"
#include "translator.h"

/* One copy of a graph in the program. */
struct frame {
    const graph *graph;
    const cgr_tensor **wires; /* a place for each needed wire */

    /* A bool of rank 0 that is false in a run that discards the results; NULL if none does. */
    const cgr_tensor *active;

    struct tracing *tracing;
    frame *next; /* in the order of their making */
};

/* One call of the model. `main` comes with the inputs in its wires, and they have no outer axes. */
typedef struct tracing {
    frame main, *last;
    size_t spent; /* toward most_unrolled */
} tracing;

/* Fills the wires of `main`, and lists the frames of bodies after it. */
cgr_status trace_graph(cgr_call *call, tracing *self);

/* Adds a copy of one of the node's bodies. There is an argument for each of its first `count`
 * inputs, and a result for each output, which is NULL if a function was pruned of it. `taken` is a
 * bool of rank 0 that is false in a run that discards the results, or NULL. */
const cgr_tensor **trace_body(const translation *self, const graph *body, cgr_inputs arguments,
                              const cgr_tensor *taken);

/* Like dtypes_translate, but so that its steps cannot fail while its frame is not active. It may
 * change `inputs`, which are the translation's. */
cgr_status guard_translate(const translation *self, const cgr_tensor **inputs, size_t count);

/* Whether both are true, where NULL is true too. NULL for two of these, and after a failure. */
const cgr_tensor *guard_both(cgr_call *call, const cgr_tensor *a, const cgr_tensor *b);

#endif
