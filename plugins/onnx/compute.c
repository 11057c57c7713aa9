/* Steps on values: element by element, moving and reducing. */
#include "compute.h"

#include <math.h>

static const value *map(cgr_call *call, const char *op, const value *x, cgr_attributes attributes)
{
    return x ? value_like(call, x, cgr_emit(call, op, CGR_INPUTS(x->stored), attributes)) : NULL;
}

const value *compute_unary(cgr_call *call, const char *op, const value *x)
{
    return map(call, op, x, CGR_NO_ATTRIBUTES);
}

const value *compute_affine(cgr_call *call, const value *x, double scale, double offset)
{
    if (scale == 1 && offset == 0)
        return x;
    /* Adding -0 changes no number, while 0 would take the sign from -0. */
    return map(call, "affine", x, CGR_ATTRIBUTES(scale, offset == 0 ? -0.0 : offset));
}

const value *compute_clip(cgr_call *call, const value *x, double low, double high)
{
    if (low == -HUGE_VAL && high == HUGE_VAL)
        return x;
    return map(call, "clip", x, CGR_ATTRIBUTES(low > high ? high : low, high));
}

/* Constants rearrange for nothing, so they never decide the order. */
static size_t cost_to_move(const value *x)
{
    return value_is_constant(x) ? 0 : cgr_shape_count(&x->shape);
}

static order cheapest_order(size_t count, const value *const *operands)
{
    const value *leader = operands[0];
    for (size_t i = 1; i < count; i++)
        if (cost_to_move(operands[i]) > cost_to_move(leader))
            leader = operands[i];
    return leader->order;
}

static const value *broadcast(cgr_call *call, const char *op, size_t count, const value **operands)
{
    if (!operands[0])
        return NULL;
    cgr_shape joined = operands[0]->shape;
    for (size_t i = 1; i < count; i++)
        if (!operands[i] || cgr_shape_broadcast(&joined, &operands[i]->shape, &joined, call->error))
            return NULL;
    for (size_t i = 0; i < count; i++)
        if ((operands[i] = value_widen(call, operands[i], joined.rank)) == NULL)
            return NULL;
    order axes = cheapest_order(count, operands);
    const cgr_tensor *inputs[3];
    for (size_t i = 0; i < count; i++)
        inputs[i] = value_arrange(call, operands[i], axes);
    return value_ordered(call, cgr_emit(call, op, (cgr_inputs){count, inputs}, CGR_NO_ATTRIBUTES),
                         axes);
}

const value *compute_binary(cgr_call *call, const char *op, const value *a, const value *b)
{
    return broadcast(call, op, 2, (const value *[]){a, b});
}

const value *compute_where(cgr_call *call, const value *condition, const value *a, const value *b)
{
    return broadcast(call, "where", 3, (const value *[]){condition, a, b});
}

const value *compute_expand(cgr_call *call, const value *x, const cgr_shape *sizes)
{
    cgr_shape joined;
    if (!x || cgr_shape_broadcast(&x->shape, sizes, &joined, call->error))
        return NULL;
    x = value_widen(call, x, joined.rank);
    if (!x || cgr_shape_equal(&x->shape, &joined))
        return x;
    double dims[CGR_MAX_RANK];
    for (size_t axis = 0; axis < joined.rank; axis++)
        dims[axis] = (double)joined.dims[axis];
    return value_of(call, cgr_emit(call, "expand", CGR_INPUTS(value_tensor(call, x)),
                                   (cgr_attributes){joined.rank, dims}));
}

const value *compute_slice(cgr_call *call, const value *x, size_t axis, size_t start, size_t count,
                           int64_t step)
{
    if (count <= 1)
        step = 1;
    if (!x || (start == 0 && count == x->shape.dims[axis] && step == 1))
        return x;
    const cgr_tensor *part = cgr_emit(call, "slice", CGR_INPUTS(value_arrange(call, x, x->order)),
                                      CGR_ATTRIBUTES((double)order_position(x->order, axis),
                                                     (double)start, (double)count, (double)step));
    return value_ordered(call, part, x->order);
}

const value *compute_concat(cgr_call *call, size_t count, const value *const *parts, size_t axis)
{
    for (size_t i = 0; i < count; i++)
        if (!parts[i])
            return NULL;
    if (count == 1)
        return parts[0];
    const cgr_tensor **inputs = cgr_alloc(call->arena, count, sizeof *inputs, call->error);
    if (!inputs)
        return NULL;
    order axes = cheapest_order(count, parts);
    for (size_t i = 0; i < count; i++)
        if ((inputs[i] = value_arrange(call, parts[i], axes)) == NULL)
            return NULL;
    return value_ordered(call,
                         cgr_emit(call, "concat", (cgr_inputs){count, inputs},
                                  CGR_ATTRIBUTES((double)order_position(axes, axis))),
                         axes);
}

/* The marked axes are brought together, behind the others that precede the last of them. */
const value *compute_reduce(cgr_call *call, const value *x, cgr_reduction kind,
                            const bool marked[CGR_MAX_RANK])
{
    if (!x)
        return NULL;
    size_t end = x->shape.rank;
    while (end && !marked[x->order.axes[end - 1]])
        end--;
    order axes = x->order;
    size_t first = 0, reduced = 1;
    for (size_t i = 0; i < end; i++)
        if (!marked[x->order.axes[i]])
            axes.axes[first++] = x->order.axes[i];
    for (size_t i = 0, next = first; i < end; i++) {
        if (!marked[x->order.axes[i]])
            continue;
        axes.axes[next++] = x->order.axes[i];
        reduced *= x->shape.dims[x->order.axes[i]];
    }
    if (reduced == 1)
        return x;
    return value_ordered(call,
                         cgr_emit(call, "reduce", CGR_INPUTS(value_arrange(call, x, axes)),
                                  CGR_ATTRIBUTES(kind, (double)first, (double)end)),
                         axes);
}

const value *compute_reduce_from(cgr_call *call, const value *x, cgr_reduction kind, size_t first)
{
    bool marked[CGR_MAX_RANK];
    for (size_t axis = 0; axis < CGR_MAX_RANK; axis++)
        marked[axis] = axis >= first;
    return compute_reduce(call, x, kind, marked);
}
