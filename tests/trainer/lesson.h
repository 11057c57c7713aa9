/* What the trainer's tests share. */
#ifndef TESTS_TRAINER_LESSON_H
#define TESTS_TRAINER_LESSON_H

#include "support/lesson.h"

#define DESCENT "{'type': 'gradient-descent', 'learning_rate': 0.25}"
#define ADAM "{'type': 'adam', 'learning_rate': 0.1}"

/* y = w·x, where w starts as 2. */
#define LINE "{'type': 'dense', 'units': 1, 'weights_spec': 2.0, 'biases_spec': false}"

lesson lesson_with(const char *spec, const char *loss, cgr_training training);
lesson lesson_of(const char *spec, const char *loss, const char *optimizer);

/* JSON as a value with no space. */
const cgr_nest *value_of(const char *json);

cgr_status step_on(const lesson *self, const char *inputs, const char *targets, float *loss);
const cgr_nest *parameters_of(const lesson *self);

#endif
