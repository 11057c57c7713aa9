/* Translating a graph, node by node. */
#ifndef ONNX_TRACE_H
#define ONNX_TRACE_H

#include "graph.h"

/* `wires` has a place for each needed wire. It comes with the graph's inputs, which have no outer
 * axes, and gets all the rest. */
cgr_status trace_graph(cgr_call *call, const graph *self, const cgr_tensor **wires);

#endif
