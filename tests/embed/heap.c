#include "heap.h"

#include <stdlib.h>

static void *allocate(void *user, size_t bytes)
{
    heap *self = user;
    if (++self->requests == self->failing)
        return NULL;
    self->live++;
    return malloc(bytes);
}

static void deallocate(void *user, void *memory)
{
    ((heap *)user)->live--;
    free(memory);
}

cgr_config heap_config(heap *self)
{
    return (cgr_config){.size = sizeof(cgr_config),
                        .allocate = allocate,
                        .deallocate = deallocate,
                        .user = self,
                        .block_size = 1};
}
