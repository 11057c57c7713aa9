/* An episode: one record as a Trajectory of TF-Agents, the way MLGO reads it. */
#ifndef DATA_EPISODE_H
#define DATA_EPISODE_H

#include <cgraph/plugin.h>

typedef struct feature {
    const char *name;
    cgr_shape step;
} feature;

typedef struct episode_spec {
    /* The reward, the action, the observations, and what the policy recorded. */
    feature *features;
    size_t observations, policy_count;
    const char *const *policy_keys; /* under policy_info/dist_params */
} episode_spec;

enum {
    REWARD,
    ACTION,
    FIRST_OBSERVATION
};

/* From the options of a "trajectories" source. */
cgr_status episode_spec_read(cgr_arena *arena, const cgr_nest *options, episode_spec *spec,
                             cgr_error *error);

/* The leaves are [steps, ...]. */
const cgr_nest *episode_parse(const episode_spec *spec, cgr_arena *arena, cgr_arena *scratch,
                              cgr_string record, cgr_error *error);

#endif
