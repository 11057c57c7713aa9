/* What the convolutions share with their gradients. */
#ifndef OPS_NETWORKS_CONV_H
#define OPS_NETWORKS_CONV_H

#include "border.h"

enum {
    GROUPS = AFTER_WINDOW
};

typedef struct conv_plan {
    const kernel_table *kernels;
    sweep sweep;
    border border;
    size_t groups;
    size_t depth, width; /* a group's source and target channels */
    bool depthwise;      /* each channel is a group, so the kernel serves unpacked */

    size_t panel_rows, matrix_size; /* of one packed matrix of the kernel */
    product pointwise;              /* in place of the sweep, for a window of one pixel */
} conv_plan;

/* Checks that the attribute `groups` divides these channels. */
cgr_status conv_check_groups(const cgr_node *node, size_t channels, cgr_error *error);

/* All but what depends on the kernel's layout. */
conv_plan conv_plan_of(const cgr_setup *setup, size_t source_channels, size_t target_channels);

static inline size_t conv_groups(const cgr_node *node)
{
    return node->attributes[GROUPS] != 0 ? (size_t)node->attributes[GROUPS] : 1;
}

/* A convolution's `data`. */
static inline window_use conv_use(const cgr_node *node)
{
    return *(const window_use *)node->data;
}

cgr_status conv_window(const cgr_node *node, window *frame, cgr_error *error);

cgr_status conv_gradient(cgr_call *call, const cgr_backward *backward);

/* For sweep_divide. */
static inline size_t conv_tap_work(const conv_plan *plan)
{
    return plan->groups * plan->depth * plan->width + plan->sweep.target_channels;
}

#endif
