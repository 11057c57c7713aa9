/* Sessions in the order of their last use. The owner says what fits, and builds what is missing. */
#ifndef CORE_RUN_CACHE_H
#define CORE_RUN_CACHE_H

#include "run/session.h"

typedef struct cgri_cached {
    cgr_session *session;
    void *note; /* the owner's; it lives in the session's arena */
} cgri_cached;

/* Start it with the arena and a capacity from 1. */
typedef struct cgri_cache {
    cgr_arena *arena;
    size_t capacity, room, count;
    cgri_cached *items; /* the latest first */
} cgri_cache;

typedef bool cgri_fit(const cgri_cached *item, const void *wanted);

/* Puts the latest item that fits first, if there is one. Never allocates. */
bool cgri_cache_find(cgri_cache *cache, cgri_fit *fits, const void *wanted);

/* Puts a session first, with a copy of the note; a full cache drops its last. The session is
 * stolen, even on failure, and NULL is an earlier failure. */
cgr_status cgri_cache_add(cgri_cache *cache, cgr_session *session, const void *note,
                          size_t note_size, cgr_error *error);

/* Releases all but the first `count`. */
void cgri_cache_keep(cgri_cache *cache, size_t count);

#endif
