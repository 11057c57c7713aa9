/* A graph of an ONNX file, linked, pruned and put in order. Methods only read it. */
#ifndef ONNX_GRAPH_H
#define ONNX_GRAPH_H

#include "node.h"

typedef struct graph {
    onnx_file *file;
    const Onnx__Graph *message;
    cgr_map *wires;
    size_t needed_count;
    wire **needed;
    node *first, *last; /* the needed nodes, each after its sources */
} graph;

/* Defines the wires of one of the file's graphs. Nothing is needed yet. */
cgr_status graph_read(const cgr_load *load, onnx_file *file, const Onnx__Graph *message,
                      graph *self);

/* Adds this wire to what the graph computes, with all that it depends on. */
const wire *graph_need(cgr_load *load, graph *self, const char *name);

/* Checks and loads the needed nodes, and reads the needed initializers. */
cgr_status graph_finish(cgr_load *load, const graph *self);

#endif
