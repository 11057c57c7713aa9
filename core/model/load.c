/* From a spec to a tree of components, through its refs and includes. */
#include "model/loader.h"

#include <cgraph/json.h>

#include <string.h>

static cgr_status fill(cgri_loader *loader, cgr_component *component, const cgri_library *library,
                       bool root);

/* A spec's own faults are located as they are found; this catches the rest. */
static cgr_status locate(const cgri_loader *loader, const cgr_component *component)
{
    cgr_error *error = loader->error;
    return error->located ? error->status : cgri_component_locate(loader->model, component, error);
}

static cgr_component *add_component(cgri_loader *loader, cgr_component *parent,
                                    const cgr_nest *spec, const char *scope)
{
    size_t limit = cgr_arena_config(loader->arena)->max_components;
    if (loader->count++ == limit)
        return CGR_FAIL_NULL(loader->error, CGR_ERROR_LIMIT,
                             "more components than the limit of %zu", limit);
    cgr_component *component = cgr_alloc(loader->arena, 1, sizeof *component, loader->error);
    if (!component)
        return NULL;
    *component = (cgr_component){.parent = parent,
                                 .written = spec,
                                 .spec = spec,
                                 .scope = scope,
                                 .numbered = !scope,
                                 .trainable = !parent || parent->trainable};
    if (parent) {
        *(parent->last_child ? &parent->last_child->next_sibling : &parent->first_child) =
            component;
        parent->last_child = component;
    }
    return component;
}

static const cgr_component *load_definition(cgri_loader *loader, const cgri_library *library,
                                            const char *name, const cgr_nest *user)
{
    cgr_component *made = cgr_map_get(library->made, name);
    if (made && !made->target)
        (void)CGR_FAIL_AT(loader->error, user, "a cycle of refs leads back to \"%.80s\"", name);
    if (made)
        return made->target ? made : NULL;
    made = add_component(loader, library->owner, cgr_nest_get(library->specs, name), name);
    if (!made || cgr_map_put(library->made, name, made, loader->error))
        return NULL;
    made->definition = true;
    return fill(loader, made, library, false) ? NULL : made;
}

static cgr_status fill_ref(cgri_loader *loader, cgr_component *component,
                           const cgri_library *library, bool root)
{
    const cgr_nest *spec = component->spec;
    const cgr_nest *ref = cgr_nest_get(spec, "ref");
    const char *name = cgr_nest_text(ref);
    if (!name)
        return CGR_FAIL_AT(loader->error, ref, "ref must be a name, not %s",
                           cgr_nest_label(ref).text);
    for (size_t i = 0; i < cgr_nest_size(spec); i++) {
        const char *key = cgr_nest_keys(spec)[i];
        if (strcmp(key, "ref") != 0 && !(root && cgr_names_hold(CGR_NAMES(CGRI_ROOT_KEYS), key)))
            return CGR_FAIL_AT(loader->error, spec,
                               "a ref cannot hold \"%.80s\"; put it on the definition", key);
    }
    const cgri_library *found = library;
    while (found && !cgr_nest_get(found->specs, name))
        found = found->outer;
    if (!found) {
        (void)CGR_FAIL_AT(loader->error, ref, "\"components\" defines no \"%.80s\"", name);
        const cgr_nest *known = library ? library->specs : NULL;
        return cgr_error_suggest(loader->error, name, cgr_nest_keys(known), cgr_nest_size(known));
    }
    const cgr_component *definition = load_definition(loader, found, name, ref);
    if (!definition)
        return loader->error->status;
    component->target = definition->target;
    component->height = definition->height;
    component->scope = component->scope ? component->scope : name;
    return CGR_OK;
}

static cgr_status check_plugins(const cgri_loader *loader, const cgr_nest *names)
{
    if (cgr_nest_kind(names) != CGR_KIND_NONE && cgr_nest_kind(names) != CGR_KIND_LIST)
        return CGR_FAIL_AT(loader->error, names, "plugins must be a list of names, not %s",
                           cgr_nest_label(names).text);
    for (size_t i = 0; i < cgr_nest_size(names); i++) {
        const cgr_nest *item = cgr_nest_item(names, i);
        if (!cgr_nest_text(item) ||
            !cgri_registry_find_plugin(loader->model->registry, cgr_nest_text(item)))
            return CGR_FAIL_AT(loader->error, item,
                               "plugins asks for %s, which is not loaded; give its file with "
                               "--plugin, or its folder in CGRAPH_PLUGIN_PATH",
                               cgr_nest_label(item).text);
    }
    return CGR_OK;
}

static cgr_status fill_object(cgri_loader *loader, cgr_component *component,
                              const cgri_library *library, bool root)
{
    bool ref = cgr_nest_get(component->spec, "ref") != NULL;
    return (ref ? fill_ref : cgri_create)(loader, component, library, root);
}

