/* Reading structs that start with their own size, from callers built against older headers. */
#ifndef CORE_BASE_SIZED_H
#define CORE_BASE_SIZED_H

#include <stddef.h>
#include <string.h>

/* Copies what both sides know and zeroes the rest. A NULL source gives all zeros. */
static inline void cgri_read_sized(void *target, size_t size, const void *source)
{
    size_t known = 0;
    if (source)
        memcpy(&known, source, sizeof known);
    memset(target, 0, size);
    if (known)
        memcpy(target, source, known < size ? known : size);
    memcpy(target, &size, sizeof size);
}

#define CGRI_READ_SIZED(target, source) cgri_read_sized(target, sizeof *(target), source)

#endif
