/* Routing: giving each of several children its part of a value. */
#include "route.h"

#include "outline.h"

const cgr_option route_layer_option = {
    .size = sizeof(cgr_option),
    .name = "layer",
    .kind = CGR_OPTION_SPEC,
    .help = "What is called with the inputs.",
};

static const cgr_option *const *const route_options = CGR_OPTIONS(
    CGR_OPTION("inputs", CGR_OPTION_SELECTION, "\"\"", "The layer's part of the input."),
    &route_layer_option);

const cgr_path *route_place(cgr_load *load, const cgr_path *option, const char *key, size_t index)
{
    return cgr_duplicate(load->arena, &(cgr_path){option, key, index}, 1, sizeof(cgr_path),
                         load->error);
}

const cgr_nest *route_select(cgr_call *call, const route *self, const cgr_nest *value)
{
    if (!value || !self->inputs)
        return value;
    const cgr_nest *part = cgr_nest_select(call->arena, value, self->inputs, call->error);
    if (!part && cgr_path_blame(self->place, call->error) == CGR_ERROR_VALUE)
        call->error->status = CGR_ERROR_BUILD;
    return part;
}

const cgr_nest *route_call(cgr_call *call, const route *self, const cgr_nest *value)
{
    return cgr_dispatch(call, self->layer, NULL, route_select(call, self, value));
}

/* A stack, the only SPEC without a type or ref, has neither key. */
static bool is_route(const cgr_nest *item)
{
    return (cgr_nest_get(item, "layer") || cgr_nest_get(item, "inputs")) &&
           !cgr_nest_get(item, "type") && !cgr_nest_get(item, "ref");
}

/* Sets the route's inputs, and gives the SPEC of its layer. */
static const cgr_nest *read_route(cgr_load *load, route *self, const cgr_nest *item)
{
    if (!is_route(item))
        return item;
    item = cgr_options_read(load->arena, route_options, CGR_NAMES("comment"), item, load->error);
    self->inputs = cgr_nest_get(item, "inputs");
    return cgr_nest_get(item, "layer");
}

/* The list, the object, or the list inside a $tuple. */
static const cgr_nest *read_items(cgr_load *load, const char *option)
{
    const cgr_nest *json = cgr_nest_get(load->options, option);
    const cgr_nest *tuple = cgr_nest_get(json, "$tuple");
    if (tuple && cgr_nest_size(json) == 1 && cgr_nest_kind(tuple) == CGR_KIND_LIST)
        return tuple;
    if (tuple)
        (void)CGR_FAIL_AT(load->error, json, "$tuple must be the only key of %s, and hold a list",
                          option);
    else if (cgr_nest_kind(json) == CGR_KIND_LIST || cgr_nest_kind(json) == CGR_KIND_DICT)
        return json;
    else
        (void)CGR_FAIL_AT(load->error, json,
                          "%s must hold several specs, by key or in order, but is %s", option,
                          cgr_nest_label(json).text);
    return NULL;
}

cgr_status router_load(cgr_load *load, router *self, const char *option, routing kind,
                       child_loader *load_child)
{
    const cgr_nest *items = read_items(load, option);
    if (!items)
        return load->error->status;
    bool keyed = cgr_nest_kind(items) == CGR_KIND_DICT;
    bool indexed = items != cgr_nest_get(load->options, option);
    const cgr_path *place = route_place(load, NULL, option, 0);
    self->kind = kind == ROUTING_LISTED && !keyed ? ROUTING_MATCHED : kind;
    self->count = cgr_nest_size(items);
    self->routes = cgr_alloc(load->arena, self->count, sizeof(route), load->error);
    self->outline = outline_new(load, self->count, keyed ? cgr_nest_keys(items) : NULL);
    if (indexed && place)
        place = route_place(load, place, "$tuple", 0);
    if (!place || !self->routes || !self->outline)
        return load->error->status;

    for (size_t i = 0; i < self->count; i++) {
        route *next = &self->routes[i];
        const char *key = keyed ? cgr_nest_keys(items)[i] : NULL;
        const char *scope = indexed ? cgr_format(load->arena, load->error, "%zu", i) : key;
        const cgr_nest *spec = cgr_nest_item(items, i);
        if (kind == ROUTING_SELECTED)
            spec = read_route(load, next, spec);
        next->place = route_place(load, place, key, i);
        if (!spec || !next->place || (indexed && !scope))
            return load->error->status;
        next->layer = load_child(load, spec, scope);
        if (!next->layer)
            return load->error->status;
    }
    return CGR_OK;
}

/* What route `index` selects from. */
static const cgr_nest *share_of(cgr_call *call, const router *self, size_t index,
                                const cgr_nest *value)
{
    if (self->kind == ROUTING_MATCHED)
        return cgr_nest_item(value, index);
    if (self->kind == ROUTING_SELECTED || cgr_nest_kind(value) == CGR_KIND_UNKNOWN)
        return value;
    const char *key = self->routes[index].place->key;
    const cgr_nest *item = cgr_nest_get(value, key);
    if (item)
        return item;
    cgr_error_set(call->error, CGR_ERROR_BUILD, "missing key \"%.80s\": got %s", key,
                  cgr_nest_label(value).text);
    if (cgr_nest_keys(value))
        cgr_error_suggest(call->error, key, cgr_nest_keys(value), cgr_nest_size(value));
    return NULL;
}

const cgr_nest *router_call(cgr_call *call, const router *self, const cgr_nest *value)
{
    if (self->kind == ROUTING_MATCHED)
        value = outline_match(call, self->outline, value);
    const cgr_nest **results =
        value ? cgr_alloc(call->arena, self->count, sizeof(const cgr_nest *), call->error) : NULL;
    if (!results)
        return NULL;
    for (size_t i = 0; i < self->count; i++) {
        results[i] = route_call(call, &self->routes[i], share_of(call, self, i, value));
        if (!results[i])
            return NULL;
    }
    return cgr_nest_pack(call->arena, self->outline,
                         cgr_list_new(call->arena, self->count, results, call->error), 0,
                         call->error);
}
