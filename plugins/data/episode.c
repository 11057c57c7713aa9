/* From the feature lists of one record to a Trajectory. */
#include "episode.h"
#include "example.h"

enum step_type {
    FIRST,
    MID,
    LAST
};

static size_t steps_of(const cgr_tensor *tensor)
{
    return cgr_tensor_shape(tensor)->dims[0];
}

static const cgr_tensor *read_feature(cgr_arena *arena, const cgr_map *lists, const feature *wanted,
                                      cgr_error *error)
{
    const cgr_string *list = cgr_map_get(lists, wanted->name);
    if (!list) {
        cgr_error_set(error, CGR_ERROR_FORMAT, "the feature \"%.200s\" is missing", wanted->name);
        cgr_error_suggest(error, wanted->name, cgr_map_keys(lists), cgr_map_size(lists));
        return NULL;
    }
    const cgr_tensor *tensor = example_steps(arena, *list, &wanted->step, error);
    if (!tensor)
        cgr_error_prefix(error, "feature \"%.200s\": ", wanted->name);
    return tensor;
}

static const cgr_tensor **read_features(const episode_spec *spec, cgr_arena *arena,
                                        cgr_arena *scratch, cgr_string record, cgr_error *error)
{
    size_t count = FIRST_OBSERVATION + spec->observations + spec->policy_count;
    const cgr_map *lists = example_lists(scratch, record, error);
    const cgr_tensor **tensors = lists ? cgr_alloc(scratch, count, sizeof *tensors, error) : NULL;
    for (size_t i = 0; tensors && i < count; i++) {
        tensors[i] = read_feature(arena, lists, &spec->features[i], error);
        if (!tensors[i])
            return NULL;
        if (steps_of(tensors[i]) != steps_of(tensors[REWARD]))
            return CGR_FAIL_NULL(error, CGR_ERROR_FORMAT,
                                 "feature \"%.200s\" has %zu steps, but \"%.200s\" has %zu",
                                 spec->features[i].name, steps_of(tensors[i]),
                                 spec->features[REWARD].name, steps_of(tensors[REWARD]));
    }
    return tensors;
}

static const cgr_tensor *as_floats(cgr_arena *arena, const cgr_tensor *reward, cgr_error *error)
{
    cgr_shape shape = *cgr_tensor_shape(reward);
    if (shape.dtype == CGR_FLOAT32)
        return reward;
    shape.dtype = CGR_FLOAT32;
    const cgr_tensor *result = cgr_tensor_new(arena, &shape, NULL, error);
    const int64_t *integers = cgr_tensor_data(reward);
    float *floats = cgr_tensor_data(result);
    for (size_t i = 0; result && i < cgr_shape_count(&shape); i++)
        floats[i] = (float)integers[i];
    return result;
}

/* MID throughout, but at one step. */
static const cgr_tensor *step_types(cgr_arena *arena, size_t steps, size_t odd_step,
                                    enum step_type odd_type, cgr_error *error)
{
    const cgr_tensor *tensor = steps_new(arena, &(cgr_shape){.dtype = CGR_INT32}, steps, error);
    int32_t *types = cgr_tensor_data(tensor);
    for (size_t i = 0; tensor && i < steps; i++)
        types[i] = (int32_t)(i == odd_step ? odd_type : MID);
    return tensor;
}

static const cgr_tensor *discounts(cgr_arena *arena, size_t steps, cgr_error *error)
{
    const cgr_tensor *tensor = steps_new(arena, &(cgr_shape){.dtype = CGR_FLOAT32}, steps, error);
    float *ones = cgr_tensor_data(tensor);
    for (size_t i = 0; tensor && i < steps; i++)
        ones[i] = 1;
    return tensor;
}

static const cgr_nest *policy_info(const episode_spec *spec, cgr_arena *arena,
                                   const cgr_tensor *const *tensors, cgr_error *error)
{
    if (spec->policy_count == 0)
        return cgr_tuple_new(arena, 0, NULL, error);
    const cgr_nest *parameters =
        cgr_dict_new(arena, spec->policy_count, spec->policy_keys, tensors, error);
    return cgr_dict_new(arena, 1, CGR_NAMES("dist_params"), &parameters, error);
}

const cgr_nest *episode_parse(const episode_spec *spec, cgr_arena *arena, cgr_arena *scratch,
                              cgr_string record, cgr_error *error)
{
    const cgr_tensor **tensors = read_features(spec, arena, scratch, record, error);
    const char **names =
        tensors ? cgr_alloc(scratch, spec->observations, sizeof *names, error) : NULL;
    if (!names)
        return NULL;
    for (size_t i = 0; i < spec->observations; i++)
        names[i] = spec->features[FIRST_OBSERVATION + i].name;

    const cgr_tensor *const *observations = tensors + FIRST_OBSERVATION;
    size_t steps = steps_of(tensors[REWARD]);
    const char *const keys[] = {"step_type",   "next_step_type", "observation", "action",
                                "policy_info", "reward",         "discount"};
    const cgr_nest *items[] = {step_types(arena, steps, 0, FIRST, error),
                               step_types(arena, steps, steps - 1, LAST, error),
                               cgr_dict_new(arena, spec->observations, names, observations, error),
                               tensors[ACTION],
                               policy_info(spec, arena, observations + spec->observations, error),
                               as_floats(arena, tensors[REWARD], error),
                               discounts(arena, steps, error)};
    return cgr_dict_new(arena, CGR_COUNT(keys), keys, items, error);
}
