/* nest-map: a layer for each item of a dict or tuple. */
#include "containers.h"
#include "route.h"

static const cgr_nest *apply(cgr_call *call)
{
    return router_call(call, call->instance, call->value);
}

static cgr_status create(cgr_load *load)
{
    const cgr_nest *layers = cgr_nest_get(load->options, "layers");
    if (cgr_nest_kind(layers) != CGR_KIND_DICT)
        return CGR_FAIL_AT(load->error, layers,
                           "layers must be an object of specs or {\"$tuple\": [...]}, but is %s",
                           cgr_nest_label(layers).text);
    router *self = cgr_alloc(load->arena, 1, sizeof *self, load->error);
    load->instance = self;
    return self ? router_load(load, self, "layers", ROUTING_MATCHED, cgr_load_child)
                : load->error->status;
}

const cgr_type nest_map_type = CGR_TYPE(
    "nest-map", .help = "Gives each item of a dict or tuple to the layer in the same place.",
    .create = create,
    .options =
        CGR_OPTIONS(CGR_OPTION("layers", CGR_OPTION_ANY, CGR_REQUIRED,
                               "An object or $tuple of specs, with exactly the input's keys.")),
    .methods = CGR_METHODS(CGR_METHOD("apply", .help = "Returns the results in the same structure.",
                                      .call = apply, .routes = true)));
