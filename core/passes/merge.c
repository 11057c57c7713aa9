/* The core's pass: nodes that compute the same become one, as do reshapes that follow each other.
 */
#include "passes/passes.h"
#include "value/internal.h"

#include <cgraph/random.h>

#include <string.h>

/* A hash table of the nodes so far, which is never more than half full. */
struct cgri_twins {
    size_t mask;
    const cgr_node **slots;
};

cgri_twins *cgri_twins_new(const cgri_graph *graph)
{
    size_t size = 2;
    while (size < 2 * graph->shown.node_count)
        size *= 2;
    cgri_twins twins = {size - 1, cgr_alloc(graph->arena, size, sizeof *twins.slots, graph->error)};
    return twins.slots ? cgr_duplicate(graph->arena, &twins, 1, sizeof twins, graph->error) : NULL;
}

/* Exporters write a number anew for each node that uses it. */
static bool is_number(const cgr_value *value)
{
    return value && cgr_tensor_data(value->tensor) &&
           cgri_own_value(value)->bytes <= sizeof(uint64_t);
}

static uint64_t identity(const cgr_value *value)
{
    uint64_t bits = 0;
    if (!is_number(value))
        return (uintptr_t)value;
    memcpy(&bits, cgr_tensor_data(value->tensor), cgri_own_value(value)->bytes);
    return bits;
}

static size_t hash(const cgr_node *node)
{
    uint64_t bits = (uintptr_t)node->op;
    for (size_t k = 0; k < node->input_count; k++)
        bits = cgr_random_bits(bits, identity(node->operands[k]));
    for (size_t k = 0; k < node->attribute_count; k++) {
        uint64_t attribute;
        memcpy(&attribute, &node->attributes[k], sizeof attribute);
        bits = cgr_random_bits(bits, attribute);
    }
    for (size_t axis = 0; axis < node->outputs->rank; axis++)
        bits = cgr_random_bits(bits, node->outputs->dims[axis]);
    return (size_t)bits;
}

static bool are_twins(const cgr_node *a, const cgr_node *b)
{
    if (a->op != b->op || a->results[0]->role != b->results[0]->role ||
        a->input_count != b->input_count || a->attribute_count != b->attribute_count ||
        !cgri_same_shape(a->outputs, b->outputs) ||
        (a->attribute_count &&
         memcmp(a->attributes, b->attributes, a->attribute_count * sizeof(double)) != 0))
        return false;
    for (size_t k = 0; k < a->input_count; k++) {
        const cgr_value *left = a->operands[k], *right = b->operands[k];
        if (left != right &&
            !(is_number(left) && is_number(right) && identity(left) == identity(right) &&
              cgri_same_shape(a->inputs[k], b->inputs[k])))
            return false;
    }
    return true;
}

const cgr_nest *cgri_merge(cgr_call *call, const cgr_node *node)
{
    const cgri_twins *twins = call->data;
    if (node->op->flags & CGR_OP_RANDOM)
        return cgr_none();
    if (node->op == &cgri_reshape_op) {
        const cgri_value *viewed = cgri_viewed(cgri_own_value(node->operands[0]));
        if (&viewed->shown != node->operands[0] ||
            cgri_same_shape(cgri_shape(viewed), node->outputs))
            return cgr_reshape(call, viewed->shown.tensor, node->outputs);
    }
    size_t slot = hash(node) & twins->mask;
    while (twins->slots[slot] && !are_twins(twins->slots[slot], node))
        slot = (slot + 1) & twins->mask;
    const cgr_node *twin = twins->slots[slot];
    if (twin && cgri_own_node(twin)->sweep != SIZE_MAX)
        return cgri_results(cgri_frame_of(call)->builder, twin);
    twins->slots[slot] = node;
    return cgr_none();
}
