/* Known indices that count up in runs move whole blocks: assigning to a slice, which exporters
 * write with an index for each element, becomes a few copies. */
#include "passes.h"

static size_t common_divisor(size_t a, size_t b)
{
    while (b > 0) {
        size_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* The largest size for which the indices name whole, aligned blocks of an axis of this size. It is
 * 1 if any is negative or out of range, and so leaves those to the op. */
static size_t block_size(const int64_t *indices, size_t count, size_t size)
{
    size_t block = common_divisor(size, count);
    for (size_t i = 0; block > 1 && i < count; i++) {
        if ((uint64_t)indices[i] >= size)
            return 1;
        if (i == 0 || indices[i] != indices[i - 1] + 1)
            block = common_divisor(common_divisor(block, i), (size_t)indices[i]);
    }
    return block;
}

static const cgr_nest *rewrite(cgr_call *call, const cgr_node *node)
{
    if (!is_op(node, &scatter_op) || node->inputs[1]->rank != 1 || !count_of(node->operands[2]) ||
        !count_of(node->operands[0]) || !is_worth_copying(node->operands[1]))
        return cgr_none();
    const int64_t *indices =
        cgr_tensor_data(cgr_evaluate(call, cgr_cast(call, operand_of(node, 1), CGR_INT64)));
    if (!indices)
        return NULL;
    size_t size = node->outputs->dims[0], count = count_of(node->operands[1]);
    size_t block = block_size(indices, count, size);
    if (block <= 1)
        return cgr_none();
    const cgr_shape list = {.dtype = CGR_INT64, .rank = 1, .dims = {count / block}};
    const cgr_tensor *starts = cgr_tensor_new(call->arena, &list, NULL, call->error);
    for (size_t i = 0; starts && i < count / block; i++)
        ((int64_t *)cgr_tensor_data(starts))[i] = indices[i * block] / (int64_t)block;
    size_t length = count_of(node->operands[0]) / size * block;
    const cgr_tensor *x = plain(call, operand_of(node, 0), &CGR_SHAPE(size / block, length));
    const cgr_tensor *updates = plain(call, operand_of(node, 2), &CGR_SHAPE(count / block, length));
    return in_place_of(
        call, node, cgr_emit(call, "scatter", CGR_INPUTS(x, starts, updates), attributes_of(node)));
}

const cgr_pass blocks_pass = CGR_PASS(
    "blocks", .help = "Scatters whole blocks where known indices count up", .rewrite = rewrite);
