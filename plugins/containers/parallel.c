/* parallel: several branches on one input. */
#include "chain.h"
#include "containers.h"
#include "route.h"

typedef struct parallel {
    router branches;
    chain combine; /* of one child or none */
} parallel;

static const cgr_nest *apply(cgr_call *call)
{
    const parallel *self = call->instance;
    return chain_call(call, &self->combine, router_call(call, &self->branches, call->value));
}

static const cgr_method apply_method = {
    .size = sizeof(cgr_method),
    .name = "apply",
    .help = "Returns the branches' results as a tuple or dict, or what combine makes of that.",
    .call = apply,
    .routes = true,
};

static cgr_status create(cgr_load *load)
{
    parallel *self = cgr_alloc(load->arena, 1, sizeof *self, load->error);
    if (!self ||
        router_load(load, &self->branches, "branches", ROUTING_SELECTED, cgr_load_child) != CGR_OK)
        return load->error->status;
    load->instance = self;
    if (cgr_has(load->options, "combine") &&
        chain_append_option(load, &self->combine, "combine") != CGR_OK)
        return load->error->status;
    cgr_method method = apply_method;
    method.exit = chain_exit(&self->combine);
    return cgr_load_method(load, &method);
}

const cgr_type parallel_type = CGR_TYPE(
    "parallel", .help = "Gives each branch the whole input, or the part that it selects.",
    .create = create,
    .options = CGR_OPTIONS(
        CGR_OPTION(
            "branches", CGR_OPTION_ANY, CGR_REQUIRED,
            "A list or object of routes: specs, or {\"inputs\": selection, \"layer\": spec}."),
        CGR_OPTION("combine", CGR_OPTION_SPEC, "null", "Is called with the branches' results.")),
    .methods = CGR_METHODS(&apply_method));
