/* nest-flatten: the leaves of a value. */
#include "containers.h"

static const cgr_nest *apply(cgr_call *call)
{
    const cgr_nest *leaves = cgr_nest_flatten(call->arena, call->value, 0, call->error);
    for (size_t i = 0; i < cgr_nest_size(leaves); i++)
        if (cgr_nest_kind(cgr_nest_item(leaves, i)) == CGR_KIND_UNKNOWN)
            return cgr_unknown(); /* it may hold any number */
    return leaves;
}

const cgr_type nest_flatten_type =
    CGR_TYPE("nest-flatten",
             .help = "Returns the leaves of a nest as a tuple: depth first, dicts in key order.",
             .methods = CGR_METHODS(CGR_METHOD("apply", .call = apply, .routes = true)));
