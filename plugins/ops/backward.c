/* What the ops' gradients share. */
#include "common.h"

const cgr_tensor *output_gradient(cgr_call *call, const cgr_backward *backward)
{
    return cgr_reshape(call, cgr_cast(call, backward->output_gradients[0], CGR_FLOAT32),
                       backward->node->outputs);
}

/* One step for each run of axes along which `shape` was repeated. */
static const cgr_tensor *sum_repeats(cgr_call *call, const cgr_tensor *gradient,
                                     const cgr_shape *shape)
{
    const cgr_shape *full = cgr_tensor_shape(gradient);
    if (!full || cgr_shape_count(full) == cgr_shape_count(shape))
        return gradient;
    cgr_shape aligned = cgr_shape_align(shape, full);
    for (size_t first = 0, end = 0; first < full->rank; first = ++end) {
        while (end < full->rank && aligned.dims[end] == 1)
            end++;
        if (cgr_shape_span(full, first, end) != 1)
            gradient = cgr_emit(call, "reduce", CGR_INPUTS(gradient),
                                CGR_ATTRIBUTES(CGR_SUM, (double)first, (double)end));
    }
    return gradient;
}

void give_gradient(cgr_call *call, const cgr_backward *backward, size_t input,
                   const cgr_tensor *gradient)
{
    const cgr_shape *shape = backward->node->inputs[input];
    gradient = cgr_cast(call, sum_repeats(call, gradient, shape), shape->dtype);
    backward->input_gradients[input] = cgr_reshape(call, gradient, shape);
}

const cgr_tensor *emit_expand(cgr_call *call, const cgr_tensor *x, const cgr_shape *sizes)
{
    double attributes[CGR_MAX_RANK];
    for (size_t axis = 0; axis < sizes->rank; axis++)
        attributes[axis] = (double)sizes->dims[axis];
    return cgr_emit(call, "expand", CGR_INPUTS(x), (cgr_attributes){sizes->rank, attributes});
}

const cgr_tensor *emit_scaled(cgr_call *call, const cgr_tensor *x, double factor)
{
    return factor == 1 ? x : cgr_emit(call, "affine", CGR_INPUTS(x), CGR_ATTRIBUTES(factor));
}

const cgr_tensor *emit_where(cgr_call *call, const cgr_tensor *condition, const cgr_tensor *a,
                             const cgr_tensor *b)
{
    return cgr_emit(call, "where", CGR_INPUTS(condition, a, b), CGR_NO_ATTRIBUTES);
}
