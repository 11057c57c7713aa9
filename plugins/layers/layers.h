/* The types of the "layers" plugin, and what their methods share. */
#ifndef LAYERS_LAYERS_H
#define LAYERS_LAYERS_H

#include <cgraph/plugin.h>

extern const cgr_type dense_type, nn_layer_type;
extern const cgr_type identity_type, negate_type, abs_type, multiply_type, divide_type, clip_type,
    convert_type_type;
extern const cgr_type add_type, subtract_type, product_type, concat_type;
extern const cgr_type argmax_type, softmax_type;

/* The methods of a layer that treats every tensor of a nest alike. */
#define EACH_LEAF(function) CGR_METHODS(CGR_METHOD("apply", .each = (function)))

/* Passes on a tensor that has an axis beyond batch and time, and refuses any other. */
static inline const cgr_tensor *with_features(cgr_call *call, const cgr_tensor *tensor)
{
    const cgr_shape *shape = cgr_tensor_shape(tensor);
    if (shape && shape->rank == shape->outer)
        return CGR_REFUSE(call, "needs an axis beyond batch and time to work on, but got %s",
                          cgr_shape_label(shape).text);
    return tensor;
}

#endif
