/* For tests that hold an op to its definition, written out as plain loops in double precision. */
#ifndef TESTS_OPS_NETWORKS_ORACLE_H
#define TESTS_OPS_NETWORKS_ORACLE_H

#include "ops/step.h"

/* A use of an op, with a gradient for its first output, and the sums that a test expects. */
typedef struct oracle {
    const char *op, *use;
    const float *inputs[9], *dy;
    double *y, *gradients[9]; /* zero at first */
    size_t count;             /* of y */
} oracle;

/* The next of a seed's numbers from `least` to `most`. */
int draw(uint64_t *seed, int least, int most);

/* The format gives the members of a use, without the braces. */
oracle oracle_new(const char *op, size_t count, const char *format, ...) CGR_PRINTF(3, 4);

/* Both tuned and as the reference. */
void assert_result(const oracle *expected);
void assert_gradients(const oracle *expected);

/* Takes the expected gradients from the reference. */
void expect_reference_gradients(oracle *expected);

/* A window at random that fits its image. Pairs are y, then x. */
typedef struct test_window {
    int pixels[2], positions[2], taps[2];
    int stride[2], before[2], after[2], dilation[2];
    const char *attributes;
} test_window;

test_window draw_window(uint64_t *seed, int least_padding);

/* Each counts row by row. -1 in the padding. */
int pixel_under(const test_window *frame, int position, int tap);

#endif
