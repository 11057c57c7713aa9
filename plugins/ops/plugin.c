/* The "ops" plugin: the primitive ops that <cgraph/ops.h> describes. */
#include "common.h"
#include "networks/networks.h"

#include <cgraph/descriptor.h>

CGR_PLUGIN(ops, .help = "The primitive ops that layers are made of",
           .ops = CGR_OPS(&cast_op, &negate_op, &abs_op, &affine_op, &clip_op, &activation_op,
                          &add_op, &subtract_op, &multiply_op, &divide_op, &concat_op, &softmax_op,
                          &argmax_op, NETWORK_OPS));
