/* The inside of a session. */
#ifndef CORE_RUN_SESSION_H
#define CORE_RUN_SESSION_H

#include "build/program.h"

#include <cgraph/session.h>

/* A step with its addresses filled in. */
typedef struct cgri_bound {
    cgr_step step; /* first, so that a lent step leads back here */
    cgr_run *run;
    const struct cgr_session *session;
    const cgri_step *origin;
} cgri_bound;

struct cgr_session {
    cgr_arena *arena;
    const cgr_program *program;
    char *memory;
    cgri_bound *steps;
    const cgr_nest *inputs, *outputs, *state;

    uint64_t seed, runs;    /* all there is to the state of random numbers */
    size_t first_row, rows; /* set if its batch is a share of a larger one */
    bool fresh;             /* nothing has touched the state since it was wholly reset */
    cgr_error error;        /* where a step puts its message */
};

static inline void *cgri_address(const cgr_session *session, const cgri_value *value)
{
    const cgri_value *storage = value->storage;
    return storage->block ? session->memory + storage->block->offset : storage->address;
}

/* parts.c: has a bound step run as its origin's parts, on threads. */
cgr_status cgri_bind_parts(cgr_session *session, cgri_bound *bound, cgr_error *error);

/* Copies the data of one nest into another of the same shapes, all or nothing. */
cgr_status cgri_copy_into(const cgr_nest *target, const cgr_nest *source, cgr_error *error);

#endif
