/* Runs values of any shape as if one session took them all. */
#ifndef TOOLS_SESSIONS_H
#define TOOLS_SESSIONS_H

#include <cgraph/cgr.h>

typedef struct sessions {
    cgr_cache *cache;
    cgr_session *current; /* holds the state; NULL until a value has run */
} sessions;

/* Of `trace`, the batch size is not used. */
cgr_status sessions_open(sessions *self, cgr_model *model, const cgr_trace *trace,
                         cgr_error *error);

/* The result, valid until the next call and while `value` lives. Failure leaves the state alone. */
const cgr_nest *sessions_run(sessions *self, const cgr_nest *value, cgr_error *error);

/* Obeys {"$reset": true} or {"$reset": [ROW...]}. */
cgr_status sessions_reset(sessions *self, cgr_arena *scratch, const cgr_nest *request,
                          cgr_error *error);

void sessions_release(sessions *self);

#endif
