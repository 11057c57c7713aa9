/* The width of the panels in which products read their right side. */
#ifndef OPS_KERNELS_PANEL_H
#define OPS_KERNELS_PANEL_H

#include "lanes.h"

enum {
    PANEL_VECTORS = 2,
    PANEL = PANEL_VECTORS * LANES
};

#endif
