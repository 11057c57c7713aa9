/* From patterns to paths. */
#include "source/files.h"
#include "base/file.h"

#include <cgraph/json.h>

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cgr_status add(cgr_arena *arena, cgri_files *files, const char *path, cgr_error *error)
{
    if (cgri_file_may_read(arena, path, error))
        return error->status;
    const char *own = cgr_format(arena, error, "%s", path);
    files->paths = own ? cgr_grow(arena, files->paths, files->count, sizeof own, error) : NULL;
    if (!files->paths)
        return error->status;
    files->paths[files->count++] = own;
    return CGR_OK;
}

/* The folder of the JSON file is no pattern, whatever its name holds. */
static const char *escaped(cgr_arena *arena, const char *path, cgr_error *error)
{
    cgr_text text = {.arena = arena, .error = error};
    for (; path && *path; path++) {
        if (strchr("\\*?[", *path))
            cgr_text_add(&text, "\\", 1);
        cgr_text_add(&text, path, 1);
    }
    return cgr_text_finish(&text);
}

/* By bytes, where glob would ask the locale. */
static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static cgr_status add_matches(cgr_arena *arena, cgri_files *files, const char *pattern,
                              cgr_error *error)
{
    glob_t found = {0};
    cgr_status status = CGR_OK;
    if (glob(pattern, GLOB_NOSORT, NULL, &found) == GLOB_NOSPACE)
        status = CGR_FAIL(error, CGR_ERROR_MEMORY, "out of memory");
    else if (found.gl_pathc > 0)
        qsort((void *)found.gl_pathv, found.gl_pathc, sizeof *found.gl_pathv, compare_paths);
    for (size_t i = 0; !status && i < found.gl_pathc; i++)
        status = add(arena, files, found.gl_pathv[i], error);
    globfree(&found);
    return status;
}

static cgr_status find(cgr_arena *arena, const cgr_nest *json, cgri_files *files, cgr_error *error)
{
    const char *given = cgr_nest_text(json);
    if (!given || !*given)
        return CGR_FAIL_AT(error, json, "files must be a path or glob, or a list of them, not %s",
                           cgr_nest_label(json).text);
    const char *path = cgr_file_beside(arena, cgr_json_file(json), given, error);
    if (!path)
        return error->status;
    if (access(path, F_OK) == 0)
        return add(arena, files, path, error);

    size_t before = files->count;
    const char *origin = escaped(arena, cgr_json_file(json), error);
    const char *pattern = origin ? cgr_file_beside(arena, origin, given, error) : NULL;
    if (!pattern || add_matches(arena, files, pattern, error))
        return error->status;
    if (files->count > before)
        return CGR_OK;
    cgr_error_set(error, CGR_ERROR_FILE, "no file matches \"%.500s\"", path);
    return cgr_json_blame(json, error);
}

cgr_status cgri_files_find(cgr_arena *arena, const cgr_nest *patterns, cgri_files *files,
                           cgr_error *error)
{
    if (cgr_nest_kind(patterns) != CGR_KIND_LIST || cgr_nest_size(patterns) == 0)
        return find(arena, patterns, files, error);
    cgr_status status = CGR_OK;
    for (size_t i = 0; !status && i < cgr_nest_size(patterns); i++)
        status = find(arena, cgr_nest_item(patterns, i), files, error);
    return status;
}
