/* Adding, replacing and removing. Each keeps the readers of every value exact, at a constant cost
 * for each operand that it touches. */
#include "graph/graph.h"

#include <string.h>

cgri_graph *cgri_graph_new(cgr_arena *arena, cgr_model *model, cgr_error *error)
{
    cgri_graph graph = {.arena = arena,
                        .error = error,
                        .store = {.model = model, .error = error},
                        .constants = arena ? cgr_map_new(arena, error) : NULL};
    return graph.constants ? cgr_duplicate(arena, &graph, 1, sizeof graph, error) : NULL;
}

static cgr_status make_room(const cgri_graph *graph, cgri_value *value)
{
    size_t count = value->shown.reader_count;
    if (count < value->reader_room)
        return CGR_OK;
    const cgr_node **readers = cgr_alloc(graph->arena, 2 * count, sizeof *readers, graph->error);
    size_t *slots = cgr_alloc(graph->arena, 2 * count, sizeof *slots, graph->error);
    if (!readers || !slots)
        return CGR_ERROR_MEMORY;
    value->readers = memcpy(readers, value->readers, count * sizeof *readers);
    value->slots = memcpy(slots, value->slots, count * sizeof *slots);
    value->shown.readers = readers;
    value->reader_room = 2 * count;
    return CGR_OK;
}

static cgr_status attach(const cgri_graph *graph, cgri_node *node, size_t slot)
{
    cgri_value *value = cgri_operand(node, slot);
    if (make_room(graph, value))
        return CGR_ERROR_MEMORY;
    size_t position = node->positions[slot] = value->shown.reader_count++;
    value->readers[position] = &node->shown;
    value->slots[position] = slot;
    return CGR_OK;
}

/* The last reader takes the place that falls free. */
static void detach(const cgri_node *node, size_t slot)
{
    cgri_value *value = cgri_operand(node, slot);
    size_t position = node->positions[slot], last = --value->shown.reader_count;
    value->readers[position] = value->readers[last];
    value->slots[position] = value->slots[last];
    cgri_own_node(value->readers[position])->positions[value->slots[position]] = position;
}

/* Either may be NULL, for an end of the list. */
static void join(cgri_graph *graph, cgri_node *before, cgri_node *after)
{
    *(before ? &before->shown.next : &graph->shown.first) = after ? &after->shown : NULL;
    *(after ? &after->previous : &graph->last) = before;
}

cgr_status cgri_insert(cgri_graph *graph, cgri_node *node)
{
    size_t limit = cgr_arena_config(graph->arena)->max_steps;
    if (!node)
        return graph->error->status;
    if (graph->shown.node_count == limit)
        return CGR_FAIL(graph->error, CGR_ERROR_LIMIT,
                        "the program has more steps than the limit of %zu", limit);
    for (size_t k = 0; k < node->shown.input_count; k++)
        if (node->operands[k] && attach(graph, node, k))
            return CGR_ERROR_MEMORY;
    join(graph, graph->cursor ? graph->cursor->previous : graph->last, node);
    join(graph, node, graph->cursor);
    node->sweep = graph->sweep;
    node->pass = graph->pass;
    graph->shown.node_count++;
    return CGR_OK;
}

cgr_status cgri_replace(cgri_graph *graph, cgri_value *value, cgri_value *successor)
{
    for (size_t i = 0; i < value->shown.reader_count; i++) {
        cgri_node *reader = cgri_own_node(value->readers[i]);
        reader->operands[value->slots[i]] = &successor->shown;
        if (attach(graph, reader, value->slots[i]))
            return CGR_ERROR_MEMORY;
    }
    successor->shown.kept |= value->shown.kept;
    value->shown.kept = false;
    value->shown.reader_count = 0;
    value->successor = successor;
    return CGR_OK;
}

static bool is_read(const cgri_node *node)
{
    for (size_t k = 0; k < node->shown.output_count; k++)
        if (node->shown.results[k]->reader_count || node->shown.results[k]->kept)
            return true;
    return false;
}

/* The nodes that go are a queue, so a chain may be longer than the stack is deep. */
void cgri_remove_unread(cgri_graph *graph, cgri_node *node, cgri_node **removed)
{
    if (node->sweep == SIZE_MAX || is_read(node))
        return;
    node->sweep = SIZE_MAX;
    cgri_node *tail = node;
    for (const cgri_node *going = node; going; going = going->next_removed) {
        join(graph, going->previous, cgri_next(going));
        graph->shown.node_count--;
        for (size_t k = 0; k < going->shown.input_count; k++) {
            if (!going->operands[k])
                continue;
            detach(going, k);
            cgri_node *producer = cgri_producer(cgri_operand(going, k));
            if (producer && producer->sweep != SIZE_MAX && !is_read(producer)) {
                producer->sweep = SIZE_MAX;
                tail = tail->next_removed = producer;
            }
        }
    }
    tail->next_removed = *removed;
    *removed = node;
}

void cgri_prune(cgri_graph *graph)
{
    cgri_node *removed = NULL;
    for (cgri_node *node = cgri_first(graph); node; node = cgri_next(node))
        cgri_remove_unread(graph, node, &removed);
}
