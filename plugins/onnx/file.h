/* An ONNX file as messages, and the tensors in it. */
#ifndef ONNX_FILE_H
#define ONNX_FILE_H

#include "onnx.pb-c.h"

#include <cgraph/plugin.h>

#define DAMAGED(error, ...) CGR_FAIL(error, CGR_ERROR_FORMAT, __VA_ARGS__)
#define UNSUPPORTED(error, ...) CGR_FAIL(error, CGR_ERROR_BUILD, __VA_ARGS__)

typedef struct onnx_file {
    cgr_string content;
    const Onnx__Model *model;
    int64_t opset;       /* the version of the standard operators */
    size_t tensor_bytes; /* of all that tensor_read has given */
} onnx_file;

/* Reads the component's file, which has a graph. */
cgr_status file_read(cgr_load *load, onnx_file *self);

bool is_standard_domain(const char *domain);

/* From ONNX's number for a dtype. One that is not supported is refused by name. */
cgr_status dtype_read(int64_t code, cgr_dtype *dtype, cgr_error *error);

/* A tensor in the model's arena, whose data is inline or in a file beside the model's. Large data
 * is used where it lies, at any address; the rest is aligned. */
const cgr_tensor *tensor_read(cgr_load *load, onnx_file *file, const Onnx__Tensor *message);

#endif
