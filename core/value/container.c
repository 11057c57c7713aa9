/* Making tuples, lists, dicts and composites, within the limits on depth and leaves. */
#include "value/node.h"

#include <stdlib.h>
#include <string.h>

size_t cgri_json_depth_limit(const cgr_config *config)
{
    return config->max_depth > SIZE_MAX / 8 ? SIZE_MAX / 2
                                            : (4 * config->max_depth) + config->max_rank + 4;
}

cgr_status cgri_fail_depth(const cgr_config *config, cgr_error *error)
{
    return CGR_FAIL(error, CGR_ERROR_LIMIT,
                    "nesting is past the depth limit of %zu levels (max_depth)", config->max_depth);
}

cgr_status cgri_fail_leaves(const cgr_config *config, cgr_error *error)
{
    return CGR_FAIL(error, CGR_ERROR_LIMIT, "a nest is past the limit of %zu leaves (max_leaves)",
                    config->max_leaves);
}

cgr_nest *cgri_container_open(cgr_arena *arena, cgr_kind kind, size_t count, cgr_error *error)
{
    cgr_nest *nest = cgri_node_new(arena, kind, error);
    if (!nest)
        return NULL;
    nest->container = cgr_alloc(arena, 1, sizeof(cgri_container), error);
    if (!nest->container)
        return NULL;
    nest->container->count = count;
    nest->container->items = cgr_alloc(arena, count, sizeof(const cgr_nest *), error);
    return nest->container->items ? nest : NULL;
}

static const char *name_copy(cgr_arena *arena, const char *name, cgr_error *error)
{
    return cgr_duplicate(arena, name, strlen(name) + 1, 1, error);
}

static const char *const *keys_copy(cgr_arena *arena, const cgri_container *dict, cgr_error *error)
{
    const char **keys = cgr_alloc(arena, dict->count, sizeof *keys, error);
    for (size_t i = 0; keys && i < dict->count; i++) {
        keys[i] = name_copy(arena, dict->keys[i], error);
        if (!keys[i])
            return NULL;
    }
    return keys;
}

cgr_nest *cgri_container_like(cgr_arena *arena, const cgr_nest *model, cgr_error *error)
{
    const cgri_container *source = model->container;
    cgr_nest *nest = cgri_container_open(arena, model->kind, source->count, error);
    if (!nest)
        return NULL;
    bool shared = cgri_arena_of(model) == arena;
    if (source->keys) {
        nest->container->keys = shared ? source->keys : keys_copy(arena, source, error);
        return nest->container->keys ? nest : NULL;
    }
    if (source->type) {
        nest->container->type = shared ? source->type : name_copy(arena, source->type, error);
        return nest->container->type ? nest : NULL;
    }
    return nest;
}

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static size_t saturated_sum(size_t a, size_t b)
{
    return a > SIZE_MAX - b ? SIZE_MAX : a + b;
}

void cgri_container_measure(cgr_nest *nest)
{
    static const cgri_container leaf = {.leaves = 1, .raw_leaves = 1};
    cgri_container *own = nest->container;
    own->depth = own->raw_depth = 1;
    own->leaves = own->raw_leaves = own->count == 0;
    for (size_t i = 0; i < own->count; i++) {
        const cgr_nest *item = own->items[i];
        const cgri_container *below = cgri_has_items(item) ? item->container : &leaf;
        own->depth = larger(own->depth, below->depth + 1);
        own->raw_depth = larger(own->raw_depth, below->raw_depth + 1);
        own->leaves = saturated_sum(own->leaves, below->leaves);
        own->raw_leaves = saturated_sum(own->raw_leaves, below->raw_leaves);
    }
    if (nest->kind == CGR_KIND_LIST || nest->parsed) {
        own->depth = 0;
        own->leaves = 1;
    }
}

