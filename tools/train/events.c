/* Events are protocol buffers, framed as TFRecords. */
#include "events.h"

#include "tools/train/event.pb-c.h"

#include <isa-l/crc.h>

#include <endian.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

enum {
    LONGEST_TAG = 256,
    LONGEST_EVENT = 2 * LONGEST_TAG,
    SESSION_START = 1
};

struct event_file {
    const char *path;
    FILE *file;
    int failure; /* the errno of the first */
};

static void write_checked(FILE *file, void *bytes, size_t size)
{
    uint32_t crc = ~crc32_iscsi(bytes, (int)size, UINT32_MAX);
    uint32_t masked = htole32((crc >> 15 | crc << 17) + 0xa282ead8);
    fwrite(bytes, 1, size, file);
    fwrite(&masked, 1, sizeof masked, file);
}

/* Each event is flushed, so that TensorBoard can follow a run. */
static void write_event(event_file *events, Board__Event *event, uint64_t step)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    event->wall_time = (double)now.tv_sec + (double)now.tv_nsec / 1e9;
    event->step = (int64_t)step;

    uint8_t payload[LONGEST_EVENT];
    size_t size = board__event__pack(event, payload);
    uint64_t length = htole64(size);
    write_checked(events->file, &length, sizeof length);
    write_checked(events->file, payload, size);
    if (fflush(events->file) != 0 && !events->failure)
        events->failure = errno;
}

void events_add(event_file *events, const char *group, const char *name, uint64_t step,
                double value)
{
    if (!events)
        return;
    char tag[LONGEST_TAG];
    snprintf(tag, sizeof tag, "%s/%s", group, name);
    Board__Scalar scalar = BOARD__SCALAR__INIT;
    scalar.tag = tag;
    scalar.simple_value = (float)value;
    Board__Summary summary = BOARD__SUMMARY__INIT;
    summary.n_value = 1;
    summary.value = (Board__Scalar *[]){&scalar};
    Board__Event event = BOARD__EVENT__INIT;
    event.summary = &summary;
    write_event(events, &event, step);
}

static void write_opening(event_file *events, uint64_t steps_done)
{
    Board__Event version = BOARD__EVENT__INIT;
    version.file_version = (char[]){"brain.Event:2"};
    write_event(events, &version, 0);

    Board__SessionLog log = BOARD__SESSION_LOG__INIT;
    log.status = SESSION_START;
    Board__Event start = BOARD__EVENT__INIT;
    start.session_log = &log;
    write_event(events, &start, steps_done + 1);
}

/* A folder that cannot be made shows when the file cannot be opened. */
static void make_folders(char *path)
{
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU | S_IRWXG | S_IRWXO);
        *slash = '/';
    }
}

static void close_file(void *file)
{
    fclose(file);
}

event_file *events_open(cgr_arena *arena, const char *folder, uint64_t steps_done, cgr_error *error)
{
    /* TensorBoard looks for "tfevents", and reads a folder's files in the order of their names. */
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char *path = cgr_format(arena, error, "%s/events.out.tfevents.%lld.%09ld.cgraph", folder,
                            (long long)now.tv_sec, now.tv_nsec);
    event_file *events = cgr_alloc(arena, 1, sizeof *events, error);
    if (!path || !events)
        return NULL;
    make_folders(path);
    *events = (event_file){.path = path, .file = fopen(path, "wbxe")};
    if (!events->file)
        events->failure = errno;
    else if (cgr_arena_defer(arena, close_file, events->file, error))
        return NULL;
    else
        write_opening(events, steps_done);
    return events_check(events, error) ? NULL : events;
}

cgr_status events_check(const event_file *events, cgr_error *error)
{
    if (!events || !events->failure)
        return CGR_OK;
    return CGR_FAIL(error, CGR_ERROR_FILE, "%.500s: cannot write: %s", events->path,
                    strerror(events->failure));
}
