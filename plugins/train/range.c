/* Checking a number against its range. */
#include "range.h"

#include <float.h>

cgr_status check_range(const cgr_nest *node, const char *name, range allowed, cgr_error *error)
{
    static const struct {
        double lowest, highest;
        const char *text;
    } ranges[] = {[NOT_NEGATIVE] = {0, FLT_MAX, "of 0 or more"},
                  [POSITIVE] = {FLT_MIN, FLT_MAX, "above 0"},
                  [FRACTION] = {0, 1 - FLT_EPSILON / 2, "of at least 0 and below 1"}};
    double number = cgr_nest_number(node);
    if (cgr_nest_is_number(node) && number >= ranges[allowed].lowest &&
        number <= ranges[allowed].highest)
        return CGR_OK;
    return CGR_FAIL_AT(error, node, "%s must be a float32 number %s, not %s", name,
                       ranges[allowed].text, cgr_nest_label(node).text);
}
