/* Following a value's elements back through the steps that only move them. */
#include "strides.h"

/* Bounds the time that a pass spends on each node. */
enum {
    MOST_STEPS = 24
};

static bool append(strided *self, stretch loop)
{
    if (loop.size == 1)
        return true;
    if (self->count && self->loops[self->count - 1].stride == loop.size * loop.stride)
        loop.size *= self->loops[--self->count].size;
    if (self->count == CGR_COUNT(self->loops))
        return false;
    self->loops[self->count++] = loop;
    return true;
}

strided strided_whole(const cgr_value *value)
{
    strided self = {value, .scale = 1};
    append(&self, (stretch){count_of(value), 1});
    return self;
}

/* The loops, cut at the ends of a shape's axes. Axis i has those from first[i] to first[i + 1]. */
typedef struct cut {
    stretch loops[3 * CGR_MAX_RANK];
    size_t first[CGR_MAX_RANK + 1];
} cut;

static bool cut_into(const strided *self, const cgr_shape *shape, cut *parts)
{
    size_t count = 0, next = 0;
    stretch rest = {1, 0};
    for (size_t axis = 0; axis < shape->rank; axis++) {
        parts->first[axis] = count;
        for (size_t size = shape->dims[axis], taken; size > 1; size /= taken) {
            rest = rest.size > 1 ? rest : self->loops[next++];
            taken = smaller(size, rest.size);
            if (!taken || size % taken || rest.size % taken)
                return false;
            rest.size /= taken;
            parts->loops[count++] = (stretch){taken, rest.size * rest.stride};
        }
    }
    parts->first[shape->rank] = count;
    return true;
}

/* Axis i becomes the shape's axis `axes[i]`, or without that list stays. An axis whose size is
 * another in `sizes` is cut short or, if it was 1, repeated. */
static bool rebuild(strided *self, const cgr_shape *shape, const double *axes,
                    const cgr_shape *sizes, size_t start)
{
    cut parts;
    if (!cut_into(self, shape, &parts))
        return false;
    strided made = {self->stored, self->offset, .scale = self->scale};
    for (size_t i = 0; i < shape->rank; i++) {
        size_t axis = axes ? (size_t)axes[i] : i;
        size_t first = parts.first[axis], end = parts.first[axis + 1];
        if (sizes->dims[axis] != shape->dims[axis]) {
            size_t stride = first < end ? parts.loops[first].stride : 0;
            made.offset += start * stride;
            if (end - first > 1 || !append(&made, (stretch){sizes->dims[axis], stride}))
                return false;
            continue;
        }
        for (; first < end; first++)
            if (!append(&made, parts.loops[first]))
                return false;
    }
    *self = made;
    return true;
}

bool strided_transpose(strided *self, const cgr_shape *shape, const double *axes)
{
    return rebuild(self, shape, axes, shape, 0);
}

bool strided_expand(strided *self, const cgr_shape *shape, const cgr_shape *expanded)
{
    return rebuild(self, shape, NULL, expanded, 0);
}

bool strided_axes(const strided *self, const cgr_shape *shape, size_t *strides)
{
    cut parts;
    if (!cut_into(self, shape, &parts))
        return false;
    for (size_t axis = 0; axis < shape->rank; axis++) {
        size_t count = parts.first[axis + 1] - parts.first[axis];
        if (count > 1)
            return false;
        strides[axis] = count ? parts.loops[parts.first[axis]].stride : 0;
    }
    return true;
}

double scaling_factor(const cgr_node *node)
{
    double number = NAN;
    if (is_op(node, &affine_op) && node->attributes[1] == 0)
        number = node->attributes[0];
    else if (is_op(node, &divide_op))
        number = lone_number(node->operands[1]);
    if (!isgreater(fabs(number), 1e-4) || !isless(fabs(number), 1e4))
        return NAN;
    return is_op(node, &divide_op) ? 1 / number : number;
}

static bool follow(strided *self, const cgr_node *node)
{
    const cgr_shape *shape = node->inputs[0];
    if (is_op(node, &transpose_op))
        return strided_transpose(self, shape, node->attributes);
    if (is_op(node, &expand_op))
        return strided_expand(self, shape, node->outputs);
    if (is_op(node, &slice_op))
        return rebuild(self, shape, NULL, node->outputs, (size_t)node->attributes[1]);
    self->scale *= is_view(node) ? 1 : scaling_factor(node);
    return true;
}

static strided trace(const cgr_value *value, bool scales, size_t steps)
{
    const cgr_node *node = value->producer;
    bool moves = is_view(node) || is_op(node, &transpose_op) || is_op(node, &expand_op) ||
                 (is_op(node, &slice_op) && (node->attributes[3] == 0 || node->attributes[3] == 1));
    bool scaled = scales && !isnan(scaling_factor(node));
    if (!steps || !(moves || scaled))
        return strided_whole(value);
    strided self = trace(node->operands[0], scales && !scaled, steps - 1);
    if (follow(&self, node))
        return self;
    self = strided_whole(node->operands[0]);
    return follow(&self, node) ? self : strided_whole(value);
}

strided strided_trace(const cgr_value *value, bool scales)
{
    return trace(value, scales, MOST_STEPS);
}
