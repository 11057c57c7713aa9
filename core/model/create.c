/* Making one component of a type, from its options. */
#include "model/loader.h"

#include <cgraph/json.h>

#include <string.h>

/* The second row is RLgraph's, and has no effect here. */
#define COMMON_KEYS                                                                               \
    "type", "scope", "trainable", "comment", "name", "device", "backend", "reuse_variable_scope", \
        "graph_fn_num_outputs", "switched_off_apis", "space_agnostic", "nesting_level"

/* The spec as an object of options; the short forms are spelled out. This and the next are not
 * inlined, since their messages would take stack at every level of a spec. */
__attribute__((noinline)) static const cgr_nest *
read_type(const cgri_loader *loader, const cgr_nest *spec, const cgr_type **type)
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

__attribute__((noinline)) static cgr_status read_common_keys(const cgri_loader *loader,
                                                             cgr_component *component)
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
    if (cgr_has(component->spec, "reuse_variable_scope"))
        cgr_warn_at(loader->arena, cgr_nest_get(component->spec, "reuse_variable_scope"),
                    "reuse_variable_scope has no effect: to share parameters, use a ref");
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
    for (const char *const *key = CGR_NAMES(CGRI_ROOT_KEYS); *key; key++)
        if (cgr_nest_get(object, *key) && !has_option(type, *key))
            return CGR_FAIL_AT(error, object,
                               "unknown option \"%s\": only the root of a file may hold it", *key);
    return CGR_OK;
}

cgr_status cgri_create(cgri_loader *loader, cgr_component *component, const cgri_library *library,
                       bool root)
{
    const cgr_nest *object = read_type(loader, component->spec, &component->type);
    if (!object || read_common_keys(loader, component) || enlist(loader, component))
        return loader->error->status;
    const cgr_type *type = component->type;
    if (!root && refuse_root_keys(type, object, loader->error))
        return loader->error->status;
    const char *const *ignored =
        root ? CGR_NAMES(COMMON_KEYS, CGRI_ROOT_KEYS) : CGR_NAMES(COMMON_KEYS);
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
