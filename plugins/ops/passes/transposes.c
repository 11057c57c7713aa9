/* Sinks transpositions: a step that can work on elements in any order takes them as they lie, and
 * the transposition follows it. Two that meet become one, or none. So channels stay last from one
 * convolution to the next. */
#include "../networks/attention.h"
#include "layout.h"

#include <string.h>

/* The node again, with `x`, whose axes are in this order, for its first operand. */
static const cgr_tensor *emit_in(cgr_call *call, const cgr_node *node, order axes,
                                 const cgr_tensor *x, cgr_attributes attributes)
{
    const cgr_tensor *operands[3] = {x};
    for (size_t k = 1; k < node->input_count; k++)
        operands[k] = operand_of(node, k);
    const cgr_inputs inputs = {node->input_count, operands};
    return layout_restore(call, cgr_emit(call, node->op->name, inputs, attributes), axes);
}

static const cgr_nest *compose(cgr_call *call, const cgr_node *node)
{
    layout x = layout_at(node, 0);
    order axes = order_plain();
    for (size_t i = 0; i < x.shape.rank; i++)
        axes.axes[i] = (uint8_t)node->attributes[i];
    bool gains = x.stored != node->operands[0] || layout_lies_in(&x, axes);
    return gains ? layout_arrange(call, &x, axes) : cgr_none();
}

/* Broadcast operands get the result's rank, or that of its finer axes if there are such. */
static layout joined_layout(const cgr_node *node, size_t operand, const refinement *finer)
{
    if (is_op(node, &concat_op))
        return layout_at(node, operand);
    cgr_shape aligned = cgr_shape_align(node->inputs[operand], node->outputs);
    if (!finer)
        return layout_of(node->operands[operand], &aligned);
    cgr_shape cut = finer->shape;
    cut.dtype = aligned.dtype;
    for (size_t i = 0; i < cut.rank; i++)
        cut.dims[i] = aligned.dims[finer->origins[i]] == 1 ? 1 : cut.dims[i];
    return layout_of(node->operands[operand], &cut);
}

/* Constants are rearranged only once, so the largest of the other operands decides the order. */
static size_t find_leader(const cgr_node *node)
{
    size_t leader = 0, most = 0;
    for (size_t k = 0; k < node->input_count; k++) {
        size_t cost = is_constant(node->operands[k]) ? 0 : count_of(node->operands[k]);
        leader = cost > most ? k : leader;
        most = cost > most ? cost : most;
    }
    return leader;
}

/* A reshape may have joined axes that lie apart. An element-wise step can take them one by one,
 * which costs nothing if its other operands are constants. */
static bool part_axes(cgr_call *call, const cgr_node *node, size_t leader, refinement *finer)
{
    const cgr_value *source = viewed(node->operands[leader]);
    size_t count = cgr_shape_count(node->outputs);
    for (size_t k = 0; k < node->input_count; k++)
        if (k != leader && !is_constant(node->operands[k]))
            return false;
    return is_op(source->producer, &transpose_op) && count > 1 && count_of(source) == count &&
           refine(node->outputs, shape_of(source), cgr_arena_config(call->arena)->max_rank, finer);
}

/* For element-wise steps and concat. */
static const cgr_nest *join(cgr_call *call, const cgr_node *node)
{
    bool concat = is_op(node, &concat_op);
    size_t largest = find_leader(node);
    layout leader = joined_layout(node, largest, NULL);
    refinement parts;
    const refinement *finer = NULL;
    if (!concat && !is_moved(&leader) && part_axes(call, node, largest, &parts)) {
        finer = &parts;
        leader = joined_layout(node, largest, finer);
    }
    if (!is_moved(&leader) ||
        (!concat && cgr_shape_count(&leader.shape) != cgr_shape_count(node->outputs)))
        return cgr_none();
    const cgr_tensor **operands =
        cgr_alloc(call->arena, node->input_count, sizeof *operands, call->error);
    if (!operands)
        return NULL;
    for (size_t k = 0; k < node->input_count; k++) {
        layout operand = joined_layout(node, k, finer);
        operands[k] = layout_arrange(call, &operand, leader.order);
    }
    double axis = concat ? (double)order_position(leader.order, (size_t)node->attributes[0]) : 0;
    const cgr_tensor *result =
        cgr_emit(call, node->op->name, (cgr_inputs){node->input_count, operands},
                 concat ? (cgr_attributes){1, &axis} : attributes_of(node));
    return in_place_of(call, node, layout_restore(call, result, leader.order));
}

/* Also for a gather by a list of indices, which leaves the axes in place too. */
static const cgr_nest *slice(cgr_call *call, const cgr_node *node, const layout *x)
{
    const double *given = node->attributes;
    double axis = (double)order_position(x->order, (size_t)given[0]);
    return emit_in(call, node, x->order, layout_arrange(call, x, x->order),
                   is_op(node, &gather_op) ? CGR_ATTRIBUTES(axis, given[1])
                                           : CGR_ATTRIBUTES(axis, given[1], given[2], given[3]));
}

