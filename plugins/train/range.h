/* Options whose numbers make sense only within a range. */
#ifndef TRAIN_RANGE_H
#define TRAIN_RANGE_H

#include <cgraph/plugin.h>

typedef enum range {
    NOT_NEGATIVE,
    POSITIVE,
    FRACTION /* from 0 up to, not including, 1 */
} range;

/* Refuses a node that is no float32 in the range. Messages call it `name`. */
cgr_status check_range(const cgr_nest *node, const char *name, range allowed, cgr_error *error);

static inline cgr_status check_option(const cgr_load *load, const char *name, range allowed)
{
    return check_range(cgr_nest_get(load->options, name), name, allowed, load->error);
}

#endif
