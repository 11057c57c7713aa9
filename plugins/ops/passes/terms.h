/* Which nodes of a graph are element-wise work that can be moved: none of them can fail a run. */
#ifndef OPS_PASSES_TERMS_H
#define OPS_PASSES_TERMS_H

#include "../formula.h"
#include "passes.h"

#include <cgraph/option.h>

/* For how many elements in a row of a pair's result each element of this operand serves. 0 if the
 * operand is also repeated between two of its own axes. */
static inline size_t operand_repeat(const cgr_node *node, size_t operand)
{
    const cgr_shape *result = node->outputs;
    cgr_shape aligned = cgr_shape_align(node->inputs[operand], result);
    size_t first = 0, end = result->rank;
    while (first < end && aligned.dims[first] == 1)
        first++;
    while (end > first && aligned.dims[end - 1] == 1)
        end--;
    bool dense = cgr_shape_span(result, first, end) == cgr_shape_count(&aligned);
    return dense ? cgr_shape_span(result, end, result->rank) : 0;
}

/* The operand of a pair that may be smaller than the result. */
static inline size_t smaller_operand(const cgr_node *node)
{
    return cgr_shape_count(node->inputs[0]) == cgr_shape_count(node->outputs);
}

/* NULL unless the node is run-time work on float32, with an operand as large as its result. */
static inline const term_kind *kind_of_node(const cgr_node *node)
{
    const term_kind *kind = term_kinds, *end = term_kinds + term_kind_count;
    while (kind < end && !is_op(node, kind->op))
        kind++;
    size_t count = cgr_shape_count(node->outputs);
    if (kind == end || node->results[0]->role != CGR_ROLE_RESULT ||
        node->outputs->dtype != CGR_FLOAT32 || count == 0 || count > CGR_MAX_SIZE)
        return NULL;
    if (kind->form != TERM_PAIR)
        return kind;
    size_t other = smaller_operand(node);
    bool fits = cgr_shape_count(node->inputs[!other]) == count && operand_repeat(node, other);
    return fits ? kind : NULL;
}

#endif
