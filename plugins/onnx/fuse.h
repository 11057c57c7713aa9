/* Several nodes as one step. A node that can join the step before it emits that step again with
 * its own work added, and the program drops the earlier one, which nothing reads any more. */
#ifndef ONNX_FUSE_H
#define ONNX_FUSE_H

#include "translator.h"

/* A step of dense, conv or layer_norm: each has weights and a bias for its innermost axis. */
typedef struct open_step {
    const char *op;
    const cgr_tensor *x, *weights, *bias; /* none for an absent one */
    bool activates;                       /* its first attributes are an activation's */
    bool flipped;                         /* its weights are a matrix with a row for each channel */
    size_t attribute_count;
    double attributes[11];
} open_step;

/* Emits the step, whose result has ONNX's axes in this order. */
const value *fuse_begin(cgr_call *call, const open_step *step, order axes);

/* x over its last axis, to a mean of 0 and a variance of 1. */
const value *fuse_layer_norm(cgr_call *call, const value *x, double epsilon);

/* Each joins the step that gave an operand if it can, and is a step of its own if not. `readers` is
 * how many of the readers of x the activation stands for. */
const value *fuse_activation(cgr_call *call, const value *x, cgr_activation kind, double alpha,
                             size_t readers);
const value *fuse_add(cgr_call *call, const value *a, const value *b);
const value *fuse_multiply(cgr_call *call, const value *a, const value *b);

/* x·scale + offset, where it can by changing the constant weights that gave x. */
const value *fuse_rescale(cgr_call *call, const value *x, const value *scale, const value *offset);

/* If the node ends a function that exporters spell out, such as swish, sets the result. */
bool translate_idiom(const translation *self, const value **result);

#endif
