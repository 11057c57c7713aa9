/* A stateful layer for the tests of the commands: the running total of each row. */
#include <cgraph/plugin.h>

/* The unused parameter lets the input change shape while the state keeps its own. */
static const cgr_nest *apply(cgr_call *call)
{
    const cgr_tensor *amount = call->arguments[0];
    const cgr_tensor *total = cgr_state(call, "total", cgr_tensor_shape(amount), 0);
    const cgr_tensor *next = cgr_binary(call, "add", total, amount);
    return cgr_state_update(call, total, next) ? NULL : next;
}

static const cgr_type total_type =
    CGR_TYPE("total", .help = "The sum of all amounts so far.",
             .methods = CGR_METHODS(CGR_METHOD("apply", .call = apply, .optional = 1,
                                               .parameters = CGR_NAMES("amount", "unused"),
                                               .returns = CGR_RETURNS_TENSOR)));

CGR_PLUGIN(total, .help = "State, for tests.", .types = CGR_TYPES(&total_type));
