/* Counting a build's memory, and handing it to the model. */
#include "model/store.h"
#include "base/arena.h"

cgr_status cgri_charge(cgri_store *store, size_t bytes)
{
    if (__builtin_add_overflow(store->charged, bytes, &store->charged))
        store->charged = SIZE_MAX / 2;
    size_t growth = store->charged > store->idle ? store->charged - store->idle : 0;
    return cgri_model_check_room(store->model, growth, store->error);
}

void *cgri_store_reserve(cgri_store *store, size_t bytes)
{
    if (cgri_charge(store, bytes))
        return NULL;
    if (!store->arena)
        store->arena = cgr_arena_new(cgr_arena_config(store->model->arena), store->error);
    store->bytes += bytes;
    return store->arena ? cgri_alloc_untouched(store->arena, bytes, store->error) : NULL;
}

cgr_status cgri_store_commit(cgri_store *store)
{
    if (store->arena && cgr_arena_hold(store->model->arena, store->arena, store->error))
        return CGR_ERROR_MEMORY;
    store->model->bytes += store->bytes;
    return CGR_OK;
}

size_t cgri_model_idle_bytes(const cgr_model *model)
{
    size_t bytes = 0;
    for (const cgri_held *held = model->held; held; held = held->next)
        bytes += atomic_load(&held->users) ? 0 : held->bytes;
    return bytes;
}

void cgri_model_drop_unused(cgr_model *model)
{
    for (cgri_held **link = &model->held; *link;) {
        const cgri_held *held = *link;
        if (atomic_load(&held->users)) {
            link = &(*link)->next;
            continue;
        }
        *link = held->next;
        model->bytes -= held->bytes;
        cgr_arena_release(held->arena);
    }
}
