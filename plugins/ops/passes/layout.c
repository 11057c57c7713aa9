/* Finding the order in which a value's axes lie, and bringing them into another. */
#include "layout.h"

#include <string.h>

order order_plain(void)
{
    order result;
    for (uint8_t axis = 0; axis < CGR_MAX_RANK; axis++)
        result.axes[axis] = axis;
    return result;
}

size_t order_position(order of, size_t axis)
{
    size_t position = 0;
    while (of.axes[position] != axis)
        position++;
    return position;
}

/* Gives each axis of `shape` its stride among the elements that a transposition reads. Fails where
 * an axis takes in several of the transposition's that are no neighbours there. */
static bool find_strides(const cgr_node *transposition, const cgr_shape *shape, size_t *strides)
{
    const cgr_shape *source = transposition->inputs[0];
    size_t next = source->rank, size = 1, stride = 1; /* of the run that is being used up */
    for (size_t axis = shape->rank; axis-- > 0;) {
        while (size % shape->dims[axis] != 0) {
            size_t from = (size_t)transposition->attributes[--next];
            size_t own = cgr_shape_span(source, from + 1, source->rank);
            if (size > 1 && source->dims[from] > 1 && own != size * stride)
                return false;
            stride = size > 1 ? stride : own;
            size *= source->dims[from];
        }
        strides[axis] = stride;
        stride *= shape->dims[axis];
        size /= shape->dims[axis];
    }
    return true;
}

layout layout_of(const cgr_value *value, const cgr_shape *shape)
{
    layout self = {*shape, order_plain(), value};
    const cgr_node *transposition = viewed(value)->producer;
    size_t strides[CGR_MAX_RANK];
    if (!is_op(transposition, &transpose_op) || !cgr_shape_count(shape) ||
        !find_strides(transposition, shape, strides))
        return self;

    /* Axes of 1 keep their places. */
    uint8_t *axes = self.order.axes;
    for (size_t i = 0; i < shape->rank; i++) {
        for (size_t k = i + 1; k < shape->rank && shape->dims[i] > 1; k++) {
            if (shape->dims[k] == 1 || strides[axes[k]] < strides[axes[i]])
                continue;
            uint8_t outer = axes[k];
            axes[k] = axes[i];
            axes[i] = outer;
        }
    }
    self.stored = transposition->operands[0];
    return self;
}

bool refine(const cgr_shape *shape, const cgr_shape *other, size_t most, refinement *result)
{
    *result = (refinement){.shape = {.dtype = shape->dtype}};
    size_t next = 0, size = 1; /* what is left of the other's axis */
    for (uint8_t axis = 0; axis < shape->rank; axis++) {
        for (size_t left = shape->dims[axis]; left > 1;) {
            while (size == 1)
                size = other->dims[next++];
            size_t part = smaller(left, size);
            if (left % part != 0 || size % part != 0 || result->shape.rank == most)
                return false;
            result->origins[result->shape.rank] = axis;
            result->shape.dims[result->shape.rank++] = part;
            left /= part;
            size /= part;
        }
    }
    return true;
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

bool layout_lies_in(const layout *self, order axes)
{
    order own, wanted;
    size_t count = long_axes(&self->shape, self->order, &own);
    long_axes(&self->shape, axes, &wanted);
    return memcmp(own.axes, wanted.axes, count) == 0;
}

const cgr_tensor *layout_arrange(cgr_call *call, const layout *self, order axes)
{
    bool ready = layout_lies_in(self, axes);
    cgr_shape shape = self->shape;
    double permutation[CGR_MAX_RANK];
    for (size_t i = 0; i < shape.rank; i++) {
        shape.dims[i] = self->shape.dims[(ready ? axes : self->order).axes[i]];
        permutation[i] = (double)order_position(self->order, axes.axes[i]);
    }
    const cgr_tensor *tensor = plain(call, self->stored->tensor, &shape);
    return ready ? tensor
                 : cgr_emit(call, "transpose", CGR_INPUTS(tensor),
                            (cgr_attributes){shape.rank, permutation});
}

const cgr_tensor *layout_restore(cgr_call *call, const cgr_tensor *arranged, order axes)
{
    const cgr_shape *shape = cgr_tensor_shape(arranged);
    if (!shape)
        return NULL;
    layout made = {*shape, axes, &(const cgr_value){.tensor = arranged}};
    for (size_t i = 0; i < shape->rank; i++)
        made.shape.dims[axes.axes[i]] = shape->dims[i];
    return layout_arrange(call, &made, order_plain());
}
