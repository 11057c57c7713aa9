/* An outline is one level of structure: a dict or tuple whose items are unknown. */
#ifndef CONTAINERS_OUTLINE_H
#define CONTAINERS_OUTLINE_H

#include <cgraph/plugin.h>

/* A dict with these keys, or with NULL a tuple. */
const cgr_nest *outline_new(cgr_load *load, size_t count, const char *const *keys);

/* The value, if it has every item of the outline and no other. An unknown one gives the outline. */
const cgr_nest *outline_match(cgr_call *call, const cgr_nest *outline, const cgr_nest *value);

#endif
