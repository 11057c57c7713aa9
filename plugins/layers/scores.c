/* softmax and argmax: layers that read the last axis as the scores of classes. */
#include "layers.h"

static const cgr_nest *softmax(cgr_call *call)
{
    return cgr_unary(call, "softmax", with_features(call, call->arguments[0]));
}

const cgr_type softmax_type =
    CGR_TYPE("softmax", .help = "Turns scores into probabilities that sum to 1 over the last axis.",
             .methods = CGR_LAYER(softmax));

static const cgr_nest *argmax(cgr_call *call)
{
    return cgr_emit(call, "argmax", CGR_INPUTS(with_features(call, call->arguments[0])),
                    CGR_NO_ATTRIBUTES);
}

const cgr_type argmax_type = CGR_TYPE(
    "argmax",
    .help = "The int64 index of the largest element on the last axis; the first of equals.",
    .methods = CGR_LAYER(argmax));
