/* Fills a dense result from a strided view of the first input, whatever the dtype. */
#ifndef OPS_COPY_H
#define OPS_COPY_H

#include "common.h"
#include "walk.h"

#include <string.h>

/* The view has the result's axes, the outermost first, with the input's strides as those of
 * operand 0. It starts at the element `offset`. */
cgr_status prepare_copy(cgr_setup *setup, const walk_axis *axes, size_t offset);
cgr_status run_copy(const cgr_step *step);

/* The axes of a dense tensor, as such a view. */
void dense_axes(const cgr_shape *shape, walk_axis *axes);

/* The usual widths are moves and not calls. */
static inline void copy_item(void *to, const void *from, size_t width)
{
    if (width == 4)
        memcpy(to, from, 4);
    else if (width == 8)
        memcpy(to, from, 8);
    else if (width == 1)
        memcpy(to, from, 1);
    else
        memcpy(to, from, width);
}

#endif
