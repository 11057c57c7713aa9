/* What the rest of the core asks about files. */
#ifndef CORE_BASE_FILE_H
#define CORE_BASE_FILE_H

#include <cgraph/file.h>

#include <limits.h>

/* Asks `may_read` in the arena's config. */
cgr_status cgri_file_may_read(const cgr_arena *arena, const char *path, cgr_error *error);

/* The file that a write to `path` lands in: the end of its chain of links, which need not exist. */
cgr_status cgri_file_target(const char *path, char target[static PATH_MAX], cgr_error *error);

#endif
