/* A batch of inputs and targets, and the rows of it that one process takes. */
#include "train/train.h"
#include "value/internal.h"

#include <cgraph/structure.h>

#include <string.h>

static cgr_status check_leaf(const cgr_nest *leaf, cgr_error *error)
{
    if (cgr_nest_kind(leaf) == CGR_KIND_TENSOR || cgr_nest_kind(leaf) == CGR_KIND_NONE)
        return CGR_OK;
    return CGR_FAIL(error, CGR_ERROR_VALUE, "expected a tensor, but got %s",
                    cgr_nest_label(leaf).text);
}

static cgr_status mark_leaf(void *user, const cgr_path *path, const cgr_nest *const *items,
                            cgr_error *error)
{
    (void)user, (void)path;
    const cgr_shape *shape = cgr_tensor_shape(items[0]);
    if (shape && shape->rank && !shape->outer)
        cgri_outline_shape(items[0])->outer = 1;
    return check_leaf(items[0], error);
}

static const cgr_nest *read_side(cgri_builder *builder, const char *side, const cgr_space *space,
                                 const cgr_nest *value)
{
    const cgr_nest *outline = cgri_outline(builder, value);
    if (!outline)
        return NULL;
    if (cgr_nest_visit(1, &outline, CGR_EXPAND_COMPOSITES, mark_leaf, NULL, builder->error))
        outline = NULL;
    else if (space)
        outline =
            cgri_outline(builder, cgr_space_read(builder->arena, space, outline, builder->error));
    if (!outline)
        cgr_error_prefix(builder->error, "the %s do not fit: ", side);
    return outline;
}

static cgr_status count_rows(void *user, const cgr_path *path, const cgr_nest *const *items,
                             cgr_error *error)
{
    (void)path;
    size_t *all_rows = user;
    const cgr_shape *shape = cgr_tensor_shape(items[0]);
    if (!shape || !shape->outer)
        return CGR_OK;
    size_t rows = shape->dims[cgri_batch_axis(shape)];
    if (!rows)
        return CGR_FAIL(error, CGR_ERROR_VALUE, "%s has no rows", cgr_shape_label(shape).text);
    if (*all_rows && rows != *all_rows)
        return CGR_FAIL(error, CGR_ERROR_VALUE,
                        "expected %zu rows, as in the leaves before, but got %s", *all_rows,
                        cgr_shape_label(shape).text);
    *all_rows = rows;
    return CGR_OK;
}

static cgr_status shorten(void *user, const cgr_path *path, const cgr_nest *const *items,
                          cgr_error *error)
{
    (void)path, (void)error;
    const cgri_batch *batch = user;
    const cgr_shape *shape = cgr_tensor_shape(items[0]);
    if (shape && shape->outer)
        cgri_outline_shape(items[0])->dims[cgri_batch_axis(shape)] = batch->rows;
    return CGR_OK;
}

static void choose_rows(cgri_batch *batch, size_t rank, size_t ranks)
{
    batch->all_rows += !batch->all_rows;
    batch->first_row = batch->all_rows * rank / ranks;
    batch->rows = batch->all_rows * (rank + 1) / ranks - batch->first_row;
    batch->share = (float)batch->rows / (float)batch->all_rows;
    batch->rows += !batch->rows;
}

static const cgr_nest *pair(const cgri_builder *builder, const cgr_nest *inputs,
                            const cgr_nest *targets)
{
    return cgr_dict_new(builder->arena, 2, CGR_NAMES("inputs", "targets"),
                        CGR_LIST(cgr_nest, inputs, targets), builder->error);
}

