/* The arithmetic of the optimizers, on arrays. */
#ifndef TRAIN_RULES_H
#define TRAIN_RULES_H

#include <stdbool.h>
#include <stddef.h>

/* Each with its state, then its settings. */
typedef enum rule {
    GRADIENT_DESCENT,
    SGD,      /* velocity; momentum, decay, nesterov */
    ADAM,     /* mean, square; beta_1, beta_2, epsilon */
    ADAGRAD,  /* square */
    ADADELTA, /* square, change; rho */
    RMS_PROP  /* square, velocity; decay, momentum, epsilon */
} rule;

enum {
    MOST_STATES = 2,
    MOST_SETTINGS = 3
};

typedef struct update {
    rule rule;
    const double *settings;
    double rate;
    double step;  /* from 1 */
    double limit; /* on the gradient's norm; 0 for none */

    /* The norm is that of the whole gradient, of which one thread may apply only a part. */
    size_t whole_count, count;
    const float *whole_gradient, *gradient;

    /* The weights, then the state. Each may be updated where it is. */
    const float *before[1 + MOST_STATES];
    float *after[1 + MOST_STATES];
} update;

typedef struct updater {
    void (*apply)(const update *task);
} updater;

/* The fastest for this processor, or as the reference the one that runs on all. */
const updater *choose_updater(bool reference);

#endif
