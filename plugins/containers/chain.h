/* A method that hands its value through a row of children, each taking the result before it. */
#ifndef CONTAINERS_CHAIN_H
#define CONTAINERS_CHAIN_H

#include <cgraph/plugin.h>

typedef struct chain {
    const cgr_component **children;
    size_t count;
    const char *child_method; /* NULL for each child's default */
    bool fold, unfold;        /* the time axis, before and after */
    bool network;             /* it drops state that the next child has no parameter for */
    bool recurrent;           /* a child, or one in a chain below, runs over time */
    size_t arguments;         /* how many the value must hold; 0 for any number */
} chain;

/* Takes a NULL child as an earlier failure. */
cgr_status chain_append(cgr_load *load, chain *links, const cgr_component *child);

/* Appends the SPEC of an option, with the option's name for its scope. */
cgr_status chain_append_option(cgr_load *load, chain *links, const char *option);

/* Adds a copy of the chain as a method of the component being loaded. The space may be NULL. */
cgr_status chain_add_method(cgr_load *load, const chain *links, const char *name,
                            const cgr_space *input_space);

/* For a container with a method of its own: the children alone, with no folding. */
const cgr_nest *chain_call(cgr_call *call, const chain *links, const cgr_nest *value);

/* The method whose result the chain returns; NULL if it has no layer. */
const cgr_method *chain_exit(const chain *links);

/* A result of the child's default method, less what that declares as state. */
const cgr_nest *chain_drop_state(cgr_call *call, const cgr_component *child,
                                 const cgr_nest *result);

#endif
