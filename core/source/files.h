/* The "files" of a source. */
#ifndef CORE_SOURCE_FILES_H
#define CORE_SOURCE_FILES_H

#include <cgraph/nest.h>

typedef struct cgri_files {
    const char **paths;
    size_t count;
} cgri_files;

/* Adds what a pattern, or each in a list, matches beside the JSON file that holds it. */
cgr_status cgri_files_find(cgr_arena *arena, const cgr_nest *patterns, cgri_files *files,
                           cgr_error *error);

#endif
