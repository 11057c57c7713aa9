/* Plans a walk. */
#include "walk.h"

static bool continues(const walk_axis *inner, const walk_axis *outer)
{
    for (size_t operand = 0; operand < WALK_OPERANDS; operand++)
        if (outer->strides[operand] != inner->strides[operand] * inner->size)
            return false;
    return true;
}

walk walk_axes(const walk_axis *axes, size_t rank)
{
    walk route = {.rank = 1, .axes = {{.size = 1}}};
    while (rank-- > 0) {
        walk_axis *inner = &route.axes[route.rank - 1];
        if (inner->size == 1)
            *inner = axes[rank];
        else if (continues(inner, &axes[rank]))
            inner->size *= axes[rank].size;
        else if (axes[rank].size != 1)
            route.axes[route.rank++] = axes[rank];
    }
    return route;
}

walk walk_broadcast(const cgr_shape *result, const cgr_shape *const *operands, size_t count)
{
    walk_axis axes[CGR_MAX_RANK] = {0};
    for (size_t operand = 0; operand < count; operand++) {
        cgr_shape aligned = cgr_shape_align(operands[operand], result);
        size_t stride = 1;
        for (size_t axis = result->rank; axis-- > 0; stride *= aligned.dims[axis]) {
            axes[axis].size = result->dims[axis];
            axes[axis].strides[operand] = aligned.dims[axis] == 1 ? 0 : stride;
        }
    }
    return walk_axes(axes, result->rank);
}
