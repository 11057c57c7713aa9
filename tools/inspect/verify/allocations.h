/* Counts calls of malloc and its kin, from any library in the process. */
#ifndef TOOLS_VERIFY_ALLOCATIONS_H
#define TOOLS_VERIFY_ALLOCATIONS_H

#include <stdbool.h>
#include <stddef.h>

/* Comes first. False if allocations cannot be seen, as under Valgrind. */
bool allocations_watch(void);

/* So far, by the calling thread. */
size_t allocations_count(void);

#endif
