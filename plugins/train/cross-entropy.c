/* cross-entropy: logits against integer classes. */
#include "loss.h"
#include "train.h"

static const cgr_nest *apply(cgr_call *call)
{
    const cgr_tensor *log_probabilities = cgr_unary(call, "log_softmax", call->arguments[0]);
    return mean_of_all(call, surprisal(call, log_probabilities, call->arguments[1], 0));
}

static const cgr_nest *metrics(cgr_call *call)
{
    if (!apply(call)) /* for its checks; nothing reads its steps, so they are dropped */
        return NULL;
    const cgr_tensor *guesses = cgr_unary(call, "argmax", call->arguments[0]);
    const cgr_tensor *classes = cgr_cast(call, call->arguments[1], CGR_INT64);
    if (!guesses)
        return NULL;
    const cgr_tensor *hits = cgr_emit(
        call, "equal", CGR_INPUTS(guesses, cgr_reshape(call, classes, cgr_tensor_shape(guesses))),
        CGR_NO_ATTRIBUTES);
    const cgr_tensor *accuracy = mean_of_all(call, cgr_cast(call, hits, CGR_FLOAT32));
    return cgr_dict_new(call->arena, 1, CGR_NAMES("accuracy"), &accuracy, call->error);
}

const cgr_type cross_entropy_type = CGR_TYPE(
    "cross-entropy",
    .help = "Loss: the mean of -log softmax(result)[class], for logits and integer classes.",
    .methods =
        CGR_METHODS(CGR_METHOD("apply", .call = apply, .parameters = LOSS_PARAMETERS,
                               .returns = CGR_RETURNS_TENSOR),
                    CGR_METHOD("metrics", .call = metrics, .parameters = LOSS_PARAMETERS,
                               .help = "The share of rows whose largest logit is right.",
                               .returns = CGR_RETURNS_DICT, .results = CGR_NAMES("accuracy"))));
