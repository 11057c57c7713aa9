/* How a window slides over images: the attributes that convolutions and pools share. */
#ifndef OPS_NETWORKS_WINDOW_H
#define OPS_NETWORKS_WINDOW_H

#include "networks.h"

#define WINDOW_NAMES \
    "stride_y", "stride_x", "top", "left", "bottom", "right", "dilation_y", "dilation_x"

/* Two attributes of the op's own come before the window's, and one after. Pairs are y, then x. */
enum {
    STRIDES = 2,
    PADDING_BEFORE = 4,
    PADDING_AFTER = 6,
    DILATIONS = 8,
    AFTER_WINDOW = 10,
    WINDOW_ATTRIBUTES
};

/* Tap t of position p lies on pixel p·stride − before + t·dilation, if the image has one there.
 * Each number fits int32, so no product of two overflows. */
typedef struct window_axis {
    int64_t pixels, positions, taps;
    int64_t stride, dilation, before, after;
} window_axis;

typedef struct window {
    size_t images;
    window_axis axes[2];
} window;

typedef enum window_use {
    WINDOW_PADDED,    /* the input has the pixels */
    WINDOW_CROPPED,   /* the same, and padding may be negative */
    WINDOW_TRANSPOSED /* the input has the positions, and padding may be negative */
} window_use;

/* Checks a node's attributes against its first input and the window's height and width. */
cgr_status window_read(const cgr_node *node, window_use use, double height, double width,
                       window *result, cgr_error *error);

/* The shape of the side that the first input is not. */
cgr_shape window_result(const cgr_node *node, window_use use, const window *frame, size_t channels);

/* From the first tap to the last. */
static inline int64_t window_extent(const window_axis *axis)
{
    return (axis->taps - 1) * axis->dilation + 1;
}

#endif
