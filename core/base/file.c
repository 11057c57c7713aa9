/* Reading and replacing files. */
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40, /* in one chain, as in Linux */
    MOST_ATTEMPTS = 1000
};

static cgr_status fail(const char *path, const char *action, cgr_error *error)
{
    return CGR_FAIL(error, CGR_ERROR_FILE, "%.500s: cannot %s: %s", path, action, strerror(errno));
}

static void close_file(void *file)
{
    (void)fclose(file);
}

cgr_status cgri_file_may_read(const cgr_arena *arena, const char *path, cgr_error *error)
{
    const cgr_config *config = cgr_arena_config(arena);
    return config->may_read ? config->may_read(config->user, path, error) : CGR_OK;
}

static FILE *open_file(const cgr_arena *arena, const char *path, cgr_error *error)
{
    if (cgri_file_may_read(arena, path, error))
        return NULL;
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
    FILE *file = open_file(arena, path, error);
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
    FILE *file = open_file(arena, path, error);
    if (!file)
        return error->status;
    cgr_text text = {.arena = arena, .error = error};
    cgr_status status = read_all(file, path, limit, &text);
    close_file(file);
    *content = (cgr_string){text.bytes, text.size};
    return status;
}

/* Puts `name` where cgr_file_beside would, without an arena. `path` may be `origin`. */
static bool place_beside(char path[static PATH_MAX], const char *origin, const char *name)
{
    const char *slash = name[0] != '/' ? strrchr(origin, '/') : NULL;
    size_t kept = slash ? (size_t)(slash + 1 - origin) : 0;
    if (kept + strlen(name) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    memmove(path, origin, kept);
    memcpy(path + kept, name, strlen(name) + 1);
    return true;
}

cgr_status cgri_file_target(const char *path, char target[static PATH_MAX], cgr_error *error)
{
    errno = ENOENT;
    bool fits = *path && place_beside(target, "", path);
    for (int links = 0; fits && links <= MOST_LINKS; links++) {
        char next[PATH_MAX];
        ssize_t size = readlink(target, next, sizeof next - 1);
        if (size < 0)
            return CGR_OK;
        next[size] = '\0';
        errno = ELOOP;
        fits = place_beside(target, target, next);
    }
    return fail(path, "write", error);
}

/* mkstemp would ignore the umask, so names are tried in turn until one is free. They hold nothing
 * of the target's name, which may be as long as a name can be. */
static int create_temporary(const char *target, char path[static PATH_MAX], mode_t mode)
{
    int descriptor = -1;
    errno = EEXIST;
    for (int attempt = 0; descriptor < 0 && errno == EEXIST && attempt < MOST_ATTEMPTS; attempt++) {
        char name[64];
        (void)snprintf(name, sizeof name, "cgraph.%d-%d.part", (int)getpid(), attempt);
        if (place_beside(path, target, name))
            descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    }
    return descriptor;
}

/* Only root may give a file away, and some file systems have no owners or modes at all. */
static void inherit(int descriptor, const struct stat *earlier)
{
    const uid_t owners[] = {earlier->st_uid, (uid_t)-1};
    for (size_t i = 0; i < CGR_COUNT(owners); i++)
        if (fchown(descriptor, owners[i], earlier->st_gid) == 0)
            break;
    (void)fchmod(descriptor, earlier->st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
}

/* `earlier` is the file that it will replace, or NULL. */
static FILE *open_temporary(const char *target, char path[static PATH_MAX],
                            const struct stat *earlier)
{
    int descriptor = create_temporary(target, path, earlier ? 0600 : 0666);
    if (descriptor < 0)
        return NULL;
    if (earlier)
        inherit(descriptor, earlier);
    FILE *file = fdopen(descriptor, "wb");
    if (!file) {
        (void)close(descriptor);
        (void)unlink(path);
    }
    return file;
}

/* Until then a power cut can undo the rename. A folder that may be written but not read cannot be
 * synced, and neither can those of some file systems. */
static cgr_status sync_folder(const char *target, char folder[static PATH_MAX], cgr_error *error)
{
    int descriptor =
        place_beside(folder, target, ".") ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    bool synced = descriptor >= 0 && fsync(descriptor) == 0;
    cgr_status status = synced || errno == EACCES || errno == EINVAL
                            ? CGR_OK
                            : fail(target, "sync its folder", error);
    if (descriptor >= 0)
        (void)close(descriptor);
    return status;
}

cgr_status cgr_file_replace(const char *path,
                            cgr_status (*fill)(FILE *file, void *user, cgr_error *error),
                            void *user, cgr_error *error)
{
    struct stat earlier;
    bool exists = stat(path, &earlier) == 0;
    if (!exists && errno != ENOENT)
        return fail(path, "write", error);
    if (exists && !S_ISREG(earlier.st_mode))
        return CGR_FAIL(error, CGR_ERROR_FILE, "%.500s: cannot write: not a regular file", path);

    char target[PATH_MAX];
    char temporary[PATH_MAX];
    if (cgri_file_target(path, target, error))
        return CGR_ERROR_FILE;
    FILE *file = open_temporary(target, temporary, exists ? &earlier : NULL);
    if (!file)
        return fail(path, "write", error);

    cgr_status status = fill(file, user, error);
    if (!status && (fflush(file) || ferror(file) || fsync(fileno(file))))
        status = fail(path, "write", error);
    if (fclose(file) && !status)
        status = fail(path, "write", error);
    if (!status && rename(temporary, target))
        status = fail(path, "write", error);
    if (status)
        (void)unlink(temporary);
    return status ? status : sync_folder(target, temporary, error);
}

const char *cgr_file_beside(cgr_arena *arena, const char *origin, const char *name,
                            cgr_error *error)
{
    const char *slash = origin && name[0] != '/' ? strrchr(origin, '/') : NULL;
    if (!slash)
        return cgr_format(arena, error, "%s", name);
    return cgr_format(arena, error, "%.*s/%s", (int)(slash - origin), origin, name);
}
