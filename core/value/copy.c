/* Copying a nest into another arena. */
#include "value/node.h"

static const cgr_nest *copy_below(cgr_arena *arena, const cgr_nest *nest, const cgr_nest *parent,
                                  cgr_error *error);

static cgr_nest *copy_container(cgr_arena *arena, const cgr_nest *nest, cgr_error *error)
{
    cgr_nest *copy = cgri_container_like(arena, nest, error);
    if (!copy)
        return NULL;
    const cgri_container *source = nest->container;
    cgri_container *own = copy->container;
    for (size_t i = 0; i < source->count; i++) {
        const cgr_nest *item = source->items[i];
        own->items[i] = cgri_parent(item) == nest ? copy_below(arena, item, copy, error)
                                                  : cgr_nest_copy(arena, item, error);
        if (!own->items[i])
            return NULL;
    }
    own->depth = source->depth;
    own->leaves = source->leaves;
    own->raw_depth = source->raw_depth;
    own->raw_leaves = source->raw_leaves;
    return copy;
}

static const cgr_nest *copy_below(cgr_arena *arena, const cgr_nest *nest, const cgr_nest *parent,
                                  cgr_error *error)
{
    cgr_nest *copy = NULL;
    if (cgri_has_items(nest))
        copy = copy_container(arena, nest, error);
    else if (nest->kind == CGR_KIND_TENSOR)
        copy = cgri_tensor_copy(arena, nest, error);
    else if (nest->kind == CGR_KIND_TEXT)
        copy = cgri_text_node(arena, *nest->text, error);
    else
        copy = cgr_duplicate(arena, nest, 1, sizeof *nest, error);
    if (copy && parent)
        cgri_node_place(copy, parent, nest->index);
    else if (copy)
        copy->owner.arena = arena;
    return copy;
}

const cgr_nest *cgr_nest_copy(cgr_arena *arena, const cgr_nest *nest, cgr_error *error)
{
    const cgr_arena *own = nest ? cgri_arena_of(nest) : NULL;
    if (!own || own == arena)
        return nest;
    if (!nest->parsed)
        return copy_below(arena, nest, NULL, error);
    const cgr_nest *origin = cgri_origin_of(arena, nest, error);
    return origin ? copy_below(arena, nest, origin, error) : NULL;
}
