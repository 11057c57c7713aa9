/* A value as a walk over the elements that some earlier step wrote. Reshapes, transpositions,
 * slices and expansions only change the walk. */
#ifndef OPS_PASSES_STRIDES_H
#define OPS_PASSES_STRIDES_H

#include "passes.h"

typedef struct stretch {
    size_t size, stride;
} stretch;

typedef struct strided {
    const cgr_value *stored;
    size_t offset;
    double scale; /* that each element has been multiplied by */

    /* Nested loops over the value's elements, the outermost first. None has size 1, and no two
     * neighbours could be one. */
    size_t count;
    stretch loops[2 * CGR_MAX_RANK];
} strided;

/* The value's own elements, of which there must be some. */
strided strided_whole(const cgr_value *value);

/* Looks back through as many steps as it can, and with `scales` also through one that scales. */
strided strided_trace(const cgr_value *value, bool scales);

/* Each of these takes the value to have the given shape. It fails, and changes nothing, where an
 * axis ends in the middle of a loop whose size it does not divide. */
bool strided_transpose(strided *self, const cgr_shape *shape, const double *axes);
bool strided_expand(strided *self, const cgr_shape *shape, const cgr_shape *expanded);

/* Also fails unless one stride serves each axis. That of an axis of 1 is 0. */
bool strided_axes(const strided *self, const cgr_shape *shape, size_t *strides);

/* What the node multiplies its first operand by; NaN if it does anything else, or if the factor is
 * so large or small that applying it elsewhere could overflow. */
double scaling_factor(const cgr_node *node);

#endif
