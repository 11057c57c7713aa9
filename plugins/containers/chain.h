/* A method that hands its value through a row of children, each taking the result before it. */
#ifndef CONTAINERS_CHAIN_H
#define CONTAINERS_CHAIN_H

#include <cgraph/plugin.h>

typedef struct chain {
    const cgr_component *const *children;
    size_t count;
    const char *child_method; /* NULL for each child's default */
    bool fold, unfold;        /* the time axis, before and after */
    size_t arguments;         /* how many the value must hold; 0 for any number */
} chain;

/* Adds a copy of the chain as a method of the component being loaded. The space may be NULL. */
cgr_status chain_add_method(cgr_load *load, const chain *links, const char *name,
                            const cgr_space *input_space);

#endif
