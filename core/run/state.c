/* Resetting, reading, writing and handing over a session's state. */
#include "run/session.h"
#include "value/internal.h"

#include <string.h>

const cgr_nest *cgr_session_state(const cgr_session *session)
{
    return session->state;
}

cgr_status cgr_session_set_state(cgr_session *session, const cgr_nest *state, cgr_error *error)
{
    if (cgri_copy_into(session->state, state, error))
        return cgr_error_prefix(error, "the state does not fit: ");
    session->fresh = false;
    return CGR_OK;
}

void cgr_session_reset(cgr_session *session)
{
    for (const cgri_state *state = session->program->states; state; state = state->next)
        memset(cgri_address(session, state->value), 0, state->value->bytes);
    session->fresh = true;
}

/* State without a batch axis is one row. */
static size_t rows_of(const cgri_state *state)
{
    return state->batch_axis == CGR_NO_AXIS
               ? 1
               : cgr_tensor_shape(state->value->tensor)->dims[state->batch_axis];
}

/* Without state, the rows are those of the input's first tensor. */
static size_t input_rows(const cgr_nest *input)
{
    const cgr_shape *shape = cgr_tensor_shape(input);
    if (shape)
        return shape->outer ? shape->dims[cgri_batch_axis(shape)] : 1;
    size_t rows = 0;
    for (size_t i = 0; !rows && i < cgr_nest_size(input); i++)
        rows = input_rows(cgr_nest_item(input, i));
    return rows;
}

static void clear_row(const cgr_session *session, const cgri_state *state, size_t row)
{
    const cgr_shape *shape = cgr_tensor_shape(state->value->tensor);
    size_t runs =
        state->batch_axis == CGR_NO_AXIS ? 1 : cgr_shape_span(shape, 0, state->batch_axis);
    size_t bytes = runs ? state->value->bytes / runs / rows_of(state) : 0;
    char *data = cgri_address(session, state->value);
    for (size_t run = 0; run < runs; run++)
        memset(data + (run * rows_of(state) + row) * bytes, 0, bytes);
}

cgr_status cgr_session_reset_rows(cgr_session *session, size_t count, const size_t *rows,
                                  cgr_error *error)
{
    const cgri_state *states = session->program->states;
    size_t limit = states ? SIZE_MAX : input_rows(session->inputs);
    for (const cgri_state *state = states; state; state = state->next)
        limit = rows_of(state) < limit ? rows_of(state) : limit;
    for (size_t i = 0; i < count; i++)
        if (rows[i] >= limit)
            return CGR_FAIL(error, CGR_ERROR_VALUE, "cannot reset row %zu: the batch has %zu",
                            rows[i], limit);
    for (const cgri_state *state = states; state; state = state->next)
        for (size_t i = 0; i < count; i++)
            clear_row(session, state, rows[i]);
    return CGR_OK;
}

static const cgr_tensor *counterpart(const cgr_session *from, const cgri_state *state)
{
    return from->fresh ? NULL : cgr_nest_get(cgr_nest_get(from->state, state->place), state->name);
}

/* An input of another structure can leave state out, which would be lost without a word. */
static cgr_status check_none_lost(const cgr_session *session, const cgr_session *from,
                                  cgr_error *error)
{
    for (const cgri_state *state = from->program->states; state && !from->fresh;
         state = state->next)
        if (!cgr_nest_get(cgr_nest_get(session->state, state->place), state->name))
            return CGR_FAIL(error, CGR_ERROR_VALUE,
                            "this input has no place for the state \"%.80s\" of %.200s; the "
                            "input's structure can change only after a full reset",
                            state->name, state->place[0] ? state->place : "the model");
    return CGR_OK;
}

cgr_status cgr_session_take_state(cgr_session *session, const cgr_session *from, cgr_error *error)
{
    if (session == from)
        return CGR_OK;
    if (check_none_lost(session, from, error))
        return error->status;
    for (const cgri_state *state = session->program->states; state; state = state->next) {
        const cgr_tensor *earlier = counterpart(from, state);
        if (earlier &&
            !cgr_shape_equal(cgr_tensor_shape(earlier), cgr_tensor_shape(state->value->tensor)))
            return CGR_FAIL(error, CGR_ERROR_VALUE,
                            "the state \"%.80s\" of %.200s is %s, but this input needs %s; the "
                            "batch size can change only after a full reset",
                            state->name, state->place[0] ? state->place : "the model",
                            cgr_nest_label(earlier).text,
                            cgr_nest_label(state->value->tensor).text);
    }
    cgr_session_reset(session);
    for (const cgri_state *state = session->program->states; state; state = state->next) {
        const cgr_tensor *earlier = counterpart(from, state);
        if (earlier)
            memcpy(cgri_address(session, state->value), cgr_tensor_data(earlier),
                   state->value->bytes);
    }
    session->fresh = from->fresh;
    session->seed = from->seed;
    session->runs = from->runs;
    return CGR_OK;
}