/* The root of a file. Definitions load when first used, and the unused ones at the end. */
static cgr_status fill_root(cgri_loader *loader, cgr_component *component,
                            const cgri_library *outer)
{
    const cgr_nest *specs = cgr_nest_get(component->spec, "components");
    const cgr_nest *space = cgr_nest_get(component->spec, "input_space");
    if (check_plugins(loader, cgr_nest_get(component->spec, "plugins")))
        return CGR_ERROR_SPEC;
    if (cgr_nest_kind(space) != CGR_KIND_NONE && !component->parent && !loader->model->space) {
        loader->model->space = cgr_space_parse(loader->arena, space, loader->error);
        if (!loader->model->space)
            return loader->error->status;
    }
    /* A part's own space is for running it alone, and misleads only in a model that has none. */
    if (cgr_nest_kind(space) != CGR_KIND_NONE && !loader->model->space)
        cgr_warn_at(loader->arena, space,
                    "input_space has no effect in an included file; give the model's root one");
    if (cgr_nest_kind(specs) == CGR_KIND_NONE)
        return fill_object(loader, component, outer, true);
    if (cgr_nest_kind(specs) != CGR_KIND_DICT)
        return CGR_FAIL_AT(loader->error, specs, "components must be an object of specs, not %s",
                           cgr_nest_label(specs).text);

    cgri_library library = {outer, specs, component, cgr_map_new(loader->arena, loader->error)};
    if (!library.made || fill_object(loader, component, &library, true))
        return loader->error->status;
    for (size_t i = 0; i < cgr_nest_size(specs); i++)
        if (!load_definition(loader, &library, cgr_nest_keys(specs)[i], specs))
            return loader->error->status;
    return CGR_OK;
}

static cgr_status fill_included(cgri_loader *loader, cgr_component *component,
                                const cgri_library *library)
{
    cgri_include *include = cgri_include_file(loader, component->spec);
    if (!include)
        return loader->error->status;
    component->spec = include->json;
    include->open = true;
    cgr_status status = fill(loader, component, library, true);
    include->open = false;
    return status;
}

static cgr_status too_deep(const cgri_loader *loader)
{
    return CGR_FAIL(loader->error, CGR_ERROR_LIMIT, "specs are nested past the limit of %zu levels",
                    cgr_arena_config(loader->arena)->max_depth);
}

/* A component's height is the exact measure of nesting, but is known only on the way back. The
 * guards on the way down spare the stack; refs and includes are no level, and have a looser one. */
static cgr_status fill(cgri_loader *loader, cgr_component *component, const cgri_library *library,
                       bool root)
{
    size_t limit = cgr_arena_config(loader->arena)->max_depth;
    const char *text = cgr_nest_text(component->spec);
    cgr_status status = CGR_OK;
    if (++loader->depth / 4 > limit || loader->levels > limit)
        status = too_deep(loader);
    else if (text && cgr_ends_with(text, ".json"))
        status = fill_included(loader, component, library);
    else if (root || cgr_nest_get(component->spec, "$included"))
        status = fill_root(loader, component, library);
    else
        status = fill_object(loader, component, library, false);
    loader->depth--;
    if (!status && component->height > limit + 1) /* a layer within 64 containers is allowed */
        status = too_deep(loader);
    return status ? locate(loader, component) : CGR_OK;
}

const cgr_component *cgr_load_child(cgr_load *load, const cgr_nest *spec, const char *scope)
{
    const cgri_load *inner = (cgri_load *)load;
    cgr_component *parent = inner->component;
    const char *kept = scope ? cgr_format(load->arena, load->error, "%s", scope) : NULL;
    if (!spec || (scope && !kept))
        return NULL;
    cgr_component *child = add_component(inner->loader, parent, spec, kept);
    if (!child)
        return NULL;
    inner->loader->levels++;
    cgr_status status = fill(inner->loader, child, inner->library, false);
    inner->loader->levels--;
    if (status)
        return NULL;
    if (parent->height <= child->height)
        parent->height = child->height + 1;
    return child;
}

cgr_status cgri_model_load_spec(cgr_model *model, const cgr_nest *spec, cgr_error *error)
{
    cgri_loader loader = {.model = model,
                          .arena = model->arena,
                          .error = error,
                          .includes = cgr_map_new(model->arena, error),
                          .implicit = cgri_registry_implicit_type(model->registry)};
    cgr_component *root = spec && loader.includes ? add_component(&loader, NULL, spec, NULL) : NULL;
    if (!root || fill(&loader, root, NULL, true))
        return error->status;
    root->scope = model->scope;
    model->spec = root->spec;
    model->root = root;
    return cgri_name_components(model, root, error);
}
