/* An allocator that counts, and fails when told to. One thread at a time. */
#ifndef TESTS_EMBED_HEAP_H
#define TESTS_EMBED_HEAP_H

#include <cgraph/config.h>

typedef struct heap {
    size_t requests, live;
    size_t failing; /* the request, from 1, that is refused */
} heap;

/* With it, each thing that the library makes is a request of its own. */
cgr_config heap_config(heap *self);

#endif
