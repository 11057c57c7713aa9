/* Products take in the transpositions before them: by a flag, or by weights in another order. */
#include "layout.h"

/* A matrix as products take it: transposed, if that is how it lies. */
static const cgr_tensor *matrix(cgr_call *call, const cgr_node *node, size_t operand, double *flip)
{
    layout x = layout_at(node, operand);
    order swapped = order_plain();
    swapped.axes[x.shape.rank - 2]++;
    swapped.axes[x.shape.rank - 1]--;
    if (!is_moved(&x) || !layout_lies_in(&x, swapped))
        return plain(call, operand_of(node, operand), &x.shape);
    *flip = *flip == 0;
    return layout_arrange(call, &x, swapped);
}

const cgr_nest *matmul_as_it_lies(cgr_call *call, const cgr_node *node)
{
    double flips[2] = {node->attributes[0], node->attributes[1]};
    const cgr_tensor *a = matrix(call, node, 0, &flips[0]), *b = matrix(call, node, 1, &flips[1]);
    if (flips[0] == node->attributes[0] && flips[1] == node->attributes[1])
        return cgr_none();
    return cgr_emit(call, "matmul", CGR_INPUTS(a, b), (cgr_attributes){2, flips});
}

/* Of an image that was flattened from some axis on, and lies with the axes before that in place:
 * that axis. Otherwise the rank. */
static size_t flattened_from(const layout *image, size_t features)
{
    size_t rank = image->shape.rank, first = rank - 1;
    while (first && cgr_shape_span(&image->shape, first, rank) != features)
        first--;
    order wanted = order_plain();
    for (size_t i = 0, next = first; i < rank; i++)
        if (image->order.axes[i] >= first)
            wanted.axes[next++] = image->order.axes[i];
    bool found = cgr_shape_span(&image->shape, first, rank) == features;
    return found && layout_lies_in(image, wanted) ? first : rank;
}

/* The kernel with its features in the order that the image's elements have in memory. */
static const cgr_tensor *reordered(cgr_call *call, const cgr_tensor *kernel, bool flipped,
                                   const layout *image, size_t first)
{
    const cgr_shape *matrix_shape = cgr_tensor_shape(kernel);
    cgr_shape split = {.rank = image->shape.rank - first + 1};
    double permutation[CGR_MAX_RANK];
    size_t units = flipped ? 0 : split.rank - 1;
    split.dims[units] = matrix_shape->dims[!flipped];
    permutation[units] = (double)units;
    for (size_t i = 0, next = flipped; i < image->shape.rank; i++) {
        size_t axis = image->order.axes[i];
        if (axis < first)
            continue;
        split.dims[axis - first + flipped] = image->shape.dims[axis];
        permutation[next++] = (double)(axis - first + flipped);
    }
    const cgr_tensor *moved =
        cgr_emit(call, "transpose", CGR_INPUTS(cgr_reshape(call, kernel, &split)),
                 (cgr_attributes){split.rank, permutation});
    return cgr_reshape(call, moved, matrix_shape);
}

const cgr_nest *dense_as_it_lies(cgr_call *call, const cgr_node *node)
{
    layout x = layout_at(node, LAYER_X);
    const cgr_value *flat = viewed(node->operands[LAYER_X]);
    layout image = layout_of(flat, shape_of(flat));
    if (is_moved(&image) && keeps_rows(&image) &&
        cgr_shape_last(&image.shape) == cgr_shape_last(&x.shape))
        x = image; /* the same rows, before a reshape joined their axes */
    double attributes[] = {node->attributes[0], node->attributes[1], node->attributes[2] != 0};
    const cgr_tensor *kernel = matrix(call, node, LAYER_KERNEL, &attributes[2]);
    order axes = is_moved(&x) && keeps_rows(&x) ? x.order : order_plain();
    const cgr_tensor *rows = NULL;
    if (is_moved(&x) && keeps_rows(&x)) {
        rows = layout_arrange(call, &x, axes);
    } else if (kernel && is_moved(&image) && is_worth_copying(node->operands[LAYER_KERNEL]) &&
               image.shape.rank < cgr_arena_config(call->arena)->max_rank) {
        size_t first = flattened_from(&image, cgr_shape_last(&x.shape));
        if (first < image.shape.rank) {
            rows = plain(call, image.stored->tensor, &x.shape);
            kernel = reordered(call, kernel, attributes[2] != 0, &image, first);
        }
    }
    if (!rows && (attributes[2] != 0) == (node->attributes[2] != 0))
        return cgr_none();
    rows = rows ? rows : operand_of(node, LAYER_X);
    const cgr_tensor *result =
        cgr_emit(call, "dense", CGR_INPUTS(rows, kernel, operand_of(node, LAYER_BIAS)),
                 (cgr_attributes){3, attributes});
    return in_place_of(call, node, layout_restore(call, result, axes));
}
