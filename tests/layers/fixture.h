/* What the tests of layers share. */
#ifndef TESTS_LAYERS_FIXTURE_H
#define TESTS_LAYERS_FIXTURE_H

#include "support/model.h"

#include <cgraph/plugin.h>

/* JSON for a typed tensor: TENSOR("int32", "[2]", "[0, 1]"). */
#define TENSOR(dtype, shape, data) \
    "{'$tensor': {'dtype': '" dtype "', 'shape': " shape ", 'data': " data "}}"

/* A spec of these layers whose input has this inner shape; the data decides the outer axes. */
#define SHAPED(shape, layers) \
    "{'input_space': {'type': 'float', 'shape': " shape "}, 'layers': [" layers "]}"

#define TIME_MAJOR(shape, layers)                                                    \
    "{'input_space': {'type': 'float', 'shape': " shape ", 'add_batch_rank': true, " \
    "'add_time_rank': true, 'time_major': true}, 'layers': [" layers "]}"

/* From `low` to `high`, both included. */
size_t random_size(uint64_t seed, uint64_t index, size_t low, size_t high);

/* Float32 between -1 and 1. */
const cgr_tensor *random_tensor(uint64_t seed, cgr_shape shape, size_t outer);

/* Each of these asserts that it succeeds. */
cgr_session *session_for(cgr_model *model, const cgr_nest *input);
cgr_session *session_like(const char *spec, const char *input);
const cgr_nest *run_on(cgr_session *session, const cgr_nest *input);

/* Gives every parameter so far random values, and returns them by path. */
const cgr_nest *randomize_parameters(cgr_model *model, uint64_t seed);

/* The mean square of what the model gives while training, which then takes a step of plain
 * gradient descent at rate 1. */
float train_once(cgr_model *model, const cgr_tensor *input);

/* The same, for a step that may fail. */
cgr_status try_training(cgr_model *model, const cgr_tensor *input, float *loss);

/* Training sees the loss that inference does, and its gradient agrees with finite differences. */
void assert_trains(const char *spec, const cgr_tensor *input);

#endif
