/* ONNX's dtypes. Float16 and bfloat16 travel in float32 tensors and int8 in int16 ones, so only a
 * wire can tell them apart. Most translators need not: they are given the tensors alone. */
#ifndef ONNX_DTYPES_H
#define ONNX_DTYPES_H

#include "translator.h"

/* Marks the outputs of a node, after those of its sources. */
void dtypes_infer(const node *self);

/* For a node with bodies: these mark a body's inputs before its nodes, and the node's outputs after
 * them. */
void dtypes_enter(const node *self, const graph *body);
void dtypes_leave(const node *self, const graph *body);

/* Calls the node's translator, and sets all of its outputs. It refuses mixed dtypes, computes
 * float64 in float32 where that must be, and wraps int8. */
cgr_status dtypes_translate(const translation *self);

/* Of an input that is present. */
onnx_dtype input_dtype(const translation *self, size_t input);

/* From the bits that tensor_read gives for this dtype to the tensor in which it travels, and back.
 * Narrowing rounds a float, and fails the run for an integer out of range. */
const cgr_tensor *dtype_widen(cgr_call *call, const cgr_tensor *bits, onnx_dtype dtype);
const cgr_tensor *dtype_narrow(cgr_call *call, const cgr_tensor *x, onnx_dtype dtype);

/* ONNX's Cast. */
const cgr_tensor *dtype_cast(cgr_call *call, const cgr_tensor *x, onnx_dtype to);

#endif
