/* What programs need to know of cgr_space_loosen. */
#ifndef CORE_SPACE_LOOSE_H
#define CORE_SPACE_LOOSE_H

#include <cgraph/space.h>

/* The space to read a host's example by: a loose one leaves even its structure alone. */
const cgr_space *cgri_space_unless_loose(const cgr_space *space);

#endif
