/* Holds results against a file of expected values. */
#ifndef TOOLS_EXPECT_H
#define TOOLS_EXPECT_H

#include <cgraph/cgr.h>

typedef struct expectations expectations;

/* Lives in the arena. The tolerance is absolute plus relative, and applies to floats alone. */
expectations *expect_open(cgr_arena *arena, const char *path, double tolerance, cgr_error *error);

/* Compares a result with the next expected value. With a NULL result, passes over that value. */
cgr_status expect_next(expectations *self, cgr_arena *scratch, const cgr_nest *result,
                       cgr_error *error);

/* Fails if an expected value is left over. */
cgr_status expect_end(expectations *self, cgr_arena *scratch, cgr_error *error);

#endif
