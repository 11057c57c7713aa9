/* What the later layers of the core need of values, beyond the public headers. */
#ifndef CORE_VALUE_INTERNAL_H
#define CORE_VALUE_INTERNAL_H

#include <cgraph/tensor.h>

/* A new tensor with this one's shape and bounds, and no data. */
const cgr_tensor *cgri_tensor_outline(cgr_arena *arena, const cgr_tensor *tensor, cgr_error *error);

/* A scalar to all but messages, which call it "a tensor". */
const cgr_tensor *cgri_tensor_shapeless(cgr_arena *arena, cgr_error *error);

/* The shape of an outline that nobody else has seen yet, to change. */
cgr_shape *cgri_outline_shape(const cgr_tensor *outline);

/* The arena that a nest lives in; NULL for one that needs none. */
const cgr_arena *cgri_nest_arena(const cgr_nest *nest);

/* The tracer's record of a tensor that it made itself; NULL for any other. A copy has none. */
void *cgri_tensor_symbol(const cgr_tensor *tensor);
void cgri_tensor_set_symbol(const cgr_tensor *tensor, void *symbol);

/* Refuses a float64 tensor that holds a finite number too large for float32. */
cgr_status cgri_narrowing_check(const cgr_tensor *tensor, cgr_error *error);

/* For elements that have passed that check. */
void cgri_narrow(float *target, const double *source, size_t count);

/* Equal, and with the same outer axes. */
static inline bool cgri_same_shape(const cgr_shape *a, const cgr_shape *b)
{
    return cgr_shape_equal(a, b) && a->outer == b->outer && a->time_major == b->time_major;
}

/* Of a shape that has outer axes. */
static inline size_t cgri_batch_axis(const cgr_shape *shape)
{
    return shape->outer == 2 && shape->time_major;
}

#endif
