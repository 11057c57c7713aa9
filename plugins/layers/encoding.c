/* one-hot and quantile: layers that turn each element into features on a new last axis. */
#include "axes.h"
#include "layers.h"

static const cgr_nest *one_hot(cgr_call *call)
{
    return cgr_emit(call, "one_hot", CGR_INPUTS(with_integers(call, call->arguments[0])),
                    CGR_ATTRIBUTES(cgr_get_number(call->options, "depth")));
}

const cgr_type one_hot_type = CGR_TYPE(
    "one-hot", .help = "A 1 at each id's place among zeros; all zeros for an id out of range.",
    .options =
        CGR_OPTIONS(CGR_OPTION("depth", CGR_OPTION_SIZE, CGR_REQUIRED, "The number of ids.")),
    .methods = LAYER(one_hot, "From integers [...] to float32 [..., depth]."));

/* The instance is the tensor of boundaries. */
static const cgr_nest *quantile(cgr_call *call, const cgr_tensor *tensor)
{
    const cgr_tensor *share =
        add_last_axis(call, cgr_binary(call, "quantile", tensor, call->instance));
    const cgr_tensor *square = cgr_binary(call, "multiply", share, share);
    return cgr_emit(call, "concat", CGR_INPUTS(share, square),
                    CGR_ATTRIBUTES((double)cgr_tensor_shape(tensor)->rank));
}

static cgr_status read_boundaries(cgr_load *load)
{
    load->instance = read_flat_list(load, "boundaries");
    if (!load->instance)
        return load->error->status;
    const cgr_nest *list = cgr_nest_get(load->options, "boundaries");
    for (size_t i = 1; i < cgr_nest_size(list); i++) {
        const cgr_nest *before = cgr_nest_item(list, i - 1);
        const cgr_nest *boundary = cgr_nest_item(list, i);
        if (cgr_nest_number(boundary) < cgr_nest_number(before))
            return CGR_FAIL_AT(load->error, boundary, "boundaries must ascend, but %s follows %s",
                               cgr_nest_label(boundary).text, cgr_nest_label(before).text);
    }
    return CGR_OK;
}

const cgr_type quantile_type = CGR_TYPE(
    "quantile",
    .help = "Gives [q, q * q] on a new last axis, where q is the share of boundaries at most x.",
    .create = read_boundaries,
    .options = CGR_OPTIONS(CGR_OPTION("boundaries", CGR_OPTION_NUMBERS, CGR_REQUIRED,
                                      "In ascending order; repeats are allowed.")),
    .methods = EACH_LEAF(quantile));
