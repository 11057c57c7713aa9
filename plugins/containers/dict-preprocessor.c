/* dict-preprocessor-stack: layers for some entries of a dict. */
#include "containers.h"
#include "made.h"
#include "route.h"

static const cgr_nest *apply(cgr_call *call)
{
    const cgr_nest *input = call->value;
    const cgr_nest *results = router_call(call, call->instance, input);
    if (!results)
        return NULL;
    if (cgr_nest_kind(input) != CGR_KIND_DICT) /* unknown, or with no preprocessor to refuse it */
        return input;

    size_t count = cgr_nest_size(input);
    const cgr_nest **items = cgr_alloc(call->arena, count, sizeof(const cgr_nest *), call->error);
    if (!items)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        const cgr_nest *result = cgr_nest_get(results, cgr_nest_keys(input)[i]);
        items[i] = result ? result : cgr_nest_item(input, i);
    }
    return cgr_dict_new(call->arena, count, cgr_nest_keys(input), items, call->error);
}

/* An object that names no type or ref holds the preprocessors of a nested dict. */
static const cgr_component *load_entry(cgr_load *load, const cgr_nest *spec, const char *scope)
{
    if (cgr_nest_kind(spec) == CGR_KIND_DICT && !cgr_get_text(spec, "type") &&
        !cgr_get_text(spec, "ref"))
        spec = made_spec(load, dict_preprocessor_type.name, SETTINGS({"preprocessors", spec}));
    return cgr_load_child(load, spec, scope);
}

static cgr_status create(cgr_load *load)
{
    const cgr_nest *specs = cgr_nest_get(load->options, "preprocessors");
    if (cgr_nest_kind(specs) != CGR_KIND_DICT || cgr_nest_get(specs, "$tuple"))
        return CGR_FAIL_AT(load->error, specs,
                           "preprocessors must be an object of specs by key, but is %s",
                           cgr_nest_label(specs).text);
    router *self = cgr_alloc(load->arena, 1, sizeof *self, load->error);
    load->instance = self;
    return self ? router_load(load, self, "preprocessors", ROUTING_LISTED, load_entry)
                : load->error->status;
}

const cgr_type dict_preprocessor_type = CGR_TYPE(
    "dict-preprocessor-stack",
    .help = "Passes some entries of a dict through layers, and keeps the others.", .create = create,
    .options =
        CGR_OPTIONS(CGR_OPTION("preprocessors", CGR_OPTION_ANY, CGR_REQUIRED,
                               "A list of layers by key; for a nested dict, another such object.")),
    .methods =
        CGR_METHODS(CGR_METHOD("apply", .help = "Takes a dict and returns one with the same keys.",
                               .call = apply, .routes = true)));
