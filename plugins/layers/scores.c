/* softmax, log-softmax, argmax and mask: layers that read the last axis as the scores of classes.
 */
#include "axes.h"
#include "layers.h"

#include <math.h>

static const cgr_nest *softmax(cgr_call *call)
{
    return cgr_unary(call, "softmax", with_features(call, call->arguments[0]));
}

const cgr_type softmax_type =
    CGR_TYPE("softmax", .help = "Turns scores into probabilities that sum to 1 over the last axis.",
             .methods = LAYER(softmax, SAME_SHAPE_HELP));

static const cgr_nest *log_softmax(cgr_call *call)
{
    return cgr_unary(call, "log_softmax", with_features(call, call->arguments[0]));
}

const cgr_type log_softmax_type =
    CGR_TYPE("log-softmax", .help = "Turns scores into log-probabilities over the last axis.",
             .methods = LAYER(log_softmax, SAME_SHAPE_HELP));

static const cgr_nest *argmax(cgr_call *call)
{
    return cgr_emit(call, "argmax", CGR_INPUTS(with_features(call, call->arguments[0])),
                    CGR_NO_ATTRIBUTES);
}

const cgr_type argmax_type = CGR_TYPE(
    "argmax",
    .help = "The int64 index of the largest element on the last axis; the first of equals.",
    .methods = LAYER(argmax, "From [..., classes] to [...]."));

static const cgr_nest *mask(cgr_call *call)
{
    const cgr_tensor *logits = cgr_cast(call, call->arguments[0], CGR_FLOAT32);
    const cgr_tensor *allowed = cgr_cast(call, call->arguments[1], CGR_BOOL);
    return cgr_emit(call, "where", CGR_INPUTS(allowed, logits, cgr_scalar(call, -INFINITY)),
                    CGR_NO_ATTRIBUTES);
}

const cgr_type mask_type = CGR_TYPE(
    "mask", .help = "Rules out actions: a logit becomes -infinity where the mask is false or 0.",
    .methods = CGR_METHODS(
        CGR_METHOD("apply", .call = mask, .help = "Gives float32; the two arguments are broadcast.",
                   .parameters = CGR_NAMES("logits", "mask"), .returns = CGR_RETURNS_TENSOR)));
