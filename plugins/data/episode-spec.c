/* Which features an episode has, by the tensor specs and the agent. */
#include "episode.h"

#include <math.h>

static const cgr_option *const *const tensor_options = CGR_OPTIONS(
    CGR_OPTION("name", CGR_OPTION_TEXT, CGR_REQUIRED, "Of the feature list, and of the leaf."),
    CGR_OPTION("dtype", CGR_OPTION_TEXT, CGR_REQUIRED, "Of the values.",
               .choices = CGR_NAMES("int64", "float32", "string")),
    CGR_OPTION("shape", CGR_OPTION_SIZES, "[]", "Of one step."),
    CGR_OPTION("minimum", CGR_OPTION_NUMBERS, "null", "The least value; it is not enforced."),
    CGR_OPTION("maximum", CGR_OPTION_NUMBERS, "null", "The greatest value; it is not enforced."));

static cgr_status read_feature(cgr_arena *arena, const cgr_nest *json, feature *result,
                               cgr_error *error)
{
    const cgr_nest *options = cgr_options_read(arena, tensor_options, NULL, json, error);
    if (!options || cgr_dtype_parse(cgr_get_text(options, "dtype"), &result->step.dtype, error))
        return error->status;
    result->name = cgr_get_text(options, "name");
    const cgr_nest *sizes = cgr_nest_get(options, "shape");
    for (size_t i = 0; i < cgr_nest_size(sizes); i++)
        if (cgr_shape_insert(&result->step, i, (size_t)cgr_nest_integer(cgr_nest_item(sizes, i)),
                             error))
            return cgr_json_blame(sizes, error);

    /* Making a tensor applies the limits on rank and size. */
    return cgr_tensor_wrap(arena, &result->step, NULL, error) ? CGR_OK
                                                              : cgr_json_blame(sizes, error);
}

static cgr_status read_observations(cgr_arena *arena, const cgr_nest *json, feature *features,
                                    cgr_error *error)
{
    if (cgr_nest_kind(json) != CGR_KIND_DICT)
        return CGR_FAIL_AT(error, json, "observation_spec must be an object of specs, not %s",
                           cgr_nest_label(json).text);
    cgr_map *names = cgr_map_new(arena, error);
    for (size_t i = 0; names && i < cgr_nest_size(json); i++) {
        if (read_feature(arena, cgr_nest_item(json, i), &features[i], error))
            return error->status;
        if (cgr_map_get(names, features[i].name))
            return CGR_FAIL_AT(error, cgr_nest_item(json, i), "the name \"%.80s\" is repeated",
                               features[i].name);
        if (cgr_map_put(names, features[i].name, &features[i], error))
            return error->status;
    }
    return names ? CGR_OK : error->status;
}

/* What TF-Agents' projection networks record for PPO. */
static cgr_status add_policy(const cgr_nest *action, episode_spec *spec, cgr_error *error)
{
    static const char *const normal[] = {"loc", "scale"};
    static const char *const categorical[] = {"logits"};
    feature *added = spec->features + FIRST_OBSERVATION + spec->observations;
    cgr_dtype dtype = spec->features[ACTION].step.dtype;
    if (dtype == CGR_FLOAT32) {
        added[0].name = "NormalProjectionNetwork_loc";
        added[1].name = "NormalProjectionNetwork_scale";
        spec->policy_keys = normal;
        spec->policy_count = CGR_COUNT(normal);
        return CGR_OK;
    }
    const cgr_nest *least = cgr_nest_get(action, "minimum");
    const cgr_nest *most = cgr_nest_get(action, "maximum");
    double classes = cgr_nest_number(most) - cgr_nest_number(least) + 1;
    if (dtype != CGR_INT64 || !cgr_nest_is_number(least) || !cgr_nest_is_number(most) ||
        classes < 1 || classes > CGR_MAX_SIZE || classes != floor(classes))
        return CGR_FAIL_AT(error, action,
                           "PPO needs a float32 action, or an int64 one with a whole minimum and "
                           "a maximum that is no smaller");
    added[0] = (feature){"CategoricalProjectionNetwork_logits", CGR_SHAPE((size_t)classes)};
    spec->policy_keys = categorical;
    spec->policy_count = CGR_COUNT(categorical);
    return CGR_OK;
}

static bool records_policy(const cgr_arena *arena, const cgr_nest *agent)
{
    const char *name = cgr_nest_text(agent);
    if (cgr_same_name(name, "PPO") || cgr_same_name(name, "PPO_DISTRIBUTED"))
        return true;
    if (!cgr_same_name(name, "BEHAVIORAL_CLONE") && !cgr_same_name(name, "DQN"))
        cgr_warn_at(arena, agent,
                    "agent_name \"%.80s\" is none of BEHAVIORAL_CLONE, DQN, PPO and "
                    "PPO_DISTRIBUTED, so no recorded policy is read",
                    name);
    return false;
}

cgr_status episode_spec_read(cgr_arena *arena, const cgr_nest *options, episode_spec *spec,
                             cgr_error *error)
{
    const cgr_nest *observations = cgr_nest_get(options, "observation_spec");
    const cgr_nest *action = cgr_nest_get(options, "action_spec");
    const cgr_nest *reward = cgr_nest_get(options, "reward_spec");
    spec->observations = cgr_nest_size(observations);
    size_t most = FIRST_OBSERVATION + spec->observations + 2;
    spec->features = cgr_alloc(arena, most, sizeof(feature), error);
    if (!spec->features ||
        read_observations(arena, observations, spec->features + FIRST_OBSERVATION, error) ||
        read_feature(arena, action, &spec->features[ACTION], error) ||
        read_feature(arena, reward, &spec->features[REWARD], error))
        return error->status;
    if (spec->features[REWARD].step.dtype == CGR_STRING)
        return CGR_FAIL_AT(error, reward, "the reward must be float32 or int64, not string");
    bool ppo = records_policy(arena, cgr_nest_get(options, "agent_name"));
    return ppo ? add_policy(action, spec, error) : CGR_OK;
}
