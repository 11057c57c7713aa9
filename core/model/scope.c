/* Giving components their scopes and paths. Paths name parameters in saved models, so these rules
 * never change. */
#include "model/model.h"

#include <cgraph/json.h>

#include <string.h>

/* Among the children of one component. */
typedef struct holder {
    const cgr_component *component;
    size_t repeats; /* numbers up to this one are known to be taken */
} holder;

typedef struct naming {
    cgr_model *model;
    cgr_arena *scratch;
    size_t path_bytes;
    cgr_error *error;
} naming;

static cgr_status hold(const naming *state, cgr_map *taken, const cgr_component *component)
{
    holder *entry = cgr_alloc(state->scratch, 1, sizeof *entry, state->error);
    if (!entry || !component->scope)
        return CGR_ERROR_MEMORY;
    entry->component = component;
    return cgr_map_put(taken, component->scope, entry, state->error);
}

static cgr_status number(const naming *state, cgr_map *taken, cgr_component *component)
{
    const char *base = component->scope;
    holder *first = cgr_map_get(taken, base);
    /* A definition is no place of use, so a ref may bear its name. */
    if (first && (component->type || !first->component->definition)) {
        do
            component->scope =
                cgr_format(state->model->arena, state->error, "%s-%zu", base, ++first->repeats);
        while (component->scope && cgr_map_get(taken, component->scope));
    }
    return hold(state, taken, component);
}

/* Copies of one spec cannot help having one scope. */
static cgr_status claim(const naming *state, cgr_map *taken, cgr_component *component)
{
    const holder *first = cgr_map_get(taken, component->scope);
    if (!first)
        return hold(state, taken, component);
    if (first->component->written == component->written)
        return number(state, taken, component);
    cgr_error_set(state->error, CGR_ERROR_SPEC, "two siblings have the scope \"%.80s\"",
                  component->scope);
    return cgri_component_locate(state->model, component, state->error);
}

/* Given scopes come first, and refs last, so that a ref never changes a parameter's path. */
static int turn_of(const cgr_component *component)
{
    if (!component->type && !component->definition && !component->first_child)
        return 2;
    return component->numbered ? 1 : 0;
}

static cgr_status name_children(const naming *state, const cgr_component *parent)
{
    cgr_map *taken = cgr_map_new(state->scratch, state->error);
    cgr_status status = taken ? CGR_OK : CGR_ERROR_MEMORY;
    for (int turn = 0; turn < 3; turn++)
        for (cgr_component *child = parent->first_child; child && !status;
             child = child->next_sibling)
            if (turn_of(child) == turn)
                status = turn ? number(state, taken, child) : claim(state, taken, child);
    return status;
}

static cgr_status set_path(naming *state, cgr_component *component)
{
    const cgr_component *parent = component->parent;
    cgr_text path = {.arena = state->model->arena, .error = state->error};
    if (parent && (parent->parent || parent->path[0]))
        cgr_text_format(&path, "%s/", parent->path);
    cgr_text_add_key(&path, component->scope);
    component->path = cgr_text_finish(&path);
    state->path_bytes += path.size;
    size_t limit = cgr_arena_config(path.arena)->max_record;
    if (state->path_bytes > limit)
        return CGR_FAIL(state->error, CGR_ERROR_LIMIT,
                        "%.500s: the components' paths are past the limit of %zu bytes",
                        state->model->name, limit);
    return component->path ? CGR_OK : CGR_ERROR_MEMORY;
}

static cgr_status name_tree(naming *state, cgr_component *component)
{
    cgr_status status = set_path(state, component);
    if (!status && component->first_child)
        status = name_children(state, component);
    for (cgr_component *child = component->first_child; child && !status;
         child = child->next_sibling)
        status = name_tree(state, child);
    return status;
}

cgr_status cgri_name_components(cgr_model *model, cgr_component *root, cgr_error *error)
{
    naming state = {model, cgr_arena_new(cgr_arena_config(model->arena), error), 0, error};
    cgr_status status = state.scratch ? name_tree(&state, root) : CGR_ERROR_MEMORY;
    cgr_arena_release(state.scratch);
    return status;
}
