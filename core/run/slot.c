/* How a host reaches a session's inputs and outputs. */
#include "run/session.h"

#include <cgraph/structure.h>

#include <string.h>

static void *find_slot(const cgr_nest *slots, const char *side, const char *path, cgr_dtype dtype,
                       size_t count, cgr_error *error)
{
    const cgr_nest *slot = cgr_nest_at(slots, path, error);
    if (!slot) {
        cgr_error_prefix(error, "no such %s: ", side);
        return NULL;
    }
    const cgr_shape *shape = cgr_tensor_shape(slot);
    if (!shape || shape->dtype != dtype || cgr_shape_count(shape) != count)
        return CGR_FAIL_NULL(error, CGR_ERROR_VALUE, "the %s \"%.200s\" is %s, not %zu of %s", side,
                             path, cgr_nest_label(slot).text, count, cgr_dtype_name(dtype));
    return cgr_tensor_data(slot);
}

void *cgr_session_input(cgr_session *session, const char *path, cgr_dtype dtype, size_t count,
                        cgr_error *error)
{
    return find_slot(session->inputs, "input", path, dtype, count, error);
}

const void *cgr_session_output(const cgr_session *session, const char *path, cgr_dtype dtype,
                               size_t count, cgr_error *error)
{
    return find_slot(session->outputs, "output", path, dtype, count, error);
}

const cgr_nest *cgr_session_inputs(const cgr_session *session)
{
    return session->inputs;
}

const cgr_nest *cgr_session_outputs(const cgr_session *session)
{
    return session->outputs;
}

static cgr_status check_data(void *user, const cgr_path *path, const cgr_nest *const *items,
                             cgr_error *error)
{
    (void)user, (void)path;
    if (cgr_tensor_shape(items[0]) && !cgr_tensor_data(items[0]))
        return CGR_FAIL(error, CGR_ERROR_VALUE, "a shape alone has no data to copy");
    return CGR_OK;
}

static cgr_status copy_leaf(void *user, const cgr_path *path, const cgr_nest *const *items,
                            cgr_error *error)
{
    (void)user, (void)path, (void)error;
    const cgr_shape *shape = cgr_tensor_shape(items[0]);
    if (shape)
        memmove(cgr_tensor_data(items[0]), cgr_tensor_data(items[1]), cgr_shape_bytes(shape));
    return CGR_OK;
}

cgr_status cgri_copy_into(const cgr_nest *target, const cgr_nest *source, cgr_error *error)
{
    if (!source || cgri_match_shapes(target, source, error) ||
        cgr_nest_visit(1, &source, CGR_EXPAND_COMPOSITES, check_data, NULL, error))
        return error->status;
    return cgr_nest_visit(2, CGR_LIST(cgr_nest, target, source), CGR_EXPAND_COMPOSITES, copy_leaf,
                          NULL, error);
}

cgr_status cgr_session_feed(cgr_session *session, const cgr_nest *value, cgr_error *error)
{
    return cgri_copy_into(session->inputs, value, error);
}
