/* A border of zeros around a convolution's sources. Without one, each target near an edge has taps
 * of its own, and goes through the weights nearly alone. In a short sequence or a small image that
 * takes longer than to multiply the zeros. */
#ifndef OPS_NETWORKS_BORDER_H
#define OPS_NETWORKS_BORDER_H

#include "sweep.h"

/* All in floats, but for `lines`. */
typedef struct border {
    size_t image_size; /* with the border; 0 if there is none */
    size_t start;      /* of the first source in such an image */
    size_t line_stride;
    size_t lines, line_size; /* of the sources */
} border;

/* If a border gains, sets it and has the planned sweep read bordered images. `work` is that of one
 * tap of one target. */
cgr_status border_plan(border *result, sweep *plan, const window *frame, bool transposed,
                       size_t work, cgr_setup *setup);

/* Both pointers are to the first of all images. */
void border_copy(const border *self, cgr_range images, const float *sources, float *bordered);

#endif
