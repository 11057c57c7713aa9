/* value-function: a network with a head that gives one number. */
#include "chain.h"
#include "containers.h"
#include "made.h"

static cgr_status create(cgr_load *load)
{
    chain links = {.network = true};
    const setting *head = SETTINGS({"units", cgr_integer_new(load->arena, 1, load->error)});
    if (chain_append_option(load, &links, "network_spec") != CGR_OK ||
        chain_append(load, &links, made_child(load, "dense", head)) != CGR_OK ||
        chain_add_method(load, &links, "apply", NULL) != CGR_OK)
        return load->error->status;
    return chain_add_method(load, &links, "value_output", NULL);
}

const cgr_type value_function_type = CGR_TYPE(
    "value-function", .help = "A network followed by a linear dense layer of one unit.",
    .create = create,
    .options = CGR_OPTIONS(CGR_OPTION("network_spec", CGR_OPTION_SPEC, CGR_REQUIRED,
                                      "The network. Recurrent state that it returns is dropped.")),
    .methods = CGR_METHODS(
        CGR_METHOD("apply", .help = "Gives the network the value; returns the head's result."),
        CGR_METHOD("value_output", .help = "The same as apply.")));
