/* From a spec to a tree of components. */
#include "model/loader.h"

#include <cgraph/json.h>

#include <string.h>

/* "$included" marks the root of a file that was inlined on saving. */
#define ROOT_KEYS "input_space", "components", "plugins", "$schema", "$included"

/* The second row is RLgraph's, and has no effect here. */
#define COMMON_KEYS                                                                               \
    "type", "scope", "trainable", "comment", "name", "device", "backend", "reuse_variable_scope", \
        "graph_fn_num_outputs", "switched_off_apis", "space_agnostic", "nesting_level"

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
        if (strcmp(key, "ref") != 0 && !(root && cgri_names_hold(CGR_NAMES(ROOT_KEYS), key)))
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

/* The spec as an object of options; the short forms are spelled out. */
static const cgr_nest *read_type(const cgri_loader *loader, const cgr_nest *spec,
                                 const cgr_type **type)
{
    const cgr_registry *registry = loader->model->registry;
    cgr_error *error = loader->error;
    cgr_kind kind = cgr_nest_kind(spec);
    const cgr_nest *named = kind == CGR_KIND_TEXT ? spec : cgr_nest_get(spec, "type");
    const char *name = cgr_nest_text(named);
    const char *key = NULL;

    if (named && !name)
        return CGR_FAIL_NULL(error, CGR_ERROR_SPEC, "type must be a name, not %s",
                             cgr_nest_label(named).text);
    if (name && named == spec && (*type = cgri_registry_file_type(registry, name)) != NULL)
        key = "file";
    else if (name)
        *type = cgr_registry_type(registry, name, error);
    else if (kind != CGR_KIND_NONE && kind != CGR_KIND_LIST && kind != CGR_KIND_DICT)
        return CGR_FAIL_NULL(error, CGR_ERROR_SPEC,
                             "a spec must be an object, a list, a type's name or a file's, not %s",
                             cgr_nest_label(spec).text);
    else if ((*type = loader->implicit) == NULL)
        return CGR_FAIL_NULL(error, CGR_ERROR_PLUGIN,
                             "no loaded plugin gives a spec without a type its meaning; the "
                             "standard plugins are missing");
    else if (kind == CGR_KIND_LIST)
        key = loader->implicit->options[0]->name;

    if (!*type || kind == CGR_KIND_DICT)
        return *type ? spec : NULL;
    return cgr_dict_new(loader->arena, key ? 1 : 0, &key, &spec, error);
}

static cgr_status read_common_keys(const cgri_loader *loader, cgr_component *component)
{
    const cgr_nest *scope = cgr_nest_get(component->spec, "scope");
    const cgr_nest *trainable = cgr_nest_get(component->spec, "trainable");
    if (cgr_nest_kind(scope) != CGR_KIND_NONE) {
        component->scope = cgr_nest_text(scope);
        component->numbered = false;
        if (!component->scope || !component->scope[0])
            return CGR_FAIL_AT(loader->error, scope, "scope must be a name, not %s",
                               cgr_nest_label(scope).text);
    }
    if (component->scope && component->scope[0] == '$')
        return CGR_FAIL(loader->error, CGR_ERROR_SPEC,
                        "a scope cannot start with \"$\", as \"%.80s\" does", component->scope);
    if (cgr_nest_kind(trainable) == CGR_KIND_FLAG)
        component->trainable = cgr_nest_flag(trainable);
    else if (cgr_nest_kind(trainable) != CGR_KIND_NONE)
        return CGR_FAIL_AT(loader->error, trainable, "trainable must be true or false, not %s",
                           cgr_nest_label(trainable).text);
    return CGR_OK;
}

static cgr_status enlist(const cgri_loader *loader, cgr_component *component)
{
    cgr_model *model = loader->model;
    const cgr_component **list = cgr_grow(loader->arena, model->components, model->component_count,
                                          sizeof *list, loader->error);
    if (!list)
        return CGR_ERROR_MEMORY;
    component->index = model->component_count++;
    list[component->index] = component;
    model->components = list;
    return CGR_OK;
}

