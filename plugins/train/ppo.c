/* ppo-loss: the clipped objective of proximal policy optimisation, made of standard ops. */
#include "loss.h"
#include "range.h"
#include "train.h"

#include <cgraph/path.h>

/* For each element of the actions. */
typedef struct comparison {
    const cgr_tensor *log_ratio; /* log p(action), new minus old */
    const cgr_tensor *entropy;   /* of the new policy; for logits, in a term for each class */
} comparison;

static const cgr_tensor *affine(cgr_call *call, const cgr_tensor *x, double scale, double offset)
{
    return cgr_emit(call, "affine", CGR_INPUTS(x), CGR_ATTRIBUTES(scale, offset));
}

static const cgr_tensor *clip(cgr_call *call, const cgr_tensor *x, double low, double high)
{
    return cgr_emit(call, "clip", CGR_INPUTS(x), CGR_ATTRIBUTES(low, high));
}

static const cgr_tensor *tensor_at(cgr_call *call, size_t argument, const char *path)
{
    const char *name = argument ? "targets" : "result";
    const cgr_nest *found = cgr_nest_at(call->arguments[argument], path, call->error);
    if (!found) {
        call->error->status = CGR_ERROR_BUILD;
        cgr_error_prefix(call->error, "in the %s: ", name);
    } else if (!cgr_tensor_shape(found)) {
        return CGR_REFUSE(call, "in the %s, %s must be a tensor, not %s", name, path,
                          cgr_nest_label(found).text);
    }
    return found;
}

/* The tensor at a path, as floats of exactly the sizes of `like`. With `repeat`, as for a scale
 * that all actions share, it need only broadcast to them. */
static const cgr_tensor *shaped_at(cgr_call *call, size_t argument, const char *path,
                                   const cgr_tensor *like, bool repeat)
{
    const cgr_tensor *found =
        like ? cgr_cast(call, tensor_at(call, argument, path), CGR_FLOAT32) : NULL;
    if (!found)
        return NULL;
    const cgr_shape *shape = cgr_tensor_shape(found), *wanted = cgr_tensor_shape(like);
    if (cgr_shape_equal(shape, wanted))
        return cgr_reshape(call, found, wanted);
    cgr_shape joined;
    if (!repeat || cgr_shape_broadcast(shape, wanted, &joined, call->error) ||
        !cgr_shape_equal(&joined, wanted))
        return CGR_REFUSE(call, "%s is %s, but the policy gives %s", path,
                          cgr_shape_label(shape).text, cgr_shape_label(wanted).text);
    const cgr_tensor *zeros = cgr_tensor_new(call->arena, wanted, NULL, call->error);
    return cgr_binary(call, "add", zeros, found);
}

static comparison compare_categorical(cgr_call *call, const cgr_tensor *action)
{
    int64_t first = cgr_get_integer(call->options, "action_minimum");
    const cgr_tensor *now = cgr_unary(call, "log_softmax", call->arguments[0]);
    const cgr_tensor *before = cgr_unary(
        call, "log_softmax", shaped_at(call, 1, "policy_info/dist_params/logits", now, false));
    const cgr_tensor *old_surprisal = surprisal(call, before, action, first);
    if (!old_surprisal)
        return (comparison){0};
    const cgr_tensor *new_surprisal = surprisal(call, now, action, first);

    /* A masked action has p = 0 and log p = -infinity, and must add 0. No float32 p is smaller
     * than e^-104. */
    const cgr_tensor *information = affine(call, clip(call, now, -128, 1), -1, 0);
    const cgr_tensor *entropy =
        cgr_binary(call, "multiply", cgr_unary(call, "exp", now), information);
    return (comparison){cgr_binary(call, "subtract", old_surprisal, new_surprisal), entropy};
}

/* -log p(action) of a normal distribution, but for a constant. */
static const cgr_tensor *normal_surprisal(cgr_call *call, const cgr_tensor *action,
                                          const cgr_tensor *loc, const cgr_tensor *scale)
{
    const cgr_tensor *z =
        cgr_binary(call, "divide", cgr_binary(call, "subtract", action, loc), scale);
    const cgr_tensor *half_square = affine(call, cgr_binary(call, "multiply", z, z), 0.5, 0);
    return cgr_binary(call, "add", half_square, cgr_unary(call, "log", scale));
}

static comparison compare_normal(cgr_call *call)
{
    const double unit_entropy = 1.4189385332046727; /* log(2πe) / 2 */
    if (cgr_get_integer(call->options, "action_minimum") != 0)
        cgr_warn_at(call->arena, cgr_nest_get(call->options, "action_minimum"),
                    "action_minimum has no effect on a policy of loc and scale");
    const cgr_tensor *loc = cgr_cast(call, tensor_at(call, 0, "loc"), CGR_FLOAT32);
    const cgr_tensor *scale = shaped_at(call, 0, "scale", loc, true);
    const cgr_tensor *action = shaped_at(call, 1, "action", scale, false);
    const cgr_tensor *old_loc = shaped_at(call, 1, "policy_info/dist_params/loc", action, false);
    const cgr_tensor *old_scale =
        shaped_at(call, 1, "policy_info/dist_params/scale", old_loc, true);
    const cgr_tensor *old_surprisal = normal_surprisal(call, action, old_loc, old_scale);
    const cgr_tensor *new_surprisal = normal_surprisal(call, action, loc, scale);
    const cgr_tensor *entropy = affine(call, cgr_unary(call, "log", scale), 1, unit_entropy);
    return (comparison){cgr_binary(call, "subtract", old_surprisal, new_surprisal), entropy};
}

