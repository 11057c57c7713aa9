/* What the core needs of arenas, beyond the public header. */
#ifndef CORE_BASE_ARENA_H
#define CORE_BASE_ARENA_H

#include <cgraph/arena.h>

/* The bytes that the arena has given out, each allocation rounded up to a multiple of 8. */
size_t cgri_arena_used(const cgr_arena *arena);

#endif
