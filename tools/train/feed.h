/* A source's batches, pass after pass, cut into a task's inputs and targets. */
#ifndef TOOLS_FEED_H
#define TOOLS_FEED_H

#include "common/command.h"

typedef struct position {
    uint64_t pass, batches;
} position;

typedef struct example {
    const cgr_nest *inputs, *targets;
    size_t rows; /* the product of the outer sizes */
} example;

typedef struct feed {
    const cgr_config *config;
    const cgr_nest *json, *inputs, *targets; /* as the job has them */
    cgr_source *source;
    position reached;

    example latest; /* valid until the next is read */
    cgr_arena *arena;
} feed;

/* `json` is a SOURCE, or the name of a file with one. It lives until the command ends. */
feed *feed_open(const command_context *context, const cgr_nest *json, const cgr_nest *inputs,
                const cgr_nest *targets);

/* Goes to this position, or to the end of that pass if it is shorter. */
cgr_status feed_seek(feed *self, position wanted, cgr_error *error);

/* Reads `latest`, whose inputs are NULL at the end of a pass. An empty pass is an error. */
cgr_status feed_read(feed *self, cgr_error *error);

/* The same, but the end of a pass leads on to the next. */
cgr_status feed_read_on(feed *self, cgr_error *error);

#endif
