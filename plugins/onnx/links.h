/* Axes that an operator carries from an input to an output form one class, which collects what the
 * graph says about any of them. An axis of size 1 joins none: a reshape hides where it goes. */
#ifndef ONNX_LINKS_H
#define ONNX_LINKS_H

#include "compute.h"
#include "rows.h"

enum {
    CELL_ROWS = 1,    /* the batch of a recurrent operator */
    PRODUCT_ROWS = 2, /* the rows of a product's left side */
    LEADING = 4,      /* the first of an input's several axes */
    MIXED = 8,        /* cut, joined or summed over, as a batch is not */
    LOST = 16         /* read or made by an operator that has no rule */
};

typedef struct axis_class {
    struct axis_class *parent; /* NULL in the one that stands for the class */
    unsigned marks;
} axis_class;

struct axis_links {
    cgr_call *call;
    const cgr_tensor *const *wires; /* of the frame at hand */
    axis_class **classes;           /* by wire and axis */
    cgr_map *by_tensor;             /* the same classes, which so pass into bodies and out */
    const cgr_shape *input;         /* the first; NULL without one */
    size_t cell_rows;               /* the largest batch of a recurrent operator, or 0 */
};

static inline const cgr_shape *shape_of(const axis_links *self, const wire *of)
{
    return cgr_tensor_shape(self->wires[of->index]);
}

/* A constant may serve in unrelated places, so it must not link them. */
static inline bool varies(const axis_links *self, const wire *of)
{
    return of && of->needed && !tensor_is_constant(self->wires[of->index]);
}

/* NULL for an axis that takes no part. */
static inline axis_class *class_of(axis_links *self, const wire *of, size_t axis)
{
    if (!varies(self, of) || axis >= shape_of(self, of)->rank || shape_of(self, of)->dims[axis] < 2)
        return NULL;
    axis_class *found = &self->classes[of->index][axis];
    for (; found->parent; found = found->parent)
        if (found->parent->parent)
            found->parent = found->parent->parent;
    return found;
}

static inline void mark(axis_links *self, const wire *of, size_t axis, unsigned marks)
{
    axis_class *found = class_of(self, of, axis);
    if (found)
        found->marks |= marks;
}

/* An axis that changes its size on the way is mixed. */
static inline void carry(axis_links *self, const wire *from, size_t axis, const wire *to,
                         size_t place)
{
    axis_class *source = class_of(self, from, axis), *target = class_of(self, to, place);
    if (!source || !varies(self, to) || source == target)
        return;
    if (!target || shape_of(self, from)->dims[axis] != shape_of(self, to)->dims[place]) {
        source->marks |= MIXED;
        return;
    }
    source->marks |= target->marks;
    target->parent = source;
}

/* The first `count` axes, to those from `place` on. */
static inline void carry_first(axis_links *self, const wire *from, size_t count, const wire *to,
                               size_t place)
{
    for (size_t axis = 0; axis < count; axis++)
        carry(self, from, axis, to, place + axis);
}

static inline size_t rank_of(const axis_links *self, const wire *of)
{
    return of && of->needed ? shape_of(self, of)->rank : 0;
}

/* Links the axes of a node's inputs and outputs. */
void links_follow(axis_links *self, const node *each);

#endif
