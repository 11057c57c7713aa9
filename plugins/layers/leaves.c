/* Walking the tensors of a nest. */
#include "leaves.h"

typedef struct walk {
    cgr_call *call;
    leaf_visitor *visitor;
    void *user;
    bool found;
} walk;

static cgr_status refuse(const cgr_nest *value, cgr_error *error)
{
    return CGR_FAIL(error, CGR_ERROR_BUILD, "needs tensors to join, but got %s",
                    cgr_nest_label(value).text);
}

static cgr_status visit_leaf(void *user, const cgr_path *path, const cgr_nest *const *items,
                             cgr_error *error)
{
    (void)path;
    walk *state = user;
    if (cgr_nest_kind(items[0]) != CGR_KIND_TENSOR)
        return refuse(items[0], error);
    state->found = true;
    return state->visitor(state->call, state->user, items[0]);
}

cgr_status leaves_visit(cgr_call *call, const cgr_nest *value, leaf_visitor *visitor, void *user)
{
    walk state = {call, visitor, user, false};
    cgr_status status =
        cgr_nest_visit(1, &value, CGR_EXPAND_COMPOSITES, visit_leaf, &state, call->error);
    return status == CGR_OK && !state.found ? refuse(value, call->error) : status;
}

static cgr_status keep_outermost(void *user, const cgr_path *path, const cgr_nest *const *items,
                                 cgr_error *error)
{
    (void)path;
    (void)error;
    const cgr_shape **best = user;
    const cgr_shape *shape = cgr_tensor_shape(items[0]);
    if (shape && (!*best || shape->outer > (*best)->outer))
        *best = shape;
    return CGR_OK;
}

cgr_status leaves_outermost(cgr_call *call, const cgr_nest *value, cgr_shape *shape)
{
    const cgr_shape *best = NULL;
    cgr_status status = cgr_nest_visit(1, &value, CGR_EXPAND_COMPOSITES, keep_outermost,
                                       (void *)&best, call->error);
    *shape = best ? *best : (cgr_shape){0};
    return status;
}
