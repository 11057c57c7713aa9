/* multi-input-stream-nn: a network for each input, and one for their joined results. */
#include "chain.h"
#include "containers.h"
#include "made.h"
#include "route.h"

typedef struct multi_stream {
    router streams;
    chain finish; /* concat, and the network after it */
} multi_stream;

static const cgr_nest *apply(cgr_call *call)
{
    const multi_stream *self = call->instance;
    const cgr_nest *results = router_call(call, &self->streams, call->value);
    size_t count = self->streams.count;
    const cgr_nest **outputs =
        results ? cgr_alloc(call->arena, count, sizeof(const cgr_nest *), call->error) : NULL;
    if (!outputs)
        return NULL;
    for (size_t i = 0; i < count; i++)
        outputs[i] =
            chain_drop_state(call, self->streams.routes[i].layer, cgr_nest_item(results, i));
    results = cgr_list_new(call->arena, count, outputs, call->error);
    return chain_call(call, &self->finish,
                      cgr_nest_pack(call->arena, self->streams.outline, results, 0, call->error));
}

static const cgr_method apply_method = {
    .size = sizeof(cgr_method),
    .name = "apply",
    .help = "Takes one dict or tuple. Keys without a network are ignored.",
    .call = apply,
    .routes = true,
};

static cgr_status create(cgr_load *load)
{
    multi_stream *self = cgr_alloc(load->arena, 1, sizeof *self, load->error);
    if (!self || router_load(load, &self->streams, "input_network_specs", ROUTING_LISTED,
                             cgr_load_child) != CGR_OK)
        return load->error->status;
    load->instance = self;
    if (self->streams.count == 0)
        return CGR_FAIL_AT(load->error, cgr_nest_get(load->options, "input_network_specs"),
                           "input_network_specs must hold a network, but is empty");
    if (chain_append(load, &self->finish, made_child(load, "concat", NULL)) != CGR_OK)
        return load->error->status;
    if (cgr_has(load->options, "post_network_spec") &&
        chain_append_option(load, &self->finish, "post_network_spec") != CGR_OK)
        return load->error->status;
    cgr_method method = apply_method;
    method.exit = chain_exit(&self->finish);
    return cgr_load_method(load, &method);
}

const cgr_type multi_stream_type = CGR_TYPE(
    "multi-input-stream-nn",
    .help = "Gives each input to its own network and joins the results on the last axis.",
    .aliases = CGR_NAMES("multi-input-stream-neural-network"), .create = create,
    .options = CGR_OPTIONS(
        CGR_OPTION(
            "input_network_specs", CGR_OPTION_ANY, CGR_REQUIRED,
            "An object of specs for a dict, joined in key order, or a list of them for a tuple."),
        CGR_OPTION("post_network_spec", CGR_OPTION_SPEC, "null",
                   "Is called with the joined tensor.")),
    .methods = CGR_METHODS(&apply_method));
