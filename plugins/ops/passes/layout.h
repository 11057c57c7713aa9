/* A value as the elements that some earlier step wrote, and the order in which its axes lie there.
 * A transposition only changes that order, so it need cost no step until a reader wants another. */
#ifndef OPS_PASSES_LAYOUT_H
#define OPS_PASSES_LAYOUT_H

#include "passes.h"

/* A value's axes, from the outermost in memory to the innermost. */
typedef struct order {
    uint8_t axes[CGR_MAX_RANK];
} order;

typedef struct layout {
    cgr_shape shape; /* as its readers see it */
    order order;
    const cgr_value *stored; /* the elements in that order, under any shape */
} layout;

order order_plain(void);

/* Where this axis stands. */
size_t order_position(order of, size_t axis);

/* Of a value under this shape. It looks through a transposition and the reshapes after it, unless
 * those join axes that lie apart. */
layout layout_of(const cgr_value *value, const cgr_shape *shape);

/* A shape with some axes cut into several. */
typedef struct refinement {
    cgr_shape shape;
    uint8_t origins[CGR_MAX_RANK]; /* the axis that each is a part of */
} refinement;

/* Cuts the axes of a shape wherever one of `other` ends, which has as many elements, and some. Axes
 * of 1 go. Fails if the sizes do not divide one another, or that makes more than `most` axes. */
bool refine(const cgr_shape *shape, const cgr_shape *other, size_t most, refinement *result);

/* Whether the elements lie in this order already. Axes of 1 lie anywhere. */
bool layout_lies_in(const layout *self, order axes);

/* The tensor whose axis i is the value's axis i of this order, with no outer axes. */
const cgr_tensor *layout_arrange(cgr_call *call, const layout *self, order axes);

/* The way back from a tensor whose axes are in this order. */
const cgr_tensor *layout_restore(cgr_call *call, const cgr_tensor *arranged, order axes);

static inline layout layout_at(const cgr_node *node, size_t operand)
{
    return layout_of(node->operands[operand], node->inputs[operand]);
}

static inline bool is_moved(const layout *self)
{
    return !layout_lies_in(self, order_plain());
}

static inline bool keeps_rows(const layout *x)
{
    return x->order.axes[x->shape.rank - 1] == x->shape.rank - 1;
}

/* matrices.c: what the transposes pass returns for these ops. */
const cgr_nest *dense_as_it_lies(cgr_call *call, const cgr_node *node);
const cgr_nest *matmul_as_it_lies(cgr_call *call, const cgr_node *node);

#endif
