/* sample: draws an action from a categorical or a normal distribution. */
#include "axes.h"
#include "layers.h"

static const cgr_tensor *categorical(cgr_call *call, const cgr_tensor *logits)
{
    logits = cgr_cast(call, with_features(call, logits), CGR_FLOAT32);
    return drop_last_axis(call,
                          cgr_emit(call, "categorical", CGR_INPUTS(logits), CGR_ATTRIBUTES(1)));
}

static const cgr_tensor *normal(cgr_call *call, const cgr_tensor *loc, const cgr_tensor *scale)
{
    cgr_shape shape;
    if (cgr_shape_broadcast(cgr_tensor_shape(loc), cgr_tensor_shape(scale), &shape, call->error) !=
        CGR_OK)
        return NULL;
    const cgr_tensor *noise = cgr_emit(call, "normal", CGR_NO_INPUTS, SIZES_OF(&shape));
    noise = cgr_binary(call, "multiply", cgr_reshape(call, noise, &shape), scale);
    return cgr_binary(call, "add", noise, loc);
}

static const cgr_nest *apply(cgr_call *call)
{
    const cgr_tensor *logits = call->arguments[0];
    const cgr_tensor *loc = call->arguments[1];
    const cgr_tensor *scale = call->arguments[2];
    if (is_given(logits) && !is_given(loc) && !is_given(scale))
        return categorical(call, logits);
    if (!is_given(logits) && is_given(loc) && is_given(scale))
        return normal(call, loc, scale);
    /* Two values by position can only be loc and scale. */
    if (cgr_nest_kind(call->value) == CGR_KIND_TUPLE && is_given(logits) && is_given(loc) &&
        !is_given(scale))
        return normal(call, call->arguments[0], call->arguments[1]);
    return CGR_REFUSE(call, "needs either logits, or loc and scale, but got %s",
                      cgr_nest_label(call->value).text);
}

const cgr_type sample_type = CGR_TYPE(
    "sample", .help = "Draws from a distribution, as the session's seed decides.",
    .methods = CGR_METHODS(CGR_METHOD(
        "apply", .call = apply, .parameters = CGR_NAMES("logits", "loc", "scale"), .optional = 3,
        .returns = CGR_RETURNS_TENSOR,
        .help =
            "From logits, an int64 class of the last axis; from loc and scale, normal float32.")));
