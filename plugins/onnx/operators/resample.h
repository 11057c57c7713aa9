/* Giving one axis of a tensor another length, by picking or mixing its elements. */
#ifndef ONNX_OPERATORS_RESAMPLE_H
#define ONNX_OPERATORS_RESAMPLE_H

#include "../translator.h"

/* ONNX's coordinate_transformation_mode. */
typedef enum alignment {
    HALF_PIXEL,
    HALF_PIXEL_SYMMETRIC,
    PYTORCH_HALF_PIXEL,
    ALIGN_CORNERS,
    ASYMMETRIC,
    TF_HALF_PIXEL_FOR_NN,
    TF_CROP_AND_RESIZE
} alignment;

/* ONNX's nearest_mode, and then the rule from before opset 11. */
typedef enum nearest_rule {
    ROUND_PREFER_FLOOR,
    ROUND_PREFER_CEIL,
    FLOOR,
    CEIL,
    FLOOR_UNLESS_SHRINKING
} nearest_rule;

/* What the axes share. */
typedef struct sampling {
    alignment alignment;
    nearest_rule nearest;
    bool linear, antialias, exclude_outside;
} sampling;

/* In float32, where ONNX Runtime decides which element is the nearest. */
typedef struct stretch {
    size_t axis, from, to;
    float scale;
    float length;     /* of the result, before it was made whole */
    float start, end; /* of the region, from 0 to 1 */
} stretch;

/* Linear sampling needs float32. */
const cgr_tensor *resample(const translation *self, const cgr_tensor *x, const sampling *how,
                           const stretch *along);

/* Of the result: `fill` where the region lies outside the input. */
const cgr_tensor *extrapolate(cgr_call *call, const cgr_tensor *y, const cgr_tensor *fill,
                              const stretch *along);

#endif
