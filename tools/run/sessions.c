/* Hands the state from the session for one shape of input to that for the next. */
#include "sessions.h"

enum {
    MAX_SESSIONS = 16,

    /* Of inputs and outputs in all idle sessions. Beside a larger value, tracing anew costs little.
     */
    MAX_IDLE_BYTES = 256 * 1024
};

cgr_status sessions_open(sessions *self, cgr_model *model, const cgr_trace *trace, cgr_error *error)
{
    cgr_trace pattern = *trace;
    pattern.batch = 0;
    *self = (sessions){.cache = cgr_cache_new(model, &pattern, MAX_SESSIONS, error)};
    return self->cache ? CGR_OK : error->status;
}

const cgr_nest *sessions_run(sessions *self, const cgr_nest *value, cgr_error *error)
{
    cgr_session *session = cgr_cache_session(self->cache, value, error);
    bool failed = !session ||
                  (self->current && cgr_session_take_state(session, self->current, error)) ||
                  cgr_session_feed(session, value, error) || cgr_session_run(session, error);
    if (!failed)
        self->current = session;
    else if (self->current) /* Trimming spares the session that was asked for last. */
        self->current = cgr_cache_session(self->cache, cgr_session_inputs(self->current), error);
    cgr_cache_trim(self->cache, MAX_IDLE_BYTES);
    return failed ? NULL : cgr_session_outputs(session);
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
    cgr_session *session = self->current;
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
    cgr_cache_release(self->cache);
}
