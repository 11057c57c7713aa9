/* The graph of an ONNX file, linked, pruned and put in order. Methods only read it. */
#ifndef ONNX_GRAPH_H
#define ONNX_GRAPH_H

#include "file.h"

typedef struct node node;

/* A named tensor: an input of the graph, an initializer or the output of a node. */
typedef struct wire {
    const char *name;
    node *source;
    const Onnx__Tensor *initializer;
    const cgr_tensor *constant; /* the initializer, once it is needed */
    bool needed;
    size_t index;   /* among the needed wires */
    size_t readers; /* of its elements, the graph's own outputs included */
} wire;

struct node {
    const Onnx__Node *message;
    const struct translator *translator; /* NULL for an operator that is not supported */
    const cgr_tensor *constant;          /* its attribute "value" */
    wire **inputs, **outputs;            /* NULL for an omitted one */
    node *next;                          /* in the order of running */

    /* While sorting: who waits for this node, and how many of its inputs have been seen to. */
    enum {
        UNSEEN,
        OPEN,
        SORTED
    } mark;
    node *waiting;
    size_t inputs_seen;
};

typedef struct graph {
    const Onnx__Graph *message;
    int64_t opset;
    cgr_map *wires;
    size_t needed_count;
    wire **needed;
    node *first, *last; /* the needed nodes, each after its sources */
} graph;

/* Reads the component's file. Nothing is needed yet. */
cgr_status graph_read(cgr_load *load, graph *self);

/* Adds a reader to this wire, and to the graph all that it depends on. */
const wire *graph_need(cgr_load *load, graph *self, const char *name);

/* Checks the needed nodes, and reads their constants. */
cgr_status graph_finish(cgr_load *load, const graph *self);

/* Puts "Gemm node \"fc1\": " before the message, and returns the status. */
cgr_status node_blame(const node *self, cgr_error *error);

#endif
