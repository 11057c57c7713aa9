/* Running specs from a test, with the plugins on CGRAPH_PLUGIN_PATH. JSON is written with ' for ".
 * What these return is released after the test. */
#ifndef TESTS_SUPPORT_MODEL_H
#define TESTS_SUPPORT_MODEL_H

#include "suite.h"

#include <cgraph/cgr.h>

cgr_registry *test_registry(void);
const cgr_nest *parsed(const char *json);
const char *printed(const cgr_nest *nest, unsigned flags);

/* A float32 tensor of normal draws. */
const cgr_tensor *drawn(uint64_t key, cgr_shape shape);

/* Each gives NULL on failure, with the message in `error`. */
cgr_model *load_spec(const char *spec);
cgr_session *open_session(cgr_model *model, const cgr_trace *trace);
const cgr_nest *run_session(cgr_session *session, const char *input);
const cgr_nest *run_method(cgr_model *model, const char *method, const char *input);
const cgr_nest *run_spec(const char *spec, const char *input);

/* Structure and sizes agree, and elements within 1e-5, absolute plus relative; NaN equals NaN.
 * `expected` is JSON, whose dtype counts only where it is a $tensor. */
#define assert_value(got, expected) ck_assert_msg(is_value(got, expected), "%s", error.message)
bool is_value(const cgr_nest *got, const char *expected);

/* Two nests of tensors agree in the same way, and in dtype. */
#define assert_close(got, expected) ck_assert_msg(is_close(got, expected), "%s", error.message)
bool is_close(const cgr_nest *got, const cgr_nest *expected);

/* The spec gives this result, both tuned and as the reference. */
#define assert_runs(spec, input, expected) \
    ck_assert_msg(runs(spec, input, expected), "%s", error.message)
bool runs(const char *spec, const char *input, const char *expected);

/* Loading, building or running fails with these words. With a NULL input, loading must. */
#define assert_refused(spec, input, ...)                                 \
    do {                                                                 \
        ck_assert_msg(is_refused(spec, input), "not refused: %s", spec); \
        assert_says(__VA_ARGS__);                                        \
    } while (0)
bool is_refused(const char *spec, const char *input);

#endif
