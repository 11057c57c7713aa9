/* Visits every target of a window op with the sources that reach it. The targets are the window's
 * positions and the sources the image's pixels, or the reverse if transposed. Targets that use the
 * same taps go together as the rows of a product, so padding need not be stored or multiplied. */
#ifndef OPS_NETWORKS_SWEEP_H
#define OPS_NETWORKS_SWEEP_H

#include "window.h"

enum {
    PATCH_ROWS = 240 /* whole tiles, on every instruction set */
};

/* Along one axis, targets that use the same taps. `source` is that of the first target's first tap.
 */
typedef struct stretch {
    size_t target, targets;
    size_t source;
    int64_t tap, taps;
} stretch;

typedef struct sweep_axis {
    size_t sources, targets, taps;
    size_t target_step, source_step; /* from a target of a stretch to the next */
    size_t spacing;                  /* of the sources, from a tap to the next */
    int64_t tap_step;
    size_t count;
    stretch *stretches;
    size_t reached, most_taps;
} sweep_axis;

typedef struct sweep {
    size_t source_channels, target_channels;
    size_t tap_size; /* in floats of the weights */
    bool join;       /* taps whose sources adjoin may be one segment */

    /* Set by sweep_plan. */
    size_t images;
    sweep_axis y, x;
} sweep;

cgr_status sweep_plan(sweep *plan, const window *frame, bool transposed, cgr_setup *setup);

/* Whether some targets have no source, and so are never visited. */
bool sweep_has_gaps(const sweep *plan);

/* The most segments in a patch. */
static inline size_t sweep_taps(const sweep *plan)
{
    return plan->y.most_taps * plan->x.most_taps;
}

static inline size_t sweep_scratch_size(const sweep *plan)
{
    return 2 * sweep_taps(plan) * sizeof(size_t);
}

/* A patch has up to PATCH_ROWS rows and all four tables of offsets. A is the sources, B the weights
 * and C the targets. Its columns are the targets' channels, and its length counts taps. */
typedef void patch_visitor(const cgr_step *step, const product *patch);

/* Divides the images among threads. `work` is that of one tap of one position. */
void sweep_divide(const sweep *plan, cgr_setup *setup, size_t work);

/* The elements of this part's images, in a tensor of `count`. */
cgr_range sweep_share(const sweep *plan, const cgr_step *step, size_t count);

/* Uses the start of `scratch`. */
void sweep_images(const sweep *plan, cgr_range images, void *scratch, patch_visitor *visit,
                  const cgr_step *step);

#endif
