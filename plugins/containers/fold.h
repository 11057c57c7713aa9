/* Merging the batch and time axes of a value into one, and parting them again. Both are views. */
#ifndef CONTAINERS_FOLD_H
#define CONTAINERS_FOLD_H

#include <cgraph/plugin.h>

/* The shape of the leaf whose first two axes stand for the value's batch and time. That is the
 * first with two outer axes, or else, as data without a space has only one, the first of rank 3
 * or more. */
const cgr_shape *fold_pattern(cgr_call *call, const cgr_nest *value);

/* [B,T,…] to [B·T,…]. Where time is declared, a leaf without it, such as a state, is left alone. */
const cgr_nest *fold_time(cgr_call *call, const cgr_nest *value, const cgr_shape *pattern);

/* [B·T,…] to [B,T,…] on every leaf. */
const cgr_nest *unfold_time(cgr_call *call, const cgr_nest *value, const cgr_shape *pattern);

#endif
