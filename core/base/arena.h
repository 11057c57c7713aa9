/* What the core asks of arenas, beyond the public header. */
#ifndef CORE_BASE_ARENA_H
#define CORE_BASE_ARENA_H

#include <cgraph/arena.h>

/* The bytes that the arena has given out, each allocation rounded up to a multiple of 8. */
size_t cgri_arena_used(const cgr_arena *arena);

/* cgr_alloc_aligned without the zeros: a large block takes no page until it is written. */
void *cgri_alloc_untouched(cgr_arena *arena, size_t bytes, cgr_error *error);

/* New, under the config of `other`. It asks for no more than each allocation needs. */
cgr_arena *cgri_arena_tight(const cgr_arena *other, cgr_error *error);

static inline size_t cgri_aligned(size_t bytes)
{
    return (bytes + CGR_ALIGNMENT - 1) / CGR_ALIGNMENT * CGR_ALIGNMENT;
}

#endif
