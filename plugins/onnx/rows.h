/* Which axis of a state holds the rows of the batch, as the graph's operators show it. */
#ifndef ONNX_ROWS_H
#define ONNX_ROWS_H

#include "ports.h"
#include "trace.h"

/* Beside an axis, and CGR_NO_AXIS for a state that is one row. */
#define UNCLEAR_AXIS (CGR_NO_AXIS - 1)

typedef struct axis_links axis_links;

/* Follows every axis through the frames of a graph that has been traced. */
axis_links *rows_follow(cgr_call *call, const frame *main, const ports *ends);

/* `dynamic` is the axis that the state's declared shape suggests, or CGR_NO_AXIS. */
size_t rows_axis(axis_links *self, const port *pair, size_t dynamic);

#endif
