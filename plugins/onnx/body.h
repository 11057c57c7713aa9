/* The graphs that nodes hold: subgraphs in attributes, and the model's own functions. */
#ifndef ONNX_BODY_H
#define ONNX_BODY_H

#include "graph.h"

/* Of the weights of all copies of bodies. A node takes a few steps, or as much memory if it folds
 * to a constant. */
static inline size_t most_unrolled(const cgr_arena *arena)
{
    return cgr_arena_config(arena)->max_steps / 4;
}

/* Adds `weight` to `spent`, or fails if that is past the limit. */
cgr_status body_spend(const cgr_arena *arena, size_t *spent, size_t weight, cgr_error *error);

/* Reads a body into `holder->bodies[index]`. `body` comes with its message, opset and caller. */
graph *body_read(cgr_load *load, graph *parent, node *holder, size_t index, graph body);

/* Links the node's subgraphs, and lists what they read from outside as its `captures`. */
cgr_status body_link_subgraphs(cgr_load *load, graph *parent, node *holder);

/* Fills the file's `functions`. */
cgr_status function_list(const cgr_load *load, onnx_file *file);

/* Gives a node that calls a function its `function` and translator, and leaves any other alone. */
cgr_status function_find(const cgr_load *load, const onnx_file *file, node *self);

/* The node with the caller's attributes in place of references to them. */
const Onnx__Node *function_resolve(const cgr_load *load, const node *caller,
                                   const Onnx__Node *message);

/* Links a copy of each function that the graph calls, at any depth. It comes after the last
 * graph_need, so that a function is pruned to the outputs that are read. */
cgr_status function_link_all(cgr_load *load, graph *self);

#endif
