/* The feature lists of a serialized SequenceExample. */
#ifndef DATA_EXAMPLE_H
#define DATA_EXAMPLE_H

#include <cgraph/plugin.h>

/* A map from each list's name to its bytes, a cgr_string. It lives in `scratch`. */
const cgr_map *example_lists(cgr_arena *scratch, cgr_string record, cgr_error *error);

/* A list as a tensor of steps, each of this shape: int64, float32 or string. */
const cgr_tensor *example_steps(cgr_arena *arena, cgr_string list, const cgr_shape *step,
                                cgr_error *error);

/* Zeros for `count` steps, along an outer axis. */
const cgr_tensor *steps_new(cgr_arena *arena, const cgr_shape *step, size_t count,
                            cgr_error *error);

#endif
