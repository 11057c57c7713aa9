/* Flattening, packing and rebuilding nests. */
#include "value/match.h"

/* A place in a flat array of leaves. */
typedef struct cursor {
    cgr_arena *arena;
    const cgr_nest **next;
} cursor;

static size_t count_leaves(const cgr_nest *nest, unsigned flags)
{
    if (!cgri_is_container(nest, flags))
        return 1;
    size_t count = 0;
    for (size_t i = 0; i < nest->container->count; i++)
        count += count_leaves(nest->container->items[i], flags);
    return count;
}

/* A tuple of what `take` puts at the cursor for each leaf of `shallow`. */
static const cgr_nest *gather(cgr_arena *arena, const cgr_nest *shallow, const cgr_nest *nest,
                              unsigned flags, cgr_visitor *take, cgr_error *error)
{
    if (!shallow || !nest)
        return NULL;
    size_t count = count_leaves(shallow, flags);
    if (count > cgr_arena_config(arena)->max_leaves) {
        cgri_fail_leaves(cgr_arena_config(arena), error);
        return NULL;
    }
    cgr_nest *flat = cgri_container_open(arena, CGR_KIND_TUPLE, count, error);
    if (!flat)
        return NULL;
    cursor place = {arena, flat->container->items};
    const cgr_nest *both[] = {shallow, nest};
    if (cgr_nest_visit(2, both, flags | CGRI_UP_TO, take, &place, error))
        return NULL;
    return cgri_container_close(flat, error);
}

static cgr_status take_subtree(void *user, const cgr_path *path, const cgr_nest *const *items,
                               cgr_error *error)
{
    (void)path;
    (void)error;
    cursor *place = user;
    *place->next++ = items[1];
    return CGR_OK;
}

const cgr_nest *cgr_nest_flatten(cgr_arena *arena, const cgr_nest *nest, unsigned flags,
                                 cgr_error *error)
{
    return gather(arena, nest, nest, flags, take_subtree, error);
}

const cgr_nest *cgr_nest_flatten_up_to(cgr_arena *arena, const cgr_nest *shallow,
                                       const cgr_nest *nest, unsigned flags, cgr_error *error)
{
    return gather(arena, shallow, nest, flags, take_subtree, error);
}

static cgr_status take_path(void *user, const cgr_path *path, const cgr_nest *const *items,
                            cgr_error *error)
{
    (void)items;
    cursor *place = user;
    size_t length = 0;
    for (const cgr_path *step = path; step; step = step->parent)
        length++;
    cgr_nest *list = cgri_container_open(place->arena, CGR_KIND_LIST, length, error);
    for (const cgr_path *step = path; list && step; step = step->parent)
        list->container->items[--length] =
            step->key ? cgr_text_new(place->arena, step->key, error)
                      : cgr_integer_new(place->arena, (int64_t)step->index, error);
    *place->next = cgri_container_close(list, error);
    return *place->next++ ? CGR_OK : error->status;
}

const cgr_nest *cgr_nest_paths(cgr_arena *arena, const cgr_nest *nest, unsigned flags,
                               cgr_error *error)
{
    return gather(arena, nest, nest, flags, take_path, error);
}

static const cgr_nest *give_next(void *user, const cgr_path *path, const cgr_nest *const *items,
                                 cgr_error *error)
{
    (void)path;
    (void)items;
    (void)error;
    cursor *place = user;
    return *place->next++;
}

const cgr_nest *cgr_nest_pack(cgr_arena *arena, const cgr_nest *structure, const cgr_nest *flat,
                              unsigned flags, cgr_error *error)
{
    if (!structure || !flat)
        return NULL;
    size_t count = count_leaves(structure, flags);
    if (!cgri_is_sequence(flat) || cgr_nest_size(flat) != count)
        return CGR_FAIL_NULL(error, CGR_ERROR_VALUE,
                             "expected a tuple of %zu, one for each leaf, got %s", count,
                             cgr_nest_label(flat).text);
    cursor place = {arena, flat->container->items};
    return cgr_nest_map(arena, 1, &structure, flags, give_next, &place, error);
}

static const cgr_nest *give_same(void *user, const cgr_path *path, const cgr_nest *const *items,
                                 cgr_error *error)
{
    (void)path;
    (void)items;
    (void)error;
    const cursor *place = user;
    return *place->next;
}

const cgr_nest *cgr_nest_broadcast(cgr_arena *arena, const cgr_nest *to, const cgr_nest *from,
                                   cgr_error *error)
{
    if (!to || !from)
        return NULL;
    if (count_leaves(from, 0) != 1)
        return cgr_nest_copy(arena, from, error);
    const cgr_nest *flat = cgr_nest_flatten(arena, from, 0, error);
    if (!flat)
        return NULL;
    cursor place = {arena, flat->container->items};
    return cgr_nest_map(arena, 1, &to, 0, give_same, &place, error);
}

static const cgr_nest *give_subtree(void *user, const cgr_path *path, const cgr_nest *const *items,
                                    cgr_error *error)
{
    (void)user;
    (void)path;
    (void)error;
    return items[0];
}

const cgr_nest *cgr_nest_coerce(cgr_arena *arena, const cgr_nest *shallow, const cgr_nest *nest,
                                cgr_error *error)
{
    return cgr_nest_map_up_to(arena, shallow, 1, &nest, CGRI_SEQUENCES_ALIKE, give_subtree, NULL,
                              error);
}
