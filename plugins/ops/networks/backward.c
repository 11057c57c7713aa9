/* The steps that carry a gradient back through a product, a bias and an activation. */
#include "window.h"

#include <string.h>

/* One row for each index of the axes before the last. */
static const cgr_tensor *as_matrix(cgr_call *call, const cgr_tensor *tensor)
{
    const cgr_shape *shape = cgr_tensor_shape(tensor);
    if (!shape)
        return NULL;
    return cgr_reshape(
        call, tensor, &CGR_SHAPE(cgr_shape_span(shape, 0, shape->rank - 1), cgr_shape_last(shape)));
}

const cgr_tensor *product_x_gradient(cgr_call *call, const cgr_tensor *dz, const cgr_tensor *kernel,
                                     bool transposed)
{
    const cgr_tensor *dx = cgr_emit(call, "matmul", CGR_INPUTS(as_matrix(call, dz), kernel),
                                    CGR_ATTRIBUTES(0, !transposed));
    if (!dx)
        return NULL;
    cgr_shape shape = *cgr_tensor_shape(dz);
    shape.dims[shape.rank - 1] = cgr_shape_last(cgr_tensor_shape(dx));
    return cgr_reshape(call, dx, &shape);
}

const cgr_tensor *product_kernel_gradient(cgr_call *call, const cgr_tensor *dz, const cgr_tensor *x)
{
    const cgr_tensor *rows = as_matrix(call, x);
    return cgr_emit(call, "matmul", CGR_INPUTS(rows, as_matrix(call, dz)), CGR_ATTRIBUTES(1, 0));
}

const cgr_tensor *product_bias_gradient(cgr_call *call, const cgr_tensor *dz)
{
    const cgr_tensor *sum =
        cgr_emit(call, "reduce", CGR_INPUTS(as_matrix(call, dz)), CGR_ATTRIBUTES(CGR_SUM, 0, 1));
    return sum ? cgr_reshape(call, sum, &CGR_SHAPE(cgr_shape_last(cgr_tensor_shape(sum)))) : NULL;
}

/* The fused step kept no sum, so it runs again for the slopes that its result does not tell. */
static const cgr_tensor *sum_again(cgr_call *call, const cgr_backward *backward, const char *op)
{
    const cgr_node *node = backward->node;
    double attributes[WINDOW_ATTRIBUTES];
    size_t count = smaller(node->attribute_count, WINDOW_ATTRIBUTES);
    memcpy(attributes, node->attributes, count * sizeof *attributes);
    attributes[0] = CGR_LINEAR;
    return cgr_emit(call, op, (cgr_inputs){node->input_count, backward->inputs},
                    (cgr_attributes){count, attributes});
}

const cgr_tensor *layer_sum_gradient(cgr_call *call, const cgr_backward *backward, const char *op)
{
    cgr_activation kind = (cgr_activation)backward->node->attributes[0];
    double alpha = backward->node->attributes[1];
    const cgr_tensor *dz = backward->output_gradients[0];
    if (kind != CGR_LINEAR) {
        bool needs_sum = slope_needs_input(kind, (float)alpha);
        const cgr_tensor *sum = needs_sum ? sum_again(call, backward, op) : cgr_none();
        dz = cgr_emit(call, "activation_gradient", CGR_INPUTS(dz, backward->outputs[0], sum),
                      CGR_ATTRIBUTES(kind, alpha));
    }
    if (backward->wanted[LAYER_BIAS])
        backward->input_gradients[LAYER_BIAS] = product_bias_gradient(call, dz);
    return dz;
}
