/* The computed constants and packed copies that a program reads. The model holds each once: a
 * parameter's copy for good, and a constant until a build finds that no program uses it. */
#include "base/arena.h"
#include "lower/lower.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static cgri_demand *demand_at(const cgri_lowering *lowering, size_t index)
{
    return cgr_map_get(lowering->demands, cgr_map_keys(lowering->demands)[index]);
}

static size_t demand_count(const cgri_lowering *lowering)
{
    return lowering->demands ? cgr_map_size(lowering->demands) : 0;
}

static cgr_status list_held(cgri_lowering *lowering)
{
    const cgri_graph *graph = lowering->graph;
    lowering->held = cgr_map_new(graph->arena, graph->error);
    if (!lowering->held)
        return CGR_ERROR_MEMORY;
    for (const cgri_held *held = graph->store.model->held; held; held = held->next)
        if (cgr_map_put(lowering->held, held->key, held, graph->error))
            return CGR_ERROR_MEMORY;
    lowering->demands = cgr_map_new(graph->arena, graph->error);
    return lowering->demands ? CGR_OK : CGR_ERROR_MEMORY;
}

static bool same_packing(const cgr_packing *a, const cgr_packing *b)
{
    return a->pack == b->pack && a->bytes == b->bytes &&
           memcmp(a->arguments, b->arguments, sizeof a->arguments) == 0;
}

static cgr_status find_packed(cgri_store *store, cgri_demand *demand)
{
    cgri_packed *packed = demand->value->parameter->packed;
    while (packed && !same_packing(&packed->packing, &demand->packing))
        packed = packed->next;
    demand->is_new = !packed;
    if (!packed) {
        cgri_packed made = {.packing = demand->packing,
                            .data = cgri_store_reserve(store, demand->packing.bytes)};
        packed =
            made.data ? cgr_duplicate(store->arena, &made, 1, sizeof made, store->error) : NULL;
    }
    demand->packed = packed;
    demand->buffer.address = packed ? packed->data : NULL;
    return packed ? CGR_OK : store->error->status;
}

static void leave(void *object)
{
    const cgri_demand *demand = object;
    if (demand->held)
        atomic_fetch_sub(&demand->held->users, 1);
}

static cgr_status find_held(const cgri_lowering *lowering, cgri_demand *demand)
{
    cgri_graph *graph = lowering->graph;
    if (cgr_arena_defer(graph->arena, leave, demand, graph->error))
        return CGR_ERROR_MEMORY;
    demand->held = cgr_map_get(lowering->held, demand->key);
    demand->is_new = !demand->held;
    if (!demand->held)
        return cgri_charge(&graph->store, demand->buffer.bytes);
    bool was_idle = atomic_fetch_add(&demand->held->users, 1) == 0;
    demand->buffer.address = demand->held->data;
    return cgri_charge(&graph->store, was_idle ? demand->held->bytes : 0);
}

cgri_buffer *cgri_demand_buffer(cgri_lowering *lowering, cgri_value *value,
                                const cgr_packing *packing)
{
    cgri_graph *graph = lowering->graph;
    cgri_key bits = cgri_key_of(value, packing);
    const char *key = cgr_format(graph->arena, graph->error, "%016" PRIx64 "%016" PRIx64,
                                 bits.words[0], bits.words[1]);
    if (!key || (!lowering->demands && list_held(lowering)))
        return NULL;
    cgri_demand *demand = cgr_map_get(lowering->demands, key);
    if (demand)
        return &demand->buffer;
    demand = cgr_alloc(graph->arena, 1, sizeof *demand, graph->error);
    if (!demand)
        return NULL;
    *demand = (cgri_demand){.value = value,
                            .packing = packing ? *packing : (cgr_packing){0},
                            .key = key,
                            .buffer.bytes = packing ? packing->bytes : value->bytes};
    if (cgr_map_put(lowering->demands, key, demand, graph->error) ||
        (value->parameter ? find_packed(&graph->store, demand) : find_held(lowering, demand)))
        return NULL;
    return &demand->buffer;
}

static cgr_status make_record(cgri_demand *demand, cgr_error *error)
{
    cgri_held *held = cgr_alloc(demand->holder, 1, sizeof *held, error);
    if (!held)
        return CGR_ERROR_MEMORY;
    *held = (cgri_held){.arena = demand->holder,
                        .data = demand->buffer.address,
                        .bytes = demand->buffer.bytes,
                        .users = 1};
    memcpy(held->key, demand->key, sizeof held->key);
    demand->held = held;
    return CGR_OK;
}

static int largest_first(const void *a, const void *b)
{
    const cgri_demand *left = *(cgri_demand *const *)a, *right = *(cgri_demand *const *)b;
    if (left->buffer.bytes != right->buffer.bytes)
        return left->buffer.bytes > right->buffer.bytes ? -1 : 1;
    return left->order < right->order ? -1 : 1;
}

/* The largest come first, so that what is needed on the way to the last ones is small. */
cgr_status cgri_meet_demands(cgri_lowering *lowering)
{
    cgri_graph *graph = lowering->graph;
    cgri_demand **unmet =
        cgr_alloc(graph->arena, demand_count(lowering), sizeof *unmet, graph->error);
    if (!unmet)
        return CGR_ERROR_MEMORY;
    size_t count = 0;
    for (size_t i = 0; i < demand_count(lowering); i++) {
        cgri_demand *demand = demand_at(lowering, i);
        demand->order = i;
        if (demand->is_new && demand->packed)
            demand->packing.pack(&demand->packing, demand->value->address, demand->packed->data);
        else if (demand->is_new)
            unmet[count++] = demand;
    }
    qsort(unmet, count, sizeof *unmet, largest_first);
    cgr_status status = cgri_compute(graph, unmet, count);
    for (size_t i = 0; !status && i < count; i++)
        status = make_record(unmet[i], graph->error);
    return status;
}

void cgri_settle_demands(const cgri_lowering *lowering, bool succeeded)
{
    cgr_model *model = lowering->graph->store.model;
    for (size_t i = 0; i < demand_count(lowering); i++) {
        cgri_demand *demand = demand_at(lowering, i);
        if (!demand->is_new)
            continue;
        if (!succeeded) {
            cgr_arena_release(demand->holder);
            demand->held = NULL;
        } else if (demand->packed) {
            demand->packed->next = demand->value->parameter->packed;
            demand->value->parameter->packed = demand->packed;
        } else {
            demand->held->next = model->held;
            model->held = demand->held;
            model->bytes += demand->held->bytes;
        }
    }
}
