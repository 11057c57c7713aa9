/* A cache of sessions by input shape, which hand the state from one to the next. */
#include "sessions.h"

#include <string.h>

/* Of inputs and outputs in all idle sessions. Beside a larger value, tracing anew costs little. */
enum {
    MAX_IDLE_BYTES = 256 * 1024
};

static size_t bytes_of(const cgr_nest *nest)
{
    const cgr_shape *shape = cgr_tensor_shape(nest);
    size_t bytes = shape ? cgr_shape_bytes(shape) : 0;
    for (size_t i = 0; i < cgr_nest_size(nest); i++)
        bytes += bytes_of(cgr_nest_item(nest, i));
    return bytes;
}

static void release_item(const cached_session *item)
{
    cgr_session_release(item->session);
    cgr_program_release(item->program);
}

static void keep_first(sessions *self, size_t count)
{
    while (self->count > count)
        release_item(&self->items[--self->count]);
}

static void drop_large_idle(sessions *self)
{
    size_t kept = 1;
    for (size_t bytes = 0; kept < self->count; kept++) {
        bytes += self->items[kept].bytes;
        if (bytes > MAX_IDLE_BYTES)
            break;
    }
    keep_first(self, kept);
}

/* Puts a new session last. */
static cgr_status add_session(sessions *self, const cgr_nest *value, cgr_error *error)
{
    cgr_trace trace = *self->trace;
    trace.input = value;
    cached_session item = {.program = cgr_program_new(self->model, &trace, error)};
    item.session = item.program ? cgr_session_new(item.program, error) : NULL;
    if (!item.session) {
        release_item(&item);
        return error->status;
    }
    item.bytes =
        bytes_of(cgr_session_inputs(item.session)) + bytes_of(cgr_session_outputs(item.session));
    keep_first(self, MAX_SESSIONS - 1);
    self->items[self->count++] = item;
    return CGR_OK;
}

const cgr_nest *sessions_run(sessions *self, const cgr_nest *value, cgr_error *error)
{
    bool started = self->count > 0;
    size_t index = 0;
    while (index < self->count && !cgr_program_fits(self->items[index].program, value))
        index++;
    if (index == self->count) {
        if (add_session(self, value, error))
            return NULL;
        index = self->count - 1;
    }

    cached_session item = self->items[index];
    bool failed =
        (index > 0 && cgr_session_take_state(item.session, self->items[0].session, error)) ||
        cgr_session_feed(item.session, value, error) || cgr_session_run(item.session, error);
    if (!failed) {
        memmove(self->items + 1, self->items, index * sizeof item);
        self->items[0] = item;
    } else if (!started) {
        keep_first(self, 0);
    }
    drop_large_idle(self);
    return failed ? NULL : cgr_session_outputs(item.session);
}

static const size_t *read_rows(cgr_arena *arena, const cgr_nest *list, cgr_error *error)
{
    size_t *rows = cgr_alloc(arena, cgr_nest_size(list), sizeof *rows, error);
    for (size_t i = 0; rows && i < cgr_nest_size(list); i++) {
        const cgr_nest *item = cgr_nest_item(list, i);
        int64_t row = cgr_nest_integer(item);
        if (cgr_nest_kind(item) != CGR_KIND_INTEGER || row < 0 || row > PTRDIFF_MAX)
            return CGR_FAIL_NULL(error, CGR_ERROR_VALUE,
                                 "a row in $reset is an integer from 0, but got %s",
                                 cgr_nest_label(item).text);
        rows[i] = (size_t)row;
    }
    return rows;
}

cgr_status sessions_reset(sessions *self, cgr_arena *scratch, const cgr_nest *request,
                          cgr_error *error)
{
    const cgr_nest *which = cgr_nest_get(request, "$reset");
    if (cgr_nest_size(request) != 1)
        return CGR_FAIL(error, CGR_ERROR_VALUE, "$reset takes no other key beside it, but got %s",
                        cgr_nest_label(request).text);

    /* Before the first value there is no state, and no batch size to hold rows against. */
    cgr_session *session = self->count ? self->items[0].session : NULL;
    if (cgr_nest_flag(which)) {
        if (session)
            cgr_session_reset(session);
        return CGR_OK;
    }
    if (cgr_nest_kind(which) != CGR_KIND_LIST)
        return CGR_FAIL(error, CGR_ERROR_VALUE, "$reset takes true or a list of rows, but got %s",
                        cgr_nest_label(which).text);
    const size_t *rows = read_rows(scratch, which, error);
    if (!rows)
        return error->status;
    return session ? cgr_session_reset_rows(session, cgr_nest_size(which), rows, error) : CGR_OK;
}

void sessions_release(sessions *self)
{
    keep_first(self, 0);
}
