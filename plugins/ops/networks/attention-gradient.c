/* The gradient of attention, in separate steps. The op kept no weights, so they are computed again.
 * Heads are [batch, key heads, rows, depth], where the rows of queries that share keys follow one
 * another. A product then sums over the group by itself. */
#include "attention.h"

static const cgr_tensor *transposed(cgr_call *call, const cgr_tensor *x, const cgr_shape *shape,
                                    cgr_attributes axes)
{
    return cgr_emit(call, "transpose", CGR_INPUTS(cgr_reshape(call, x, shape)), axes);
}

static cgr_shape grouped(const attention_sizes *sizes, const head_rows *rows, size_t columns)
{
    size_t groups = sizes->inputs[KEYS].heads;
    return CGR_SHAPE(sizes->batch, groups, rows->heads / groups * rows->positions, columns);
}

static const cgr_tensor *split_heads(cgr_call *call, const attention_sizes *sizes,
                                     const head_rows *rows, const cgr_tensor *x)
{
    size_t batch = sizes->batch, used = rows->heads * rows->depth;
    x = cgr_reshape(call, x, &CGR_SHAPE(batch * rows->positions, rows->width));
    if (used < rows->width)
        x = cgr_emit(call, "slice", CGR_INPUTS(x),
                     CGR_ATTRIBUTES(1, (double)rows->start, (double)used));
    x = sizes->positions_first
            ? transposed(call, x, &CGR_SHAPE(rows->positions, batch, rows->heads, rows->depth),
                         CGR_ATTRIBUTES(1, 2, 0, 3))
            : transposed(call, x, &CGR_SHAPE(batch, rows->positions, rows->heads, rows->depth),
                         CGR_ATTRIBUTES(0, 2, 1, 3));
    const cgr_shape shape = grouped(sizes, rows, rows->depth);
    return cgr_reshape(call, x, &shape);
}

/* The way back from split_heads, for an input's gradient. */
static void give_heads(cgr_call *call, const cgr_backward *backward, const attention_sizes *sizes,
                       size_t input, const cgr_tensor *heads)
{
    const head_rows *rows = &sizes->inputs[input];
    cgr_shape shape = *backward->node->inputs[input];
    size_t used = shape.dims[shape.rank - 1] = rows->heads * rows->depth;
    const cgr_tensor *dx = transposed(
        call, heads, &CGR_SHAPE(sizes->batch, rows->heads, rows->positions, rows->depth),
        sizes->positions_first ? CGR_ATTRIBUTES(2, 0, 1, 3) : CGR_ATTRIBUTES(0, 2, 1, 3));
    dx = cgr_reshape(call, dx, &shape);
    if (used < rows->width)
        dx = cgr_emit(call, "slice_gradient", CGR_INPUTS(backward->inputs[input], dx),
                      CGR_ATTRIBUTES((double)shape.rank - 1, (double)rows->start, (double)used));
    backward->input_gradients[input] = dx;
}

static const cgr_tensor *multiply(cgr_call *call, const cgr_tensor *a, bool transpose_a,
                                  const cgr_tensor *b, bool transpose_b)
{
    return cgr_emit(call, "matmul", CGR_INPUTS(a, b), CGR_ATTRIBUTES(transpose_a, transpose_b));
}

/* With the rank of the scores and no outer axes, so that it broadcasts by its sizes. */
static const cgr_tensor *mask_of(cgr_call *call, const cgr_backward *backward, size_t input,
                                 size_t rank)
{
    const cgr_shape *given = backward->node->inputs[input];
    cgr_shape shape = {.rank = rank};
    for (size_t back = 1; back <= rank; back++)
        shape.dims[rank - back] = back <= given->rank ? given->dims[given->rank - back] : 1;
    return cgr_reshape(call, backward->inputs[input], &shape);
}

static const cgr_tensor *hide(cgr_call *call, const cgr_backward *backward, size_t rank,
                              const cgr_tensor *scores, double fill)
{
    if (!backward->node->inputs[VISIBLE])
        return scores;
    return emit_where(call, mask_of(call, backward, VISIBLE, rank), scores,
                      cgr_scalar(call, (float)fill));
}

static const cgr_tensor *weights_of(cgr_call *call, const cgr_backward *backward,
                                    const cgr_shape *shape, const cgr_tensor *products)
{
    const double *attributes = backward->node->attributes;
    const cgr_tensor *x =
        emit_scaled(call, cgr_reshape(call, products, shape), attributes[ATTENTION_SCALE]);
    x = hide(call, backward, shape->rank, x, attributes[ATTENTION_FILL]);
    if (backward->node->inputs[MASK])
        x = cgr_binary(call, "add", x, mask_of(call, backward, MASK, shape->rank));
    x = cgr_unary(call, "softmax", x);
    if (attributes[ATTENTION_ZERO_NAN] == 0)
        return x;
    return emit_where(call, cgr_binary(call, "equal", x, x), x, cgr_scalar(call, 0));
}

static void give_mask(cgr_call *call, const cgr_backward *backward, const cgr_shape *scores,
                      const cgr_tensor *sum)
{
    const cgr_shape *mask = backward->node->inputs[MASK];
    for (size_t back = 1; back <= scores->rank; back++) {
        size_t axis = scores->rank - back;
        if (scores->dims[axis] != 1 && (back > mask->rank || mask->dims[mask->rank - back] == 1))
            sum = cgr_emit(call, "reduce", CGR_INPUTS(sum),
                           CGR_ATTRIBUTES(CGR_SUM, (double)axis, (double)axis + 1));
    }
    backward->input_gradients[MASK] = cgr_reshape(call, sum, mask);
}

cgr_status attention_gradient(cgr_call *call, const cgr_backward *backward)
{
    const attention_sizes sizes = attention_sizes_of(backward->node);
    const cgr_shape *scores = &sizes.scores;
    const cgr_shape rows = grouped(&sizes, &sizes.result, cgr_shape_last(scores));
    const cgr_tensor *heads[3];
    for (size_t i = QUERIES; i <= VALUES; i++)
        heads[i] = split_heads(call, &sizes, &sizes.inputs[i], backward->inputs[i]);
    const cgr_tensor *dy = split_heads(call, &sizes, &sizes.result, backward->output_gradients[0]);
    const cgr_tensor *weights = weights_of(
        call, backward, scores, multiply(call, heads[QUERIES], false, heads[KEYS], true));
    if (backward->wanted[VALUES])
        give_heads(call, backward, &sizes, VALUES,
                   multiply(call, cgr_reshape(call, weights, &rows), true, dy, false));

    const cgr_tensor *pull =
        cgr_reshape(call, multiply(call, dy, false, heads[VALUES], true), scores);
    pull = cgr_binary(call, "softmax_gradient", pull, weights);
    if (backward->wanted[MASK])
        give_mask(call, backward, scores, pull);
    pull = emit_scaled(call, hide(call, backward, scores->rank, pull, 0),
                       backward->node->attributes[ATTENTION_SCALE]);
    pull = cgr_reshape(call, pull, &rows);
    if (backward->wanted[QUERIES])
        give_heads(call, backward, &sizes, QUERIES,
                   multiply(call, pull, false, heads[KEYS], false));
    if (backward->wanted[KEYS])
        give_heads(call, backward, &sizes, KEYS, multiply(call, pull, true, heads[QUERIES], false));
    return CGR_OK;
}
