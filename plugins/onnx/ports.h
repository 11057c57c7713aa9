/* The graph's inputs and outputs, as the options "outputs", "state" and "batch_axes" leave them. */
#ifndef ONNX_PORTS_H
#define ONNX_PORTS_H

#include "graph.h"

typedef struct port {
    const wire *wire;
    const Onnx__Shape *shape; /* as declared; NULL if it is not */
    cgr_dtype dtype;          /* of an input or state */
    const wire *next;         /* of state: the output that gives its next value */
    size_t batch_axis;        /* of state: as "batch_axes" gives it, or else CGR_NO_AXIS */
} port;

typedef struct port_list {
    size_t count;
    port *items;
} port_list;

typedef struct ports {
    port_list inputs, states, outputs;
    port_list unused; /* inputs that the chosen outputs do not need, and that may be left out */
} ports;

/* Also tells the graph what is needed. */
cgr_status ports_read(cgr_load *load, graph *network, ports *self);

/* The space of the inputs; NULL, with success, if one does not declare its rank. */
cgr_status ports_space(const cgr_load *load, const ports *self, const cgr_space **space);

/* The method: its arguments are the inputs, in order. */
const cgr_nest *ports_call(cgr_call *call, const graph *network, const ports *self);

static inline bool is_dynamic(const Onnx__Dimension *dimension)
{
    return dimension->size <= 0;
}

#endif
