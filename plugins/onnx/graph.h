/* A graph of an ONNX file, linked, pruned and put in order. Methods only read it. */
#ifndef ONNX_GRAPH_H
#define ONNX_GRAPH_H

#include "node.h"

struct graph {
    onnx_file *file;
    const Onnx__Graph *message;
    int64_t opset;

    /* Of a body, which is a subgraph or one call of a function. */
    graph *parent;
    bool closed;        /* it cannot read its parent's wires */
    const node *caller; /* the call of the function that it is, or is part of; or NULL */
    size_t depth;
    size_t weight; /* what one copy counts toward most_unrolled */

    cgr_map *wires;
    size_t needed_count;
    wire **needed;
    node *first, *last; /* the needed nodes, each after its sources */
};

/* Defines the wires of a graph that comes with the fields up to `weight`. Nothing is needed yet. */
cgr_status graph_read(const cgr_load *load, graph *self);

/* Adds this wire to what the graph computes, with all that it depends on. */
const wire *graph_need(cgr_load *load, graph *self, const char *name);

/* Checks and loads the needed nodes, and reads the needed initializers; in bodies too. */
cgr_status graph_finish(cgr_load *load, const graph *self);

#endif
