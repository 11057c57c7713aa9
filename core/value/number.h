/* Numbers as text, the same in every locale. */
#ifndef CORE_VALUE_NUMBER_H
#define CORE_VALUE_NUMBER_H

#include <cgraph/shape.h>

/* Room for any number and its NUL. */
#define CGRI_NUMBER_SIZE 32

/* Whether a finite number would become infinite as a float32. Trying it may stop a host that traps
 * overflow. */
bool cgri_overflows_single(double real);

/* Each terminates the text and returns its length. */
size_t cgri_format_integer(char *text, int64_t integer);

/* The shortest text that gives `real` again when it is read as a double and rounded to `dtype`.
 * It always has a point or an exponent, unless it is NaN, Infinity or -Infinity. */
size_t cgri_format_real(char *text, double real, cgr_dtype dtype);

#endif
