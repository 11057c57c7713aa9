/* For the layers that look at all the tensors of a nest together. */
#ifndef LAYERS_LEAVES_H
#define LAYERS_LEAVES_H

#include <cgraph/plugin.h>

typedef cgr_status leaf_visitor(cgr_call *call, void *user, const cgr_tensor *tensor);

/* Visits the tensors in order, those in composites too, and adds the path to an error. It is an
 * error if a leaf is no tensor, or if there are no leaves. */
cgr_status leaves_visit(cgr_call *call, const cgr_nest *value, leaf_visitor *visitor, void *user);

/* The shape of the first tensor with the most outer axes; a scalar's if there is no tensor. */
cgr_status leaves_outermost(cgr_call *call, const cgr_nest *value, cgr_shape *shape);

#endif
