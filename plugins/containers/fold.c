/* Merging the batch and time axes of a value into one, and parting them again. */
#include "fold.h"

typedef struct folding {
    cgr_call *call;
    const cgr_shape *pattern;
} folding;

static cgr_status consider_leaf(void *user, const cgr_path *path, const cgr_nest *const *items,
                                cgr_error *error)
{
    (void)path;
    (void)error;
    const cgr_shape **pattern = user;
    const cgr_shape *shape = cgr_tensor_shape(items[0]);
    if (!shape || (*pattern && (*pattern)->outer == 2))
        return CGR_OK;
    if (shape->outer == 2 || (!*pattern && shape->rank >= 3))
        *pattern = shape;
    return CGR_OK;
}

const cgr_shape *fold_pattern(cgr_call *call, const cgr_nest *value)
{
    const cgr_shape *pattern = NULL;
    if (cgr_nest_visit(1, &value, CGR_EXPAND_COMPOSITES, consider_leaf, (void *)&pattern,
                       call->error) != CGR_OK)
        return NULL;
    if (!pattern)
        return CGR_REFUSE(call, "folding needs a batch and a time axis, but got %s",
                          cgr_nest_label(value).text);
    return pattern;
}

static const cgr_nest *fold_leaf(void *user, const cgr_path *path, const cgr_nest *const *items,
                                 cgr_error *error)
{
    (void)path;
    const folding *fold = user;
    const cgr_shape *pattern = fold->pattern;
    const cgr_shape *shape = cgr_tensor_shape(items[0]);
    if (!shape || shape->outer < (pattern->outer == 2 ? 2 : 0))
        return items[0];
    if (shape->rank < 2 || shape->dims[0] != pattern->dims[0] ||
        shape->dims[1] != pattern->dims[1] || shape->time_major != pattern->time_major)
        return CGR_FAIL_NULL(error, CGR_ERROR_BUILD,
                             "folding needs the batch and time axes of %s, but got %s",
                             cgr_shape_label(pattern).text, cgr_shape_label(shape).text);

    cgr_shape folded = *shape;
    cgr_shape_remove(&folded, 1);
    folded.dims[0] = cgr_shape_span(shape, 0, 2);
    folded.outer = 1;
    folded.time_major = false;
    return cgr_reshape(fold->call, items[0], &folded);
}

static const cgr_nest *unfold_leaf(void *user, const cgr_path *path, const cgr_nest *const *items,
                                   cgr_error *error)
{
    (void)path;
    const folding *fold = user;
    const cgr_shape *pattern = fold->pattern;
    const cgr_shape *shape = cgr_tensor_shape(items[0]);
    if (!shape)
        return items[0];
    if (shape->rank == 0 || shape->outer == 2 || shape->dims[0] != cgr_shape_span(pattern, 0, 2))
        return CGR_FAIL_NULL(error, CGR_ERROR_BUILD,
                             "unfolding needs one outer axis of %zu x %zu rows, but got %s",
                             pattern->dims[0], pattern->dims[1], cgr_shape_label(shape).text);

    cgr_shape unfolded = *shape;
    if (cgr_shape_insert(&unfolded, 1, pattern->dims[1], error) != CGR_OK)
        return NULL;
    unfolded.dims[0] = pattern->dims[0];
    unfolded.outer = 2;
    unfolded.time_major = pattern->time_major;
    return cgr_reshape(fold->call, items[0], &unfolded);
}

static const cgr_nest *map_leaves(cgr_call *call, const cgr_nest *value, const cgr_shape *pattern,
                                  cgr_mapper *mapper)
{
    folding fold = {call, pattern};
    return cgr_nest_map(call->arena, 1, &value, CGR_EXPAND_COMPOSITES, mapper, &fold, call->error);
}

const cgr_nest *fold_time(cgr_call *call, const cgr_nest *value, const cgr_shape *pattern)
{
    return map_leaves(call, value, pattern, fold_leaf);
}

const cgr_nest *unfold_time(cgr_call *call, const cgr_nest *value, const cgr_shape *pattern)
{
    return map_leaves(call, value, pattern, unfold_leaf);
}
