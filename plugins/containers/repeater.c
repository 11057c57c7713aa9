/* repeater and residual: copies of one spec in a row. */
#include "chain.h"
#include "containers.h"
#include "made.h"

static const cgr_option repeats_option = {
    .size = sizeof(cgr_option),
    .name = "repeats",
    .kind = CGR_OPTION_SIZE,
    .fallback = "2",
    .help = "How many copies there are. Each has its own parameters, unless the spec is a ref.",
};

static cgr_status append_copies(cgr_load *load, chain *links, const char *option)
{
    const cgr_nest *spec = cgr_nest_get(load->options, option);
    size_t repeats = cgr_get_size(load->options, "repeats");
    for (size_t i = 0; i < repeats; i++) {
        const char *scope = cgr_format(load->arena, load->error, "%zu", i);
        if (!scope || chain_append(load, links, cgr_load_child(load, spec, scope)) != CGR_OK)
            return load->error->status;
    }
    return CGR_OK;
}

static cgr_status create_repeater(cgr_load *load)
{
    chain links = {.child_method = cgr_get_text(load->options, "api_method_name")};
    cgr_status status = append_copies(load, &links, "sub_component");
    return status == CGR_OK ? chain_add_method(load, &links, "apply", NULL) : status;
}

const cgr_type repeater_type = CGR_TYPE(
    "repeater", .help = "Calls copies of a component in a row.",
    .aliases = CGR_NAMES("repeater-stack"), .create = create_repeater,
    .options =
        CGR_OPTIONS(CGR_OPTION("sub_component", CGR_OPTION_SPEC, CGR_REQUIRED, "What is copied."),
                    &repeats_option,
                    CGR_OPTION("api_method_name", CGR_OPTION_TEXT, "null",
                               "The copies' method, if not their default.")),
    .methods = CGR_METHODS(
        CGR_METHOD("apply", .help = "Gives the first copy the value; returns the last's result.")));

typedef struct residual {
    chain units;
    chain finish; /* the sum, and its activation */
} residual;

static const cgr_nest *apply_residual(cgr_call *call)
{
    const residual *self = call->instance;
    const cgr_nest *change = chain_call(call, &self->units, call->arguments[0]);
    if (cgr_nest_kind(change) == CGR_KIND_TUPLE && cgr_nest_size(change) == 1)
        change = cgr_nest_item(change, 0);
    if (!change)
        return NULL;
    if (cgr_nest_kind(change) != CGR_KIND_TENSOR && cgr_nest_kind(change) != CGR_KIND_UNKNOWN)
        return CGR_REFUSE(call, "residual_unit must return one tensor, but returns %s",
                          cgr_nest_label(change).text);
    return chain_call(
        call, &self->finish,
        cgr_tuple_new(call->arena, 2, CGR_LIST(cgr_nest, call->arguments[0], change), call->error));
}

static cgr_status create_residual(cgr_load *load)
{
    residual *self = cgr_alloc(load->arena, 1, sizeof *self, load->error);
    if (!self || append_copies(load, &self->units, "residual_unit") != CGR_OK ||
        chain_append(load, &self->finish, made_child(load, "add", NULL)) != CGR_OK)
        return load->error->status;
    load->instance = self;
    const cgr_nest *params = cgr_nest_get(load->options, "activation_params");
    if (!cgr_has(load->options, "activation")) {
        if (cgr_nest_is_number(params) || cgr_nest_size(params) > 0)
            cgr_warn_at(load->arena, params,
                        "activation_params has no effect without an activation");
        return CGR_OK;
    }
    const setting *activation = SETTINGS({"activation", cgr_nest_get(load->options, "activation")},
                                         {"activation_params", params});
    return chain_append(load, &self->finish, made_child(load, "nn-layer", activation));
}

const cgr_type residual_type = CGR_TYPE(
    "residual",
    .help = "activation(inputs + units(inputs)): one skip around copies of a unit in a row.",
    .aliases = CGR_NAMES("residual-layer"), .create = create_residual,
    .options =
        CGR_OPTIONS(CGR_OPTION("residual_unit", CGR_OPTION_SPEC, CGR_REQUIRED, "What is copied."),
                    &repeats_option,
                    CGR_OPTION("activation", CGR_OPTION_TEXT, "null",
                               "Applied to the sum; any that nn-layer takes."),
                    CGR_OPTION("activation_params", CGR_OPTION_NUMBERS, "[]", "As for nn-layer.")),
    .methods =
        CGR_METHODS(CGR_METHOD("apply", .call = apply_residual, .parameters = CGR_NAMES("inputs"),
                               .returns = CGR_RETURNS_TENSOR, .routes = true)));
