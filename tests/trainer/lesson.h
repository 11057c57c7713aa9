/* A model with a trainer and one task, all released after the test. */
#ifndef TESTS_TRAINER_LESSON_H
#define TESTS_TRAINER_LESSON_H

#include "support/model.h"

#include <cgraph/trainer.h>

#define DESCENT "{'type': 'gradient-descent', 'learning_rate': 0.25}"
#define ADAM "{'type': 'adam', 'learning_rate': 0.1}"

/* y = w·x, where w starts as 2. */
#define LINE "{'type': 'dense', 'units': 1, 'weights_spec': 2.0, 'biases_spec': false}"

typedef struct lesson {
    cgr_model *model;
    cgr_trainer *trainer;
    cgr_task *task;
} lesson;

lesson lesson_with(const char *spec, const char *loss, cgr_training training);
lesson lesson_of(const char *spec, const char *loss, const char *optimizer);

/* JSON as a value with no space. */
const cgr_nest *value_of(const char *json);

/* A float32 tensor of normal draws. */
const cgr_tensor *drawn(uint64_t key, cgr_shape shape);

cgr_status step_on(const lesson *self, const char *inputs, const char *targets, float *loss);
const cgr_nest *parameters_of(const lesson *self);

#endif
