/* select: picks parts of a value by path. */
#include "containers.h"

static const cgr_nest *apply(cgr_call *call)
{
    return cgr_nest_select(call->arena, call->value, cgr_nest_get(call->options, "inputs"),
                           call->error);
}

const cgr_type select_type = CGR_TYPE(
    "select", .help = "Picks parts of a value and puts them in a new structure.",
    .options = CGR_OPTIONS(CGR_OPTION("inputs", CGR_OPTION_SELECTION, CGR_REQUIRED,
                                      "A path; a list of them gives a tuple, an object a dict.")),
    .methods = CGR_METHODS(CGR_METHOD("apply", .call = apply, .routes = true)));
