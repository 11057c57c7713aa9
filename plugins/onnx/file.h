/* An ONNX file as messages, and the tensors in it. */
#ifndef ONNX_FILE_H
#define ONNX_FILE_H

#include "onnx.pb-c.h"

#include <cgraph/plugin.h>

#define DAMAGED(error, ...) CGR_FAIL(error, CGR_ERROR_FORMAT, __VA_ARGS__)
#define UNSUPPORTED(error, ...) CGR_FAIL(error, CGR_ERROR_BUILD, __VA_ARGS__)

/* The graph in the component's file, and the version of the standard operators that it uses. */
const Onnx__Graph *file_read(cgr_load *load, int64_t *opset);

bool is_standard_domain(const char *domain);

/* From ONNX's number for a dtype. One that is not supported is refused by name. */
cgr_status dtype_read(int64_t code, cgr_dtype *dtype, cgr_error *error);

/* A constant in the model's arena, whose data is inline or in a file beside the model's. Its
 * bytes are added to `total`, which must stay within the memory limit. */
const cgr_tensor *tensor_read(cgr_load *load, const Onnx__Tensor *message, size_t *total);

#endif
