/* The plugin's ops, and the checks and preparations that several of them share. */
#ifndef OPS_COMMON_H
#define OPS_COMMON_H

#include "kernels/kernels.h"

#include <cgraph/op.h>

extern const cgr_op cast_op, negate_op, abs_op, affine_op, clip_op, activation_op;
extern const cgr_op add_op, subtract_op, multiply_op, divide_op;
extern const cgr_op concat_op, softmax_op, argmax_op;

/* Fails an `infer`. */
#define REFUSE(error, ...) CGR_FAIL(error, CGR_ERROR_BUILD, __VA_ARGS__)

/* An attribute that picks one of `count` things must be a whole number below that. */
cgr_status check_choice(double attribute, size_t count, const char *name, cgr_error *error);

/* Of the two attributes `kind` and `alpha`. */
cgr_status check_activation(const double *attributes, cgr_error *error);

/* A tensor with only outer axes has no last axis to work on. */
cgr_status check_last_axis(const cgr_shape *shape, cgr_error *error);

/* Gives the step a copy of this plan. */
cgr_status keep_plan(cgr_setup *setup, const void *plan, size_t size);

/* A `prepare` whose plan is the table of kernels. */
cgr_status prepare_kernels(cgr_setup *setup);

/* Has `run` find this input packed, as the B of a product. */
cgr_status pack_matrix(cgr_setup *setup, size_t input, const matrix_layout *layout);

#endif