const cgr_nest *cgri_batch_trace(cgri_builder *builder, cgri_batch *batch, const cgr_nest *inputs,
                                 const cgr_nest *targets, size_t rank, size_t ranks)
{
    const cgr_model *model = builder->model;
    const cgr_space *space =
        cgri_model_space(model, cgr_component_method(model->root, builder->trace.method));
    batch->given = pair(builder, cgri_outline(builder, inputs), cgri_outline(builder, targets));
    inputs = batch->given ? read_side(builder, "inputs", space, inputs) : NULL;
    const cgr_nest *both =
        inputs ? pair(builder, inputs, read_side(builder, "targets", NULL, targets)) : NULL;
    if (!both || cgr_nest_visit(1, &both, CGR_EXPAND_COMPOSITES, count_rows, &batch->all_rows,
                                builder->error))
        return NULL;
    choose_rows(batch, rank, ranks);
    if (cgr_nest_visit(1, &both, CGR_EXPAND_COMPOSITES, shorten, batch, builder->error))
        return NULL;
    both = cgri_trace_input(builder, both);
    batch->leaves =
        both ? cgr_nest_flatten(builder->arena, both, CGR_EXPAND_COMPOSITES, builder->error) : NULL;
    return batch->leaves ? both : NULL;
}

static cgr_status compare_leaves(void *user, const cgr_path *path, const cgr_nest *const *items,
                                 cgr_error *error)
{
    (void)user, (void)path;
    const cgr_shape *a = cgr_tensor_shape(items[0]);
    const cgr_shape *b = cgr_tensor_shape(items[1]);
    if (a && b ? cgri_same_shape(a, b) : cgr_nest_kind(items[0]) == cgr_nest_kind(items[1]))
        return CGR_OK;
    return CGR_FAIL(error, CGR_ERROR_VALUE, "the shapes differ");
}

bool cgri_batch_fits(const cgri_batch *batch, const cgr_nest *inputs, const cgr_nest *targets)
{
    const cgr_nest *const given[] = {inputs, targets};
    cgr_error error;
    for (size_t side = 0; side < 2; side++)
        if (cgr_nest_visit(2, CGR_LIST(cgr_nest, cgr_nest_item(batch->given, side), given[side]),
                           CGR_EXPAND_COMPOSITES, compare_leaves, NULL, &error))
            return false;
    return true;
}

typedef struct feeding {
    const cgri_batch *batch;
    const cgr_session *session;
    size_t leaf;
} feeding;

/* `shape` is the target's. Its dtype differs from the source's only where a space narrows it. */
static cgr_status copy_rows(const cgri_batch *batch, const cgr_shape *shape, char *target,
                            const cgr_tensor *source, cgr_error *error)
{
    cgr_dtype given = cgr_tensor_shape(source)->dtype;
    if (given != shape->dtype && cgri_narrowing_check(source, error))
        return error->status;
    size_t runs = shape->outer ? cgr_shape_span(shape, 0, cgri_batch_axis(shape)) : 1;
    size_t count = runs ? cgr_shape_count(shape) / runs : 0;
    size_t row_bytes = shape->outer ? count / batch->rows * cgr_dtype_size(given) : 0;
    size_t bytes = count * cgr_dtype_size(shape->dtype);
    for (size_t run = 0; run < runs; run++) {
        void *place = target + run * bytes;
        const void *rows = (const char *)cgr_tensor_data(source) +
                           (run * batch->all_rows + batch->first_row) * row_bytes;
        if (given == shape->dtype)
            memcpy(place, rows, bytes);
        else
            cgri_narrow(place, rows, count);
    }
    return CGR_OK;
}

static cgr_status feed_leaf(void *user, const cgr_path *path, const cgr_nest *const *items,
                            cgr_error *error)
{
    (void)path;
    feeding *self = user;
    const cgr_tensor *slot = cgr_nest_item(self->batch->leaves, self->leaf++);
    const cgr_shape *given = cgr_tensor_shape(items[0]);
    if (given && !cgr_tensor_data(items[0]))
        return CGR_FAIL(error, CGR_ERROR_VALUE, "a shape alone has no data to train on");
    return given ? copy_rows(self->batch, cgr_tensor_shape(slot),
                             cgri_address(self->session, cgri_tensor_symbol(slot)), items[0], error)
                 : CGR_OK;
}

cgr_status cgri_batch_feed(const cgri_batch *batch, const cgr_session *session,
                           const cgr_nest *inputs, const cgr_nest *targets, cgr_error *error)
{
    feeding self = {batch, session, 0};
    cgr_status status = cgr_nest_visit(1, &inputs, CGR_EXPAND_COMPOSITES, feed_leaf, &self, error);
    return status ? status
                  : cgr_nest_visit(1, &targets, CGR_EXPAND_COMPOSITES, feed_leaf, &self, error);
}