/* The reduced axes may lie in any order, as long as no other comes between them. */
static const cgr_nest *reduce(cgr_call *call, const cgr_node *node, const layout *x)
{
    size_t first = x->shape.rank, end = 0, between = 1;
    size_t from = (size_t)node->attributes[1], to = (size_t)node->attributes[2];
    for (size_t i = 0; i < x->shape.rank; i++) {
        size_t axis = x->order.axes[i];
        if (axis < from || axis >= to || x->shape.dims[axis] == 1)
            continue;
        first = smaller(first, i);
        end = i + 1;
    }
    for (size_t i = first; i < end; i++)
        between *= x->shape.dims[x->order.axes[i]];
    if (!end || between != cgr_shape_span(&x->shape, from, to))
        return cgr_none();
    return emit_in(call, node, x->order, layout_arrange(call, x, x->order),
                   CGR_ATTRIBUTES(node->attributes[0], (double)first, (double)end));
}

static bool works_on_rows(const cgr_node *node)
{
    return is_op(node, &layer_norm_op) || is_op(node, &softmax_op) || is_op(node, &log_softmax_op);
}

/* Rows that each hold all the places of some channels, where the channels lie last. That is how
 * exporters spell group and instance normalisation. */
static const cgr_nest *normalize_groups(cgr_call *call, const cgr_node *node)
{
    const cgr_value *source = viewed(node->operands[0]);
    const cgr_shape *shape = shape_of(source);
    size_t row = cgr_shape_last(node->outputs), count = count_of(source);
    const order channels_last = {{0, 2, 1}};
    bool rms = node->attributes[1] != 0;
    if (node->operands[1] || node->operands[2] || rms || !count)
        return cgr_none();
    for (size_t end = 1; end < shape->rank; end++) {
        for (size_t first = 0; first < end; first++) {
            size_t channels = cgr_shape_span(shape, first, end);
            size_t places = cgr_shape_span(shape, end, shape->rank);
            layout x = layout_of(source, &CGR_SHAPE(count / channels / places, channels, places));
            if (!is_moved(&x) || !layout_lies_in(&x, channels_last) || row % places != 0 ||
                channels * places % row != 0 || channels > INT32_MAX)
                continue;
            size_t groups = channels * places / row;
            const cgr_tensor *y =
                cgr_emit(call, "group_norm", CGR_INPUTS(layout_arrange(call, &x, channels_last)),
                         CGR_ATTRIBUTES(CGR_LINEAR, 0, (double)groups, node->attributes[0]));
            return in_place_of(call, node, layout_restore(call, y, channels_last));
        }
    }
    return cgr_none();
}

/* The op takes the batch and the positions in either order. */
static const cgr_nest *attention(cgr_call *call, const cgr_node *node)
{
    order swapped = order_plain();
    swapped.axes[0]++;
    swapped.axes[1]--;
    layout keys = layout_at(node, KEYS);
    if (keys.shape.rank != 3 || !is_moved(&keys) || !layout_lies_in(&keys, swapped))
        return cgr_none();
    const cgr_tensor *operands[ATTENTION_INPUTS];
    for (size_t k = 0; k < ATTENTION_INPUTS; k++)
        operands[k] = operand_of(node, k);
    for (size_t k = QUERIES; k <= VALUES; k++) {
        layout heads = layout_at(node, k);
        operands[k] = layout_arrange(call, &heads, swapped);
    }
    double attributes[ATTENTION_ATTRIBUTES];
    memcpy(attributes, node->attributes, sizeof attributes);
    attributes[ATTENTION_POSITIONS_FIRST] = attributes[ATTENTION_POSITIONS_FIRST] == 0;
    return layout_restore(call,
                          cgr_emit(call, "attention", (cgr_inputs){ATTENTION_INPUTS, operands},
                                   (cgr_attributes){ATTENTION_ATTRIBUTES, attributes}),
                          swapped);
}

static bool reads_a_transposition(const cgr_node *node)
{
    for (size_t k = 0; k < node->input_count; k++)
        if (node->operands[k] && is_op(viewed(node->operands[k])->producer, &transpose_op))
            return true;
    return false;
}

static const cgr_nest *rewrite(cgr_call *call, const cgr_node *node)
{
    if (is_op(node, &transpose_op))
        return compose(call, node);
    if (is_constant(node->results[0]) || !reads_a_transposition(node))
        return cgr_none();
    if (is_elementwise(node) || is_op(node, &concat_op))
        return join(call, node);
    if (is_op(node, &dense_op))
        return dense_as_it_lies(call, node);
    if (is_op(node, &attention_op))
        return attention(call, node);
    if (is_op(node, &matmul_op))
        return matmul_as_it_lies(call, node);
    bool slices = is_op(node, &slice_op) || (is_op(node, &gather_op) && node->inputs[1]->rank == 1);
    bool reduces = is_op(node, &reduce_op);
    if (!slices && !reduces && !works_on_rows(node))
        return cgr_none();
    layout x = layout_at(node, 0);
    if (is_op(node, &layer_norm_op) && !(is_moved(&x) && keeps_rows(&x)))
        return normalize_groups(call, node);
    if (!is_moved(&x))
        return cgr_none();
    if (slices || reduces)
        return (slices ? slice : reduce)(call, node, &x);
    return keeps_rows(&x) ? emit_in(call, node, x.order, layout_arrange(call, &x, x.order),
                                    attributes_of(node))
                          : cgr_none();
}

const cgr_pass transposes_pass =
    CGR_PASS("transposes", .help = "Moves transpositions later, until they cancel or must be done",
             .rewrite = rewrite);
