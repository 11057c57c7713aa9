/* What the kernels' tests share. They use neither Check nor the core, so that a cross compiler
 * with nothing but its C library can build them. A failed expectation ends the program. */
#ifndef TESTS_OPS_KERNELS_ARRAYS_H
#define TESTS_OPS_KERNELS_ARRAYS_H

#include "plugins/ops/kernels/kernels.h"

/* Past three of the widest vectors. */
enum {
    LONGEST = 50
};

/* Names what is being tested, for the message of a failure. */
void testing(const char *format, ...) CGR_PRINTF(1, 2);
_Noreturn void fail(const char *problem);

/* The same series on every run. */
size_t random_below(size_t limit);

/* Zeroed bytes that end at a page which cannot be touched, and follow guard bytes. */
void *guarded(size_t bytes);

/* Guarded floats: within ±scale, or a copy. */
float *random_floats(size_t count, float scale);
float *copy_floats(const float *from, size_t count);

/* Guarded floats, a third of them NaN, infinite, zero, huge or tiny. */
float *wild_floats(size_t count);

/* Checks the guard bytes of every array, and frees them all. */
void release_arrays(void);

/* Within the tolerance, absolute plus relative. NaN matches NaN, and an infinity itself. */
void expect_close(const float *got, const float *expected, size_t count, double tolerance);

/* In place, with a gradient within ±scale. */
update random_update(rule kind, size_t count, float scale);

void test_elements(const kernel_table *kernels);
void test_links(const kernel_table *kernels);
void test_rows(const kernel_table *kernels);
void test_products(const kernel_table *kernels);
void test_networks(const kernel_table *kernels);
void test_quantized(const kernel_table *table);
void test_rules(const kernel_table *kernels);
void test_exceptions(const kernel_table *kernels);

#endif
