/* Operators that change a tensor's shape. Only Expand takes a step of its own. */
#include "../compute.h"
#include "../translator.h"

static const value *identity(const translation *self)
{
    return self->inputs[0];
}

static const value *flatten(const translation *self)
{
    const cgr_shape *shape = &self->inputs[0]->shape;
    int64_t given = attribute_integer(self, "axis", 1);
    size_t axis = shape->rank;
    if (given != (int64_t)shape->rank && read_axis(self, given, shape->rank, &axis))
        return NULL;
    return value_reshape(
        self->call, self->inputs[0],
        &CGR_SHAPE(cgr_shape_span(shape, 0, axis), cgr_shape_span(shape, axis, shape->rank)));
}

/* A size of 0 copies the input's, unless "allowzero", and one of -1 takes what is left. */
static const value *reshape(const translation *self)
{
    const value *x = self->inputs[0];
    integers given;
    if (read_integers(self, 1, "shape", &given))
        return NULL;
    int64_t sizes[CGR_MAX_RANK + 1]; /* one too many, for read_sizes to refuse */
    size_t rank = given.count < CGR_COUNT(sizes) ? given.count : CGR_COUNT(sizes);
    size_t open = rank;
    for (size_t axis = 0; axis < rank; axis++) {
        sizes[axis] = given.items[axis];
        if (sizes[axis] == 0 && !attribute_integer(self, "allowzero", 0)) {
            if (axis >= x->shape.rank)
                return CGR_REFUSE(self->call, "%s has no axis %zu to copy",
                                  cgr_shape_label(&x->shape).text, axis);
            sizes[axis] = (int64_t)x->shape.dims[axis];
        } else if (sizes[axis] == -1 && open == rank) {
            sizes[open = axis] = 1;
        }
    }
    cgr_shape shape;
    if (read_sizes(self, (integers){true, rank, sizes}, &shape))
        return NULL;
    if (open < rank && cgr_shape_count(&shape))
        shape.dims[open] = cgr_shape_count(&x->shape) / cgr_shape_count(&shape);
    return value_reshape(self->call, x, &shape);
}

static const value *squeeze(const translation *self)
{
    const value *x = self->inputs[0];
    cgr_shape shape = x->shape;
    integers axes;
    bool marked[CGR_MAX_RANK];
    if (read_integers(self, 1, "axes", &axes) || read_axes(self, axes, shape.rank, marked))
        return NULL;
    for (size_t axis = shape.rank; axis-- > 0;) {
        if (marked[axis] && shape.dims[axis] != 1)
            return CGR_REFUSE(self->call, "axis %zu of %s is not 1", axis,
                              cgr_shape_label(&x->shape).text);
        if (axes.count ? marked[axis] : shape.dims[axis] == 1)
            cgr_shape_remove(&shape, axis);
    }
    return value_reshape(self->call, x, &shape);
}

static const value *unsqueeze(const translation *self)
{
    const value *x = self->inputs[0];
    integers axes;
    if (read_integers(self, 1, "axes", &axes))
        return NULL;
    if (!axes.given)
        return CGR_REFUSE(self->call, "lacks its \"axes\"");
    const value *widest = value_widen(self->call, x, x->shape.rank + axes.count);
    bool marked[CGR_MAX_RANK];
    if (!widest || read_axes(self, axes, widest->shape.rank, marked))
        return NULL;
    cgr_shape shape = widest->shape;
    for (size_t axis = 0, from = 0; axis < shape.rank; axis++)
        shape.dims[axis] = marked[axis] ? 1 : x->shape.dims[from++];
    return value_reshape(self->call, x, &shape);
}

static const value *transpose(const translation *self)
{
    size_t rank = self->inputs[0]->shape.rank;
    integers given = attribute_integers(self, "perm");
    bool marked[CGR_MAX_RANK];
    if (given.given && given.count != rank)
        return CGR_REFUSE(self->call, "\"perm\" has %zu axes, but the input has %zu", given.count,
                          rank);
    if (read_axes(self, given, rank, marked))
        return NULL;
    order permutation = order_plain();
    for (size_t i = 0; i < rank; i++)
        permutation.axes[i] =
            (uint8_t)(given.given ? ((size_t)given.items[i] + rank) % rank : rank - 1 - i);
    return value_transpose(self->call, self->inputs[0], permutation);
}

static const value *expand(const translation *self)
{
    integers sizes;
    cgr_shape shape;
    if (read_integers(self, 1, "shape", &sizes) || read_sizes(self, sizes, &shape))
        return NULL;
    return compute_expand(self->call, self->inputs[0], &shape);
}

const translator shape_translators[] = {
    TRANSLATOR("Expand", expand, 2, 2, NULL),
    TRANSLATOR("Flatten", flatten, 1, 1, CGR_NAMES("axis")),
    TRANSLATOR("Identity", identity, 1, 1, NULL),
    TRANSLATOR("Reshape", reshape, 2, 2, CGR_NAMES("allowzero")),
    TRANSLATOR("Squeeze", squeeze, 1, 2, CGR_NAMES("axes")),
    TRANSLATOR("Transpose", transpose, 1, 1, CGR_NAMES("perm")),
    TRANSLATOR("Unsqueeze", unsqueeze, 1, 2, CGR_NAMES("axes")),
    {0},
};
