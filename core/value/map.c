/* Walking several nests in step. */
#include "value/match.h"

typedef struct walk {
    cgr_arena *arena;
    size_t count;
    unsigned flags;
    cgr_mapper *mapper;
    cgr_visitor *visitor;
    void *user;
    cgr_error *error;
} walk;

static cgr_status match_all(const walk *walker, const cgr_nest *guide, const cgr_nest *const *nests)
{
    if (walker->count > CGR_MAX_MAPPED)
        return CGR_FAIL(walker->error, CGR_ERROR_LIMIT,
                        "%zu nests are past the limit of %d in one walk", walker->count,
                        CGR_MAX_MAPPED);
    for (size_t i = 0; i < walker->count; i++)
        if (!nests[i])
            return walker->error->status;
    for (size_t i = 0; i < walker->count; i++)
        if (cgr_nest_match(guide, nests[i], walker->flags, walker->error))
            return walker->error->status;
    return CGR_OK;
}

static void descend(const walk *walker, const cgr_nest *const *nests, size_t index,
                    const cgr_nest **items)
{
    for (size_t i = 0; i < walker->count; i++)
        items[i] = cgri_matched_item(nests[i], index);
}

static cgr_status visit(const walk *walker, const cgr_nest *guide, const cgr_nest *const *nests,
                        const cgr_path *path)
{
    if (!cgri_is_container(guide, walker->flags)) {
        cgr_status status = walker->visitor(walker->user, path, nests, walker->error);
        if (status)
            cgr_path_blame(path, walker->error);
        return status;
    }
    for (size_t i = 0; i < guide->container->count; i++) {
        const cgr_nest *items[CGR_MAX_MAPPED] = {0};
        descend(walker, nests, i, items);
        cgr_path step = cgri_step(path, guide, i);
        cgr_status status = visit(walker, guide->container->items[i], items, &step);
        if (status)
            return status;
    }
    return CGR_OK;
}

static const cgr_nest *map(const walk *walker, const cgr_nest *guide, const cgr_nest *const *nests,
                           const cgr_path *path)
{
    if (!cgri_is_container(guide, walker->flags)) {
        const cgr_nest *leaf = walker->mapper(walker->user, path, nests, walker->error);
        return leaf ? leaf : cgri_blame_null(path, walker->error);
    }
    cgr_nest *result = cgri_container_like(walker->arena, guide, walker->error);
    for (size_t i = 0; result && i < guide->container->count; i++) {
        const cgr_nest *items[CGR_MAX_MAPPED] = {0};
        descend(walker, nests, i, items);
        cgr_path step = cgri_step(path, guide, i);
        result->container->items[i] = map(walker, guide->container->items[i], items, &step);
        if (!result->container->items[i])
            return NULL;
    }
    return cgri_container_close(result, walker->error);
}

static const cgr_nest *match_and_map(const walk *walker, const cgr_nest *guide,
                                     const cgr_nest *const *nests)
{
    if (!guide || match_all(walker, guide, nests))
        return NULL;
    return cgr_nest_copy(walker->arena, map(walker, guide, nests, NULL), walker->error);
}

const cgr_nest *cgr_nest_map(cgr_arena *arena, size_t count, const cgr_nest *const *nests,
                             unsigned flags, cgr_mapper *mapper, void *user, cgr_error *error)
{
    if (count == 0)
        return CGR_FAIL_NULL(error, CGR_ERROR_VALUE, "expected at least one nest to map");
    walk walker = {arena, count, flags, .mapper = mapper, .user = user, .error = error};
    return match_and_map(&walker, nests[0], nests);
}

const cgr_nest *cgr_nest_map_up_to(cgr_arena *arena, const cgr_nest *shallow, size_t count,
                                   const cgr_nest *const *nests, unsigned flags, cgr_mapper *mapper,
                                   void *user, cgr_error *error)
{
    walk walker = {arena,        count,         flags | CGRI_UP_TO, .mapper = mapper,
                   .user = user, .error = error};
    return match_and_map(&walker, shallow, nests);
}

cgr_status cgr_nest_visit(size_t count, const cgr_nest *const *nests, unsigned flags,
                          cgr_visitor *visitor, void *user, cgr_error *error)
{
    if (count == 0)
        return CGR_FAIL(error, CGR_ERROR_VALUE, "expected at least one nest to visit");
    walk walker = {NULL, count, flags, .visitor = visitor, .user = user, .error = error};
    if (!nests[0] || match_all(&walker, nests[0], nests))
        return error->status;
    return visit(&walker, nests[0], nests, NULL);
}