static cgr_status check_limits(const cgr_nest *nest, cgr_error *error)
{
    const cgr_config *config = cgr_arena_config(cgri_arena_of(nest));
    const cgri_container *own = nest->container;
    bool list = nest->kind == CGR_KIND_LIST;
    if (own->depth > config->max_depth || (list && own->raw_depth > cgri_json_depth_limit(config)))
        return cgri_fail_depth(config, error);

    /* No list may hold more than the longest JSON value could. */
    if (own->leaves > config->max_leaves ||
        (list && own->raw_leaves > larger(config->max_record, config->max_leaves)))
        return cgri_fail_leaves(config, error);
    return CGR_OK;
}

cgr_nest *cgri_container_close(cgr_nest *nest, cgr_error *error)
{
    if (!nest)
        return NULL;
    cgri_container *own = nest->container;
    for (size_t i = 0; i < own->count; i++)
        if (!own->items[i])
            return NULL;
    cgri_container_measure(nest);
    if (check_limits(nest, error))
        return NULL;
    for (size_t i = 0; i < own->count; i++) {
        own->items[i] = cgr_nest_copy(cgri_arena_of(nest), own->items[i], error);
        if (!own->items[i])
            return NULL;
    }
    return nest;
}

static cgr_nest *open_with(cgr_arena *arena, cgr_kind kind, size_t count,
                           const cgr_nest *const *items, cgr_error *error)
{
    /* An earlier failure must keep its message, so this comes before anything that can fail. */
    for (size_t i = 0; i < count; i++)
        if (!items || !items[i])
            return NULL;
    cgr_nest *nest = cgri_container_open(arena, kind, count, error);
    for (size_t i = 0; nest && i < count; i++)
        nest->container->items[i] = items[i];
    return nest;
}

const cgr_nest *cgr_tuple_new(cgr_arena *arena, size_t count, const cgr_nest *const *items,
                              cgr_error *error)
{
    return cgri_container_close(open_with(arena, CGR_KIND_TUPLE, count, items, error), error);
}

const cgr_nest *cgr_list_new(cgr_arena *arena, size_t count, const cgr_nest *const *items,
                             cgr_error *error)
{
    return cgri_container_close(open_with(arena, CGR_KIND_LIST, count, items, error), error);
}

const cgr_nest *cgr_composite_new(cgr_arena *arena, const char *type, size_t count,
                                  const cgr_nest *const *parts, cgr_error *error)
{
    cgr_nest *nest = open_with(arena, CGR_KIND_COMPOSITE, count, parts, error);
    if (!nest)
        return NULL;
    nest->container->type = name_copy(arena, type, error);
    return nest->container->type ? cgri_container_close(nest, error) : NULL;
}

static int compare_places(const void *a, const void *b, void *keys)
{
    const char *const *names = keys;
    return strcmp(names[*(const size_t *)a], names[*(const size_t *)b]);
}

const size_t *cgri_dict_set_keys(cgr_nest *dict, const char *const *keys, cgr_error *error)
{
    size_t count = dict->container->count;
    size_t *order = cgr_alloc(cgri_arena_of(dict), count, sizeof *order, error);
    const char **sorted =
        order ? cgr_alloc(cgri_arena_of(dict), count, sizeof *sorted, error) : NULL;
    if (!sorted)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        order[i] = i;
        sorted[i] = keys[i];
    }
    qsort_r(order, count, sizeof *order, compare_places, (void *)sorted);
    for (size_t i = 0; i < count; i++) {
        sorted[i] = name_copy(cgri_arena_of(dict), keys[order[i]], error);
        if (!sorted[i])
            return NULL;
        if (i > 0 && strcmp(sorted[i - 1], sorted[i]) == 0)
            return CGR_FAIL_NULL(error, CGR_ERROR_VALUE, "the key \"%.80s\" is repeated",
                                 sorted[i]);
    }
    dict->container->keys = sorted;
    return order;
}

const cgr_nest *cgr_dict_new(cgr_arena *arena, size_t count, const char *const *keys,
                             const cgr_nest *const *items, cgr_error *error)
{
    cgr_nest *dict = open_with(arena, CGR_KIND_DICT, count, items, error);
    const size_t *order = dict ? cgri_dict_set_keys(dict, keys, error) : NULL;
    if (!order)
        return NULL;
    for (size_t i = 0; i < count; i++)
        dict->container->items[i] = items[order[i]];
    return cgri_container_close(dict, error);
}
