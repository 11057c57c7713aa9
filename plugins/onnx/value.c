/* Values, and the order of their axes in memory. */
#include "value.h"

#include <math.h>
#include <string.h>

order order_plain(void)
{
    order plain;
    for (uint8_t axis = 0; axis < CGR_MAX_RANK; axis++)
        plain.axes[axis] = axis;
    return plain;
}

size_t order_position(order of, size_t axis)
{
    size_t position = 0;
    while (of.axes[position] != axis)
        position++;
    return position;
}

order order_ending_with(const value *x, size_t axis)
{
    order moved = x->order;
    for (size_t i = order_position(moved, axis); i + 1 < x->shape.rank; i++)
        moved.axes[i] = moved.axes[i + 1];
    moved.axes[x->shape.rank - 1] = (uint8_t)axis;
    return moved;
}

static cgr_shape shape_in(const cgr_shape *shape, order axes)
{
    cgr_shape arranged = *shape;
    for (size_t i = 0; i < shape->rank; i++)
        arranged.dims[i] = shape->dims[axes.axes[i]];
    return arranged;
}

/* Lists the axes that are not 1, which alone decide where an element lies, and counts them. */
static size_t long_axes(const cgr_shape *shape, order axes, order *listed)
{
    size_t count = 0;
    for (size_t i = 0; i < shape->rank; i++)
        if (shape->dims[axes.axes[i]] != 1)
            listed->axes[count++] = axes.axes[i];
    return count;
}

static const value *kept(const cgr_call *call, const value *made)
{
    return made->stored ? cgr_duplicate(call->arena, made, 1, sizeof *made, call->error) : NULL;
}

const value *value_ordered(cgr_call *call, const cgr_tensor *tensor, order axes)
{
    if (!tensor)
        return NULL;
    const cgr_shape *shape = cgr_tensor_shape(tensor);
    value made = {
        .shape = {.dtype = shape->dtype, .rank = shape->rank}, .order = axes, .stored = tensor};
    for (size_t i = 0; i < shape->rank; i++)
        made.shape.dims[axes.axes[i]] = shape->dims[i];
    return kept(call, &made);
}

const value *value_of(cgr_call *call, const cgr_tensor *tensor)
{
    return value_ordered(call, tensor, order_plain());
}

const value *value_like(cgr_call *call, const value *x, const cgr_tensor *stored)
{
    if (!x || !stored)
        return NULL;
    value made = {.shape = x->shape, .order = x->order, .stored = stored};
    made.shape.dtype = cgr_tensor_shape(stored)->dtype;
    return kept(call, &made);
}

bool value_lies_in(const value *x, order axes)
{
    order own, wanted;
    size_t count = long_axes(&x->shape, x->order, &own);
    long_axes(&x->shape, axes, &wanted);
    return memcmp(own.axes, wanted.axes, count) == 0;
}

const cgr_tensor *value_arrange(cgr_call *call, const value *x, order axes)
{
    if (!x)
        return NULL;
    bool ready = value_lies_in(x, axes);
    cgr_shape shape = shape_in(&x->shape, ready ? axes : x->order);
    const cgr_tensor *tensor = cgr_reshape(call, x->stored, &shape);
    if (ready)
        return tensor;
    double permutation[CGR_MAX_RANK];
    for (size_t i = 0; i < shape.rank; i++)
        permutation[i] = (double)order_position(x->order, axes.axes[i]);
    return cgr_emit(call, "transpose", CGR_INPUTS(tensor),
                    (cgr_attributes){shape.rank, permutation});
}

const cgr_tensor *value_tensor(cgr_call *call, const value *x)
{
    return value_arrange(call, x, order_plain());
}

const value *value_transpose(cgr_call *call, const value *x, order permutation)
{
    if (!x)
        return NULL;
    value view = *x;
    view.shape = shape_in(&x->shape, permutation);
    view.unflattened = NULL;
    for (size_t i = 0; i < x->shape.rank; i++)
        view.order.axes[i] = (uint8_t)order_position(permutation, x->order.axes[i]);
    return kept(call, &view);
}

/* Carries the order of `x` over to `view`, if their shapes differ only in axes of 1. */
static bool keeps_order(const value *x, value *view)
{
    order before, after, stored;
    size_t count = long_axes(&x->shape, order_plain(), &before);
    if (count != long_axes(&view->shape, order_plain(), &after))
        return false;
    for (size_t i = 0; i < count; i++)
        if (x->shape.dims[before.axes[i]] != view->shape.dims[after.axes[i]])
            return false;
    long_axes(&x->shape, x->order, &stored);
    for (size_t i = 0; i < count; i++)
        view->order.axes[after.axes[i]] = after.axes[order_position(before, stored.axes[i])];
    return true;
}

const value *value_reshape(cgr_call *call, const value *x, const cgr_shape *shape)
{
    if (!x)
        return NULL;
    value view = *x;
    view.shape = *shape;
    view.shape.dtype = x->shape.dtype;
    view.order = order_plain();
    if (keeps_order(x, &view))
        return kept(call, &view);
    if (!value_lies_in(x, order_plain()))
        view = (value){.shape = view.shape, .order = view.order, .unflattened = x};
    view.stored = cgr_reshape(call, value_tensor(call, x), shape);
    return kept(call, &view);
}

const value *value_unsqueeze(cgr_call *call, const value *x, size_t axis)
{
    if (!x)
        return NULL;
    cgr_shape shape = x->shape;
    return cgr_shape_insert(&shape, axis, 1, call->error) ? NULL : value_reshape(call, x, &shape);
}

const value *value_squeeze(cgr_call *call, const value *x, size_t axis)
{
    if (!x)
        return NULL;
    cgr_shape shape = x->shape;
    cgr_shape_remove(&shape, axis);
    return value_reshape(call, x, &shape);
}

const value *value_widen(cgr_call *call, const value *x, size_t rank)
{
    while (x && x->shape.rank < rank)
        x = value_unsqueeze(call, x, 0);
    return x;
}

const value *value_cast(cgr_call *call, const value *x, cgr_dtype dtype)
{
    if (!x || x->shape.dtype == dtype)
        return x;
    return value_like(call, x, cgr_cast(call, x->stored, dtype));
}

const value *value_real(cgr_call *call, double number)
{
    return value_of(call, cgr_scalar(call, (float)number));
}

const value *value_integer(cgr_call *call, int64_t number, cgr_dtype dtype)
{
    const cgr_shape shape = {.dtype = CGR_INT64};
    return value_cast(
        call, value_of(call, cgr_tensor_new(call->arena, &shape, &number, call->error)), dtype);
}

const value *value_range(cgr_call *call, size_t count)
{
    const cgr_shape shape = {.dtype = CGR_INT64, .rank = 1, .dims = {count}};
    const cgr_tensor *range = cgr_tensor_new(call->arena, &shape, NULL, call->error);
    int64_t *numbers = cgr_tensor_data(range);
    for (size_t i = 0; range && i < count; i++)
        numbers[i] = (int64_t)i;
    return value_of(call, range);
}

double value_number(const value *x)
{
    bool lone = x->shape.dtype == CGR_FLOAT32 && cgr_shape_count(&x->shape) == 1;
    return lone ? cgr_tensor_number(x->stored, 0) : (double)NAN;
}
