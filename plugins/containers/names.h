/* The names of a method's parameters or results, where a spec decides them. Each list lives in the
 * model's arena and ends with NULL. */
#ifndef CONTAINERS_NAMES_H
#define CONTAINERS_NAMES_H

#include <cgraph/plugin.h>

/* The items of the JSON list "_args", which must be distinct texts. */
const char *const *names_from_keys(cgr_load *load, const cgr_nest *keys);

/* "0", "1", and so on, as many as the JSON integer says. */
const char *const *names_from_count(cgr_load *load, const cgr_nest *count);

#endif
