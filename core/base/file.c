/* Reading and replacing files. */
#include <cgraph/file.h>

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static cgr_status fail(const char *path, const char *action, cgr_error *error)
{
    return CGR_FAIL(error, CGR_ERROR_FILE, "%.500s: cannot %s: %s", path, action, strerror(errno));
}

static void close_file(void *file)
{
    (void)fclose(file);
}

static FILE *open_file(const char *path, cgr_error *error)
{
    FILE *file = fopen(path, "rbe");
    struct stat status;
    if (file && fstat(fileno(file), &status) == 0 && S_ISDIR(status.st_mode)) {
        close_file(file);
        file = NULL;
        errno = EISDIR;
    }
    if (!file)
        fail(path, "open", error);
    return file;
}

FILE *cgr_file_open(cgr_arena *arena, const char *path, cgr_error *error)
{
    FILE *file = open_file(path, error);
    return file && !cgr_arena_defer(arena, close_file, file, error) ? file : NULL;
}

/* The content is aligned, so that tensors in it can be used where they lie. */
static cgr_status read_all(FILE *file, const char *path, size_t limit, cgr_text *text)
{
    struct stat status;
    size_t expected = fstat(fileno(file), &status) ? 0 : (size_t)status.st_size; /* 0 for a pipe */
    if (expected <= limit) {
        text->capacity = expected + 1;
        text->bytes = cgr_alloc_aligned(text->arena, text->capacity, text->error);
        text->failed = !text->bytes;
    }
    char block[4096];
    while (expected <= limit && text->size <= limit && !text->failed && !feof(file)) {
        cgr_text_add(text, block, fread(block, 1, sizeof block, file));
        if (ferror(file))
            return fail(path, "read", text->error);
    }
    if (expected > limit || text->size > limit)
        return CGR_FAIL(text->error, CGR_ERROR_LIMIT, "%.500s: larger than the limit of %zu bytes",
                        path, limit);
    return cgr_text_finish(text) ? CGR_OK : CGR_ERROR_MEMORY;
}

cgr_status cgr_file_read(cgr_arena *arena, const char *path, size_t limit, cgr_string *content,
                         cgr_error *error)
{
    FILE *file = open_file(path, error);
    if (!file)
        return CGR_ERROR_FILE;
    cgr_text text = {.arena = arena, .error = error};
    cgr_status status = read_all(file, path, limit, &text);
    close_file(file);
    *content = (cgr_string){text.bytes, text.size};
    return status;
}

/* mkstemp would ignore the umask, so names are tried in turn until one is free. */
static FILE *create_temporary(const char *path, char *name, size_t size)
{
    FILE *file = NULL;
    errno = EEXIST;
    for (int attempt = 0; !file && errno == EEXIST && attempt < 1000; attempt++) {
        if ((size_t)snprintf(name, size, "%s.%d-%d.part", path, (int)getpid(), attempt) < size)
            file = fopen(name, "wbxe");
        else
            errno = ENAMETOOLONG;
    }
    return file;
}

cgr_status cgr_file_replace(const char *path,
                            cgr_status (*fill)(FILE *file, void *user, cgr_error *error),
                            void *user, cgr_error *error)
{
    char resolved[PATH_MAX];
    const char *target = realpath(path, resolved) ? resolved : path; /* a link stays a link */
    struct stat earlier;
    bool exists = stat(target, &earlier) == 0;
    if (exists && !S_ISREG(earlier.st_mode))
        return CGR_FAIL(error, CGR_ERROR_FILE, "%.500s: cannot write: not a regular file", path);

    char temporary[PATH_MAX];
    FILE *file = create_temporary(target, temporary, sizeof temporary);
    if (!file)
        return fail(path, "write", error);
    if (exists)
        (void)fchmod(fileno(file), earlier.st_mode & ACCESSPERMS);

    cgr_status status = fill(file, user, error);
    if (!status && (fflush(file) || ferror(file) || fsync(fileno(file))))
        status = fail(path, "write", error);
    if (fclose(file) && !status)
        status = fail(path, "write", error);
    if (!status && rename(temporary, target))
        status = fail(path, "write", error);
    if (status)
        (void)unlink(temporary);
    return status;
}

const char *cgr_file_beside(cgr_arena *arena, const char *origin, const char *name,
                            cgr_error *error)
{
    const char *slash = origin && name[0] != '/' ? strrchr(origin, '/') : NULL;
    if (!slash)
        return cgr_format(arena, error, "%s", name);
    return cgr_format(arena, error, "%.*s/%s", (int)(slash - origin), origin, name);
}
