/* The ops that rest on matrix products and windows. */
#ifndef OPS_NETWORKS_H
#define OPS_NETWORKS_H

#include "../common.h"

extern const cgr_op dense_op;

#define NETWORK_OPS &dense_op

#endif
