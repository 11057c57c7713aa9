/* Values for tests of nests, JSON, spaces and tensor files: from text, to text, and at random. */
#ifndef TESTS_VALUE_VALUES_H
#define TESTS_VALUE_VALUES_H

#include "support/suite.h"

#include <cgraph/json.h>
#include <cgraph/tensor.h>

/* JSON with ' for ", from a document called "test.json". Bad JSON gives NULL. */
const cgr_nest *parsed(const char *text);
const cgr_nest *decoded(const char *text);

const char *spelled(const cgr_nest *nest, unsigned flags);

#define assert_spells(nest, text) ck_assert_str_eq(spelled(nest, 0), quoted(text))

/* The call gives NULL, this status, and a message with each of the words. */
#define assert_refused(pointer, wanted, ...)    \
    do {                                        \
        ck_assert_ptr_null(pointer);            \
        assert_says(__VA_ARGS__);               \
        ck_assert_int_eq(error.status, wanted); \
    } while (0)

/* Puts an arena with this config in the place of the test's own. */
void use_config(const cgr_config *config);

/* The elements are random bits, but for NaN's payload. */
const cgr_tensor *random_tensor(uint64_t key, cgr_dtype dtype);
const cgr_nest *random_nest(uint64_t key, int depth);

/* One structure, and the same shapes and bits in the tensors. */
void assert_identical(const cgr_nest *a, const cgr_nest *b);

#endif
