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
    cgr_map *functions;  /* the model's own */
    size_t inlined;      /* the weight of all copies of them */
} onnx_file;

/* Reads the component's file, which has a graph. */
cgr_status file_read(cgr_load *load, onnx_file *self);

bool is_standard_domain(const char *domain);

/* The version of the standard operators among these imports. It stays if they name none. */
cgr_status opset_read(const cgr_load *load, size_t count, Onnx__Opset *const *imports,
                      int64_t *opset);

/* The supported dtypes, by ONNX's numbers. */
typedef enum onnx_dtype {
    ONNX_UNKNOWN,
    ONNX_FLOAT32,
    ONNX_UINT8,
    ONNX_INT8,
    ONNX_INT16 = 5,
    ONNX_INT32,
    ONNX_INT64,
    ONNX_BOOL = 9,
    ONNX_FLOAT16,
    ONNX_FLOAT64,
    ONNX_BFLOAT16 = 16
} onnx_dtype;

/* ONNX_UNKNOWN for one that is not supported. */
onnx_dtype dtype_known(int64_t code);
const char *dtype_name(onnx_dtype dtype);

/* The dtype of the tensors that carry it, and the one that those carry as it is. */
cgr_dtype dtype_carrier(onnx_dtype dtype);
onnx_dtype dtype_plain(cgr_dtype carrier);

/* The carrier, from ONNX's number for a dtype. One that is not supported is refused by name. */
cgr_status dtype_read(int64_t code, cgr_dtype *dtype, cgr_error *error);

/* A tensor in the model's arena, whose data is inline or in a file beside the model's. Large data
 * is used where it lies, at any address; the rest is aligned. Of float16, bfloat16 and int8 it has
 * the bits, for dtype_widen. */
const cgr_tensor *tensor_read(cgr_load *load, onnx_file *file, const Onnx__Tensor *message);

#endif
