/* A learning rate that depends on how far training has come. */
#ifndef TRAIN_SCHEDULE_H
#define TRAIN_SCHEDULE_H

#include <cgraph/plugin.h>

/* At progress p the rate is to + (from - to) * (1 - p)^power * decay_rate^p. Every kind of
 * schedule is a case of this. */
typedef struct schedule {
    double from, to, power, decay_rate;
} schedule;

cgr_status schedule_read(const cgr_nest *json, schedule *result, cgr_error *error);

#endif
