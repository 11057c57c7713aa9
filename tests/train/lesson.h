/* What the tests of losses and optimizers share. JSON is written with ' for ". */
#ifndef TESTS_TRAIN_LESSON_H
#define TESTS_TRAIN_LESSON_H

#include "support/lesson.h"

#include <math.h>

/* Lists become tensors: int64 if their numbers are written as integers, and else float32. */
const cgr_nest *tensors(const char *json);

/* The values of the parameter at this path. */
const float *weights_of(const lesson *self, const char *path);

/* What a loss makes of a result. NaN on failure, with the message in `error`. */
double metric_of(const char *loss, const char *name, const char *result, const char *targets);

#define assert_loss(loss, result, targets, expected)                                    \
    do {                                                                                \
        double got = metric_of(loss, "loss", result, targets);                          \
        ck_assert_msg(fabs(got - (expected)) < 1e-5, "got %g: %s", got, error.message); \
    } while (0)

#define assert_loss_fails(loss, result, targets, ...)                   \
    do {                                                                \
        ck_assert_double_nan(metric_of(loss, "loss", result, targets)); \
        assert_says(__VA_ARGS__);                                       \
    } while (0)

/* A step of gradient descent moves every parameter as finite differences of the loss say. */
void check_gradient(const char *model, const char *loss, const char *inputs, const char *targets,
                    uint64_t seed);

#endif
