/* Runs one op as a whole program. A use is written as in an op's `examples`, with ' for ". An input
 * may also be {'data': [[1, 2]]}, with any of 'dtype', 'outer' and 'time_major'. Random inputs
 * have mean 0 and deviation 1, unless the use gives 'centre' and 'spread'. */
#ifndef TESTS_OPS_STEP_H
#define TESTS_OPS_STEP_H

#include "support/model.h"

#include <cgraph/plugin.h>

/* The op's inputs, as a tuple. Random ones are the same at each call. */
const cgr_nest *step_inputs(const char *use);

/* NULL on failure, with the message in `error`. */
const cgr_tensor *run_step(const char *op, const char *use, bool reference);

/* The gradient of each input, none where there is none, and a tuple if there are several. The use
 * gives that of the first output as 'dy', written like an input. */
const cgr_nest *run_gradient(const char *op, const char *use, bool reference);

/* The outer axes of the result: 0, 1, 2, or TIME_MAJOR. */
enum {
    TIME_MAJOR = 3
};
size_t outer_axes(const char *op, const char *use);

/* Each of these holds both tuned and as the reference. */
#define assert_step(op, use, expected)                    \
    do {                                                  \
        assert_value(run_step(op, use, false), expected); \
        assert_value(run_step(op, use, true), expected);  \
    } while (0)

#define assert_gradient(op, use, expected)                    \
    do {                                                      \
        assert_value(run_gradient(op, use, false), expected); \
        assert_value(run_gradient(op, use, true), expected);  \
    } while (0)

#define assert_step_fails(op, use, ...)                   \
    for (int reference = 0; reference < 2; reference++) { \
        ck_assert_ptr_null(run_step(op, use, reference)); \
        assert_says(__VA_ARGS__);                         \
    }

#endif