static bool has_option(const cgr_type *type, const char *name)
{
    for (const cgr_option *const *option = type->options; option && *option; option++)
        if (strcmp((*option)->name, name) == 0)
            return true;
    return false;
}

static cgr_status refuse_root_keys(const cgr_type *type, const cgr_nest *object, cgr_error *error)
{
    for (const char *const *key = CGR_NAMES(ROOT_KEYS); *key; key++)
        if (cgr_nest_get(object, *key) && !has_option(type, *key))
            return CGR_FAIL_AT(error, object,
                               "unknown option \"%s\": only the root of a file may hold it", *key);
    return CGR_OK;
}

static cgr_status fill_typed(cgri_loader *loader, cgr_component *component,
                             const cgri_library *library, bool root)
{
    const cgr_nest *object = read_type(loader, component->spec, &component->type);
    if (!object || read_common_keys(loader, component) || enlist(loader, component))
        return loader->error->status;
    const cgr_type *type = component->type;
    if (!root && refuse_root_keys(type, object, loader->error))
        return loader->error->status;
    const char *const *ignored = root ? CGR_NAMES(COMMON_KEYS, ROOT_KEYS) : CGR_NAMES(COMMON_KEYS);
    component->options =
        cgr_options_read(loader->arena, type->options, ignored, object, loader->error);
    if (!component->options)
        return loader->error->status;

    cgri_load load = {.lent = {component->options, type->data, loader->arena, loader->error, NULL},
                      .loader = loader,
                      .library = library,
                      .component = component};
    component->height = 1;
    if (type->create && type->create(&load.lent))
        return loader->error->status;
    component->instance = load.lent.instance;
    component->methods = load.methods ? load.methods : type->methods;
    if (!component->methods[0])
        return CGR_FAIL(loader->error, CGR_ERROR_SPEC, "this %s has no method", type->name);
    for (const cgr_method *const *method = component->methods; *method; method++)
        if (!(*method)->call && !(*method)->each)
            return CGR_FAIL(loader->error, CGR_ERROR_PLUGIN,
                            "method %.80s of this %s has no `call` or `each`", (*method)->name,
                            type->name);
    component->scope = component->scope ? component->scope : type->name;
    component->target = component;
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
    return (ref ? fill_ref : fill_typed)(loader, component, library, root);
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

/* A component's height is the exact measure of nesting, but is known only on the way back. Refs
 * and includes are no level of their own, so the guard on the way down is looser. */
static cgr_status fill(cgri_loader *loader, cgr_component *component, const cgri_library *library,
                       bool root)
{
    size_t limit = cgr_arena_config(loader->arena)->max_depth;
    const char *text = cgr_nest_text(component->spec);
    cgr_status status = CGR_OK;
    if (++loader->depth / 4 > limit)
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
    if (!child || fill(inner->loader, child, inner->library, false))
        return NULL;
    if (parent->height <= child->height)
        parent->height = child->height + 1;
    return child;
}

cgr_status cgr_load_method(cgr_load *load, const cgr_method *method)
{
    cgri_load *inner = (cgri_load *)load;
    if (!inner->method_names)
        inner->method_names = cgr_map_new(load->arena, load->error);
    method = cgri_method_copy(load->arena, method, load->error);
    if (!method || !inner->method_names)
        return load->error->status;
    if (cgr_map_get(inner->method_names, method->name))
        return CGR_FAIL(load->error, CGR_ERROR_SPEC, "two methods are named \"%.80s\"",
                        method->name);

    /* The list counts its final NULL as an item. */
    size_t used = inner->methods ? inner->method_count + 1 : 0;
    const cgr_method **methods =
        cgr_grow(load->arena, inner->methods, used, sizeof *methods, load->error);
    if (!methods)
        return CGR_ERROR_MEMORY;
    methods[inner->method_count++] = method;
    inner->methods = methods;
    return cgr_map_put(inner->method_names, method->name, method, load->error);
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