/* There is one advantage for each sample, so its axes lead the actions', and the rest are inner.
 * Trailing axes of size 1, as a table's column may have, do not count. */
static bool leads(const cgr_shape *advantage, const cgr_shape *actions)
{
    size_t rank = advantage->rank;
    while (rank > actions->outer && advantage->dims[rank - 1] == 1)
        rank--;
    for (size_t axis = 0; axis < rank; axis++)
        if (axis >= actions->rank || advantage->dims[axis] != actions->dims[axis])
            return false;
    return rank >= actions->outer;
}

/* [samples, 1], summed over the inner axes. */
static const cgr_tensor *per_sample(cgr_call *call, const cgr_tensor *x, size_t samples)
{
    if (!x)
        return NULL;
    size_t inner = samples ? cgr_shape_count(cgr_tensor_shape(x)) / samples : 1;
    const cgr_tensor *rows = cgr_reshape(call, x, &CGR_SHAPE(samples, inner));
    return inner == 1 ? rows
                      : cgr_emit(call, "reduce", CGR_INPUTS(rows), CGR_ATTRIBUTES(CGR_SUM, 1, 2));
}

static const cgr_tensor *standardize(cgr_call *call, const cgr_tensor *x)
{
    /* Equal advantages must give 0, but their mean is rounded, and the division would make 1 of
     * that. */
    x = cgr_binary(call, "subtract", x,
                   cgr_emit(call, "slice", CGR_INPUTS(x), CGR_ATTRIBUTES(0, 0, 1)));
    const cgr_tensor *centred = cgr_binary(call, "subtract", x, mean_of_all(call, x));
    const cgr_tensor *variance = mean_of_all(call, cgr_binary(call, "multiply", centred, centred));
    return cgr_binary(call, "divide", centred,
                      affine(call, cgr_unary(call, "sqrt", variance), 1, 1e-8));
}

static const cgr_tensor *objective(cgr_call *call, const cgr_tensor *log_ratio,
                                   const cgr_tensor *advantage)
{
    double margin = cgr_get_number(call->options, "clip_ratio");
    if (cgr_get_flag(call->options, "standardize_advantages"))
        advantage = standardize(call, advantage);
    const cgr_tensor *ratio = cgr_unary(call, "exp", log_ratio);
    const cgr_tensor *plain = cgr_binary(call, "multiply", ratio, advantage);
    const cgr_tensor *clipped =
        cgr_binary(call, "multiply", clip(call, ratio, 1 - margin, 1 + margin), advantage);
    return mean_of_all(call, cgr_binary(call, "minimum", plain, clipped));
}

static const cgr_nest *apply(cgr_call *call)
{
    const cgr_nest *result = call->arguments[0];
    if (!cgr_tensor_shape(result) && !cgr_nest_get(result, "loc"))
        return CGR_REFUSE(call, "the result must be logits, or a dict of loc and scale, not %s",
                          cgr_nest_label(result).text);
    const cgr_tensor *advantage = cgr_cast(call, tensor_at(call, 1, "advantage"), CGR_FLOAT32);
    const cgr_tensor *action = advantage ? tensor_at(call, 1, "action") : NULL;
    if (!action)
        return NULL;
    const cgr_shape *shape = cgr_tensor_shape(advantage);
    if (!leads(shape, cgr_tensor_shape(action)))
        return CGR_REFUSE(call, "needs one advantage for each action of %s, but got %s",
                          cgr_shape_label(cgr_tensor_shape(action)).text,
                          cgr_shape_label(shape).text);

    comparison policies =
        cgr_tensor_shape(result) ? compare_categorical(call, action) : compare_normal(call);
    if (!policies.log_ratio)
        return NULL;
    size_t samples = cgr_shape_count(shape);
    const cgr_tensor *log_ratio = per_sample(call, policies.log_ratio, samples);
    const cgr_tensor *gain = objective(call, log_ratio, per_sample(call, advantage, samples));
    double weight = cgr_get_number(call->options, "weight_entropy");
    if (weight != 0) {
        const cgr_tensor *entropy = mean_of_all(call, per_sample(call, policies.entropy, samples));
        gain = cgr_binary(call, "add", gain, affine(call, entropy, weight, 0));
    }
    return cgr_unary(call, "negate", gain);
}

static cgr_status create(cgr_load *load)
{
    return check_option(load, "clip_ratio", NOT_NEGATIVE);
}

const cgr_type ppo_loss_type = CGR_TYPE(
    "ppo-loss",
    .help = "Loss: PPO's clipped objective, for logits or {loc, scale} against "
            "{action, policy_info, advantage}.",
    .create = create,
    .options = CGR_OPTIONS(
        CGR_OPTION("clip_ratio", CGR_OPTION_NUMBER, "0.2",
                   "How far from 1 the ratio of new to old probability still pays."),
        CGR_OPTION("weight_entropy", CGR_OPTION_NUMBER, "0", "The reward for the mean entropy."),
        CGR_OPTION("standardize_advantages", CGR_OPTION_FLAG, "true",
                   "Gives each batch's advantages a mean of 0 and a deviation of 1."),
        CGR_OPTION("action_minimum", CGR_OPTION_INTEGER, "0", "The action of the first logit.")),
    .methods = CGR_METHODS(CGR_METHOD("apply", .call = apply, .parameters = LOSS_PARAMETERS,
                                      .nests = LOSS_PARAMETERS, .returns = CGR_RETURNS_TENSOR)));
