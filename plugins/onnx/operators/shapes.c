/* Operators that change a tensor's shape. */
#include "../compute.h"
#include "../translator.h"

static const cgr_tensor *identity(const translation *self)
{
    return self->inputs[0];
}

static const cgr_tensor *flatten(const translation *self)
{
    const cgr_shape *shape = cgr_tensor_shape(self->inputs[0]);
    int64_t given = attribute_integer(self, "axis", 1);
    size_t axis = shape->rank;
    if (given != (int64_t)shape->rank && read_axis(self, given, shape->rank, &axis))
        return NULL;
    return cgr_reshape(
        self->call, self->inputs[0],
        &CGR_SHAPE(cgr_shape_span(shape, 0, axis), cgr_shape_span(shape, axis, shape->rank)));
}

/* A size of 0 copies the input's, unless "allowzero", and one of -1 takes what is left. */
static const cgr_tensor *reshape(const translation *self)
{
    const cgr_tensor *x = self->inputs[0];
    integers given;
    if (read_integers(self, 1, "shape", &given))
        return NULL;
    int64_t sizes[CGR_MAX_RANK + 1]; /* one too many, for read_sizes to refuse */
    size_t rank = given.count < CGR_COUNT(sizes) ? given.count : CGR_COUNT(sizes);
    size_t open = rank;
    for (size_t axis = 0; axis < rank; axis++) {
        sizes[axis] = given.items[axis];
        if (sizes[axis] == 0 && !attribute_integer(self, "allowzero", 0)) {
            if (axis >= tensor_rank(x))
                return CGR_REFUSE(self->call, "%s has no axis %zu to copy",
                                  cgr_shape_label(cgr_tensor_shape(x)).text, axis);
            sizes[axis] = (int64_t)cgr_tensor_shape(x)->dims[axis];
        } else if (sizes[axis] == -1 && open == rank) {
            sizes[open = axis] = 1;
        }
    }
    cgr_shape shape;
    if (read_sizes(self, (integers){true, rank, sizes}, tensor_dtype(x), &shape))
        return NULL;
    if (open < rank && cgr_shape_count(&shape))
        shape.dims[open] = cgr_shape_count(cgr_tensor_shape(x)) / cgr_shape_count(&shape);
    return cgr_reshape(self->call, x, &shape);
}

static const cgr_tensor *squeeze(const translation *self)
{
    const cgr_tensor *x = self->inputs[0];
    cgr_shape shape = *cgr_tensor_shape(x);
    integers axes;
    bool marked[CGR_MAX_RANK];
    if (read_integers(self, 1, "axes", &axes) || read_axes(self, axes, shape.rank, marked))
        return NULL;
    for (size_t axis = shape.rank; axis-- > 0;) {
        if (marked[axis] && shape.dims[axis] != 1)
            return CGR_REFUSE(self->call, "axis %zu of %s is not 1", axis,
                              cgr_shape_label(cgr_tensor_shape(x)).text);
        if (axes.count ? marked[axis] : shape.dims[axis] == 1)
            cgr_shape_remove(&shape, axis);
    }
    return cgr_reshape(self->call, x, &shape);
}

static const cgr_tensor *unsqueeze(const translation *self)
{
    const cgr_tensor *x = self->inputs[0];
    integers axes;
    if (read_integers(self, 1, "axes", &axes))
        return NULL;
    if (!axes.given)
        return CGR_REFUSE(self->call, "lacks its \"axes\"");
    cgr_shape shape = *cgr_tensor_shape(x);
    for (size_t i = 0; i < axes.count; i++)
        if (cgr_shape_insert(&shape, 0, 1, self->call->error))
            return NULL;
    bool marked[CGR_MAX_RANK];
    if (read_axes(self, axes, shape.rank, marked))
        return NULL;
    for (size_t axis = 0, from = 0; axis < shape.rank; axis++)
        shape.dims[axis] = marked[axis] ? 1 : cgr_tensor_shape(x)->dims[from++];
    return cgr_reshape(self->call, x, &shape);
}

static const cgr_tensor *transpose(const translation *self)
{
    size_t rank = tensor_rank(self->inputs[0]);
    integers given = attribute_integers(self, "perm");
    bool marked[CGR_MAX_RANK];
    if (given.given && given.count != rank)
        return CGR_REFUSE(self->call, "\"perm\" has %zu axes, but the input has %zu", given.count,
                          rank);
    if (read_axes(self, given, rank, marked))
        return NULL;
    size_t order[CGR_MAX_RANK] = {0};
    for (size_t i = 0; i < rank; i++)
        order[i] = given.given ? ((size_t)given.items[i] + rank) % rank : rank - 1 - i;
    return compute_transpose(self->call, self->inputs[0], order);
}

static const cgr_tensor *expand(const translation *self)
{
    integers sizes;
    cgr_shape shape;
    if (read_integers(self, 1, "shape", &sizes) ||
        read_sizes(self, sizes, tensor_dtype(self->inputs[0]), &shape))
        return NULL;
    return compute_expand(self->call, self->inputs[0], &shape);
}

const translator shape_translators[] = {
    TRANSLATOR("Expand", expand, 2, 2, NULL),
    TRANSLATOR("Flatten", flatten, 1, 1, TAKES(INTEGER("axis"))),
    TRANSLATOR("Identity", identity, 1, 1, NULL),
    TRANSLATOR("Reshape", reshape, 2, 2, TAKES(INTEGER("allowzero"))),
    TRANSLATOR("Squeeze", squeeze, 1, 2, TAKES(INTEGERS("axes"))),
    TRANSLATOR("Transpose", transpose, 1, 1, TAKES(INTEGERS("perm"))),
    TRANSLATOR("Unsqueeze", unsqueeze, 1, 2, TAKES(INTEGERS("axes"))),
    {0},
};
