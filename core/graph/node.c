/* Making a node: checking its operands against its op, and finding the shapes of its results. */
#include "graph/graph.h"

#include <string.h>

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static cgr_status check_input(const cgr_node *node, size_t index, cgr_error *error)
{
    const cgr_op *op = node->op;
    size_t named = cgr_names_count(op->inputs);
    const cgr_shape *shape = node->inputs[index];
    if (!shape && (index >= named || index < named - op->optional))
        return CGR_FAIL(error, CGR_ERROR_BUILD, "op %s lacks its input %zu", op->name, index);
    if (shape && (op->flags & CGR_OP_FLOAT) && shape->dtype != CGR_FLOAT32)
        return CGR_FAIL(error, CGR_ERROR_BUILD, "op %s takes float32, but got %s", op->name,
                        cgr_shape_label(shape).text);
    if (shape && !op->infer && node->inputs[0] && !cgr_shape_equal(shape, node->inputs[0]))
        return CGR_FAIL(error, CGR_ERROR_BUILD, "op %s takes equal shapes, but got %s and %s",
                        op->name, cgr_shape_label(node->inputs[0]).text,
                        cgr_shape_label(shape).text);
    return CGR_OK;
}

static cgr_status bind_operands(cgri_graph *graph, cgri_node *node, cgr_inputs inputs)
{
    const cgr_op *op = node->shown.op;
    size_t named = cgr_names_count(op->inputs);
    if (op->inputs && inputs.count > named && !op->variadic)
        return CGR_FAIL(graph->error, CGR_ERROR_BUILD, "op %s takes %zu inputs, but got %zu",
                        op->name, named, inputs.count);
    size_t count = node->shown.input_count = larger(named, inputs.count);
    const cgr_shape **shapes = cgr_alloc(graph->arena, count, sizeof *shapes, graph->error);
    node->operands = cgr_alloc(graph->arena, count, sizeof *node->operands, graph->error);
    node->positions = cgr_alloc(graph->arena, count, sizeof *node->positions, graph->error);
    node->shown.inputs = shapes;
    node->shown.operands = node->operands;
    if (!shapes || !node->operands || !node->positions)
        return CGR_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        if (i < inputs.count && cgr_nest_kind(inputs.items[i]) != CGR_KIND_NONE) {
            const cgri_value *operand = cgri_value_of(graph, inputs.items[i]);
            if (!operand)
                return graph->error->status;
            node->operands[i] = &operand->shown;
            shapes[i] = cgri_shape(operand);
        }
        if (check_input(&node->shown, i, graph->error))
            return CGR_ERROR_BUILD;
    }
    return CGR_OK;
}

static cgr_status infer(const cgri_graph *graph, cgr_node *node, cgr_attributes attributes)
{
    node->data = node->op->data;
    node->attribute_count = larger(cgr_names_count(node->op->attributes), attributes.count);
    node->output_count = node->op->outputs;
    node->outputs =
        cgr_alloc(graph->arena, node->output_count, sizeof *node->outputs, graph->error);
    double *numbers = cgr_alloc(graph->arena, node->attribute_count, sizeof *numbers, graph->error);
    if (!node->outputs || !numbers)
        return CGR_ERROR_MEMORY;
    node->attributes = attributes.count
                           ? memcpy(numbers, attributes.items, attributes.count * sizeof *numbers)
                           : numbers;
    for (size_t i = 0; i < node->output_count && node->input_count && node->inputs[0]; i++)
        node->outputs[i] = *node->inputs[0];
    return node->op->infer ? node->op->infer(node, graph->error) : CGR_OK;
}

cgri_node *cgri_node_begin(cgri_graph *graph, const cgr_op *op, cgr_inputs inputs,
                           cgr_attributes attributes)
{
    cgri_node *node = op ? cgr_alloc(graph->arena, 1, sizeof *node, graph->error) : NULL;
    if (!node)
        return NULL;
    node->shown.op = op;
    return bind_operands(graph, node, inputs) || infer(graph, &node->shown, attributes) ? NULL
                                                                                        : node;
}

cgr_status cgri_node_finish(cgri_graph *graph, cgri_node *node, cgr_role role, bool zeroed)
{
    const cgr_value **results =
        cgr_alloc(graph->arena, node->shown.output_count, sizeof *results, graph->error);
    node->shown.results = results;
    if (!results)
        return CGR_ERROR_MEMORY;
    for (size_t i = 0; i < node->shown.output_count; i++) {
        const cgr_shape *shape = &node->shown.outputs[i];
        cgri_value *result =
            zeroed ? cgri_constant_new(graph, shape) : cgri_value_shaped(graph, shape, role);
        if (!result)
            return graph->error->status;
        result->shown.producer = zeroed ? NULL : &node->shown;
        results[i] = &result->shown;
    }
    return CGR_OK;
}

cgri_node *cgri_node_between(cgri_graph *graph, const cgr_op *op, const cgri_value *operand,
                             cgri_value *result)
{
    struct single {
        cgri_node node;
        const cgr_value *operand, *result;
        size_t position;
        const cgr_shape *input;
        cgr_shape output;
    } *made = operand && result ? cgr_alloc(graph->arena, 1, sizeof *made, graph->error) : NULL;
    if (!made)
        return NULL;
    const cgr_component *root = graph->store.model->root->target;
    *made = (struct single){.node = {.shown = {.input_count = 1,
                                               .inputs = &made->input,
                                               .output_count = 1,
                                               .outputs = &made->output,
                                               .op = op,
                                               .operands = &made->operand,
                                               .results = &made->result,
                                               .component = root,
                                               .place = root->path},
                                     .operands = &made->operand,
                                     .positions = &made->position},
                            .operand = &operand->shown,
                            .result = &result->shown,
                            .input = cgri_shape(operand),
                            .output = *cgri_shape(result)};
    result->shown.producer = &made->node.shown;
    return &made->node;
}

cgr_status cgri_node_blame(const cgr_model *model, const cgri_node *node, cgr_error *error)
{
    if (node->shown.label)
        cgr_error_prefix(error, "%.400s: ", node->shown.label);
    return cgri_component_blame(model, node->shown.component, error);
}
