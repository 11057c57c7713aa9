/* A space may give the result a time axis that the targets' source knows nothing of. Broadcasting
 * lines outer axes up first, so a loss needs both sides to agree on them. */
#include "train/train.h"

#include <cgraph/structure.h>

typedef struct alignment {
    cgr_call *call;
    const cgr_shape *timed; /* the first leaf of either side with batch and time */
    const cgr_shape *model; /* a leaf of the result that starts with the same two sizes */
    bool ambiguous;         /* another such leaf has other outer axes */
} alignment;

static bool starts_alike(const cgr_shape *shape, const cgr_shape *timed)
{
    return shape && shape->outer && shape->rank >= 2 && shape->dims[0] == timed->dims[0] &&
           shape->dims[1] == timed->dims[1];
}

static cgr_status find_timed(void *user, const cgr_path *path, const cgr_nest *const *items,
                             cgr_error *error)
{
    (void)path, (void)error;
    alignment *self = user;
    const cgr_shape *shape = cgr_tensor_shape(items[0]);
    if (!self->timed && shape && shape->outer == 2)
        self->timed = shape;
    return CGR_OK;
}

static cgr_status find_model(void *user, const cgr_path *path, const cgr_nest *const *items,
                             cgr_error *error)
{
    (void)path, (void)error;
    alignment *self = user;
    const cgr_shape *shape = cgr_tensor_shape(items[0]);
    if (starts_alike(shape, self->timed)) {
        self->ambiguous |= self->model && self->model->outer != shape->outer;
        self->model = shape;
    }
    return CGR_OK;
}

static const cgr_nest *align_leaf(void *user, const cgr_path *path, const cgr_nest *const *items,
                                  cgr_error *error)
{
    (void)path, (void)error;
    const alignment *self = user;
    const cgr_shape *given = cgr_tensor_shape(items[0]);
    if (!starts_alike(given, self->timed) || given->outer == self->model->outer)
        return items[0];
    cgr_shape shape = *given;
    shape.outer = self->model->outer;
    shape.time_major = self->model->time_major;
    return cgr_reshape(self->call, items[0], &shape);
}

const cgr_nest *cgri_align_targets(cgr_call *call, const cgr_nest *result, const cgr_nest *targets)
{
    const unsigned flags = CGR_EXPAND_COMPOSITES;
    alignment self = {.call = call};
    if (cgr_nest_visit(1, &result, flags, find_timed, &self, call->error) ||
        cgr_nest_visit(1, &targets, flags, find_timed, &self, call->error) ||
        (self.timed && cgr_nest_visit(1, &result, flags, find_model, &self, call->error)))
        return NULL;
    if (!self.model || self.ambiguous)
        return targets;
    return cgr_nest_map(call->arena, 1, &targets, flags, align_leaf, &self, call->error);
}
