/* A model, a trainer and one task, for a test. */
#ifndef TESTS_SUPPORT_LESSON_H
#define TESTS_SUPPORT_LESSON_H

#include "model.h"

#include <cgraph/trainer.h>

typedef struct lesson {
    cgr_model *model;
    cgr_trainer *trainer;
    cgr_task *task; /* NULL on failure, with the message in `error` */
} lesson;

/* With the optimizer, its length and `reference` from `training`. Released after the test. */
lesson open_lesson(const char *model, const char *loss, const cgr_training *training);

#endif
