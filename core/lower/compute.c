/* Running the nodes that give constants. Each result has an arena of its own, which goes after its
 * last use. The walks keep their own stack, as a chain may be longer than the C stack is deep. */
#include "base/arena.h"
#include "lower/lower.h"

#include <string.h>

typedef struct value_list {
    cgri_value **items;
    size_t count, most;
} value_list;

typedef struct computation {
    cgri_graph *graph;
    cgr_arena *arena;
    value_list awaited, stack;
    size_t bytes; /* in the values' holders */
    const cgri_node *failed;
} computation;

static cgr_status push(const computation *self, value_list *list, cgri_value *value)
{
    if (list->count == list->most) {
        cgri_value **items =
            cgr_grow(self->arena, list->items, list->most, sizeof *items, self->graph->error);
        if (!items)
            return CGR_ERROR_MEMORY;
        list->items = items;
        list->most++;
    }
    list->items[list->count++] = value;
    return CGR_OK;
}

static cgri_value *source(const cgri_node *node, size_t index)
{
    return node->operands[index] ? cgri_viewed(cgri_operand(node, index)) : NULL;
}

static cgr_status await(computation *self, cgri_value *value)
{
    if (!value || value->address)
        return CGR_OK;
    if (!value->pending && push(self, &self->awaited, value))
        return CGR_ERROR_MEMORY;
    value->pending++;
    return CGR_OK;
}

/* Counts the uses of all that the awaited values depend on. */
static cgr_status await_sources(computation *self)
{
    for (size_t i = 0; i < self->awaited.count; i++) {
        cgri_node *node = cgri_producer(self->awaited.items[i]);
        if (!node || node->awaited)
            continue;
        node->awaited = true;
        for (size_t k = 0; k < node->shown.input_count; k++)
            if (await(self, source(node, k)))
                return CGR_ERROR_MEMORY;
    }
    return CGR_OK;
}

static void *reserve(const computation *self, size_t bytes, cgr_arena **holder)
{
    const cgri_graph *graph = self->graph;
    if (cgri_model_check_room(graph->store.model, self->bytes + bytes, graph->error))
        return NULL;
    *holder = cgri_arena_tight(graph->arena, graph->error);
    return *holder ? cgri_alloc_untouched(*holder, bytes, graph->error) : NULL;
}

static cgr_status give_address(computation *self, cgri_value *value)
{
    value->address = reserve(self, value->bytes, &value->holder);
    self->bytes += value->holder ? value->bytes : 0;
    return value->address ? CGR_OK : self->graph->error->status;
}

static void take_address(computation *self, cgri_value *value)
{
    if (!value->holder)
        return;
    cgr_arena_release(value->holder);
    self->bytes -= value->bytes;
    value->holder = NULL;
    value->address = NULL;
}

static void served(computation *self, cgri_value *value)
{
    if (value && value->pending && --value->pending == 0)
        take_address(self, value);
}

static cgr_status run(computation *self, const cgri_node *node)
{
    cgri_graph *graph = self->graph;
    cgr_status status = CGR_OK;
    for (size_t k = 0; !status && k < node->shown.output_count; k++)
        if (!cgri_result(node, k)->address)
            status = give_address(self, cgri_result(node, k));
    status = status ? status : cgri_run_now(graph, node);
    for (size_t k = 0; k < node->shown.output_count; k++)
        if (!cgri_result(node, k)->pending)
            take_address(self, cgri_result(node, k));
    for (size_t k = 0; k < node->shown.input_count; k++)
        served(self, source(node, k));
    if (status)
        self->failed = node;
    return status;
}

/* Makes the topmost value, or puts above it those that must come first. */
static cgr_status advance(computation *self)
{
    size_t height = self->stack.count;
    cgri_value *value = self->stack.items[height - 1];
    const cgri_node *node = cgri_producer(value);
    if (value->address) {
        self->stack.count--;
        return CGR_OK;
    }
    if (!node) {
        if (give_address(self, value))
            return self->graph->error->status;
        memcpy(value->address, value->stored, value->bytes);
        return CGR_OK;
    }
    for (size_t k = 0; k < node->shown.input_count; k++) {
        cgri_value *operand = source(node, k);
        if (operand && !operand->address && push(self, &self->stack, operand))
            return CGR_ERROR_MEMORY;
    }
    return self->stack.count > height ? CGR_OK : run(self, node);
}

static bool packs_where_stored(const cgri_demand *demand)
{
    return demand->packing.unaligned && demand->value->stored;
}

static cgr_status meet(computation *self, cgri_demand *demand)
{
    cgri_value *value = demand->value;
    bool direct = packs_where_stored(demand);
    cgr_status status = direct ? CGR_OK : push(self, &self->stack, value);
    while (!status && self->stack.count)
        status = advance(self);
    if (status)
        return status;
    if (demand->packing.pack) {
        demand->buffer.address = reserve(self, demand->buffer.bytes, &demand->holder);
        if (!demand->buffer.address)
            return self->graph->error->status;
        demand->packing.pack(&demand->packing, direct ? value->stored : value->address,
                             demand->buffer.address);
    } else {
        demand->buffer.address = value->address;
        demand->holder = cgr_arena_retain(value->holder);
    }
    if (!direct)
        served(self, value);
    return CGR_OK;
}

static cgr_status meet_all(computation *self, cgri_demand *const *demands, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!packs_where_stored(demands[i]) && await(self, demands[i]->value))
            return CGR_ERROR_MEMORY;
    cgr_status status = await_sources(self);
    for (size_t i = 0; !status && i < count; i++)
        status = meet(self, demands[i]);
    return status;
}

static cgr_status compute(computation *self, cgri_demand *const *demands, size_t count)
{
    self->arena = cgr_arena_new(cgr_arena_config(self->graph->arena), self->graph->error);
    cgr_status status = self->arena ? meet_all(self, demands, count) : CGR_ERROR_MEMORY;
    for (size_t i = 0; i < self->awaited.count; i++) {
        cgri_value *value = self->awaited.items[i];
        take_address(self, value);
        value->pending = 0;
        if (value->shown.producer)
            cgri_producer(value)->awaited = false;
    }
    cgr_arena_release(self->arena);
    return status;
}

cgr_status cgri_compute(cgri_graph *graph, cgri_demand *const *demands, size_t count)
{
    const cgr_model *model = graph->store.model;
    computation self = {.graph = graph};
    if (!count || !compute(&self, demands, count))
        return CGR_OK;
    return self.failed ? cgri_node_blame(model, self.failed, graph->error)
                       : cgr_error_prefix(graph->error, "%.500s: ", model->name);
}

cgr_status cgri_evaluate(cgri_graph *graph, cgri_value *value)
{
    if (value->address)
        return CGR_OK;
    cgri_demand demand = {.value = value, .buffer.bytes = value->bytes};
    computation self = {.graph = graph};
    bool kept = !cgri_charge(&graph->store, value->bytes) &&
                !compute(&self, &(cgri_demand *){&demand}, 1) &&
                !cgr_arena_hold(graph->arena, demand.holder, graph->error);
    cgr_arena_release(demand.holder);
    value->address = kept ? demand.buffer.address : NULL;
    return kept ? CGR_OK : graph->error->status;
}
