/* Runs values of any shape as if one session took them all. */
#ifndef TOOLS_SESSIONS_H
#define TOOLS_SESSIONS_H

#include <cgraph/cgr.h>

enum {
    MAX_SESSIONS = 16
};

typedef struct cached_session {
    cgr_program *program;
    cgr_session *session;
    size_t bytes; /* of its inputs and outputs */
} cached_session;

/* Start it with the model and the trace alone. */
typedef struct sessions {
    cgr_model *model;
    const cgr_trace *trace;
    size_t count;
    cached_session items[MAX_SESSIONS]; /* latest first; the first holds the state */
} sessions;

/* The result, valid until the next call and while `value` lives. Failure leaves the state alone. */
const cgr_nest *sessions_run(sessions *self, const cgr_nest *value, cgr_error *error);

/* Obeys {"$reset": true} or {"$reset": [ROW...]}. */
cgr_status sessions_reset(sessions *self, cgr_arena *scratch, const cgr_nest *request,
                          cgr_error *error);

void sessions_release(sessions *self);

#endif
