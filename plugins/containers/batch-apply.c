/* batch-apply: a component that sees every step of every sequence as one row. */
#include "chain.h"
#include "containers.h"

static cgr_status create(cgr_load *load)
{
    chain links = {
        .child_method = cgr_get_text(load->options, "api_method_name"),
        .fold = true,
        .unfold = true,
    };
    cgr_status status = chain_append_option(load, &links, "sub_component");
    return status == CGR_OK ? chain_add_method(load, &links, "apply", NULL) : status;
}

const cgr_type batch_apply_type = CGR_TYPE(
    "batch-apply",
    .help = "Merges the batch and time axes, calls a component, and parts them again.",
    .create = create,
    .options = CGR_OPTIONS(
        CGR_OPTION("sub_component", CGR_OPTION_SPEC, CGR_REQUIRED, "What is called."),
        CGR_OPTION("api_method_name", CGR_OPTION_TEXT, "null", "Its method, if not its default.")),
    .methods = CGR_METHODS(
        CGR_METHOD("apply", .help = "Takes and returns any nest of [B,T,...] tensors.")));
