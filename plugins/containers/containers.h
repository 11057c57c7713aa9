/* The types of the "containers" plugin. */
#ifndef CONTAINERS_CONTAINERS_H
#define CONTAINERS_CONTAINERS_H

#include <cgraph/plugin.h>

extern const cgr_type stack_type;
extern const cgr_type select_type;
extern const cgr_type splitter_type;
extern const cgr_type merger_type;

#endif
