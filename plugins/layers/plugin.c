/* The "layers" plugin: components that emit the steps of the "ops" plugin. */
#include "layers.h"

CGR_PLUGIN(layers, .help = "Network layers and preprocessing.",
           .types = CGR_TYPES(&dense_type, &nn_layer_type, &identity_type, &negate_type, &abs_type,
                              &multiply_type, &divide_type, &clip_type, &convert_type_type,
                              &add_type, &subtract_type, &product_type, &concat_type, &argmax_type,
                              &softmax_type));
