/* A method that hands its value through a row of children. */
#include "chain.h"

#include "fold.h"

static const char *const unfold_parameters[] = {"inputs", "input_before_time_rank_folding", NULL};

/* Without a fold of its own, a chain learns the sizes to restore from a second argument. */
static bool takes_original(const chain *links)
{
    return links->unfold && !links->fold;
}

static bool holds_arguments(const cgr_nest *value, size_t count)
{
    switch (cgr_nest_kind(value)) {
    case CGR_KIND_UNKNOWN:
        return true;
    case CGR_KIND_NONE:
        return false;
    case CGR_KIND_TUPLE:
        return cgr_nest_size(value) == count;
    case CGR_KIND_DICT: /* keywords, or one structured input */
        return cgr_nest_size(value) == count || count == 1;
    default:
        return count == 1;
    }
}

static const cgr_nest *call_children(cgr_call *call, const chain *links, const cgr_nest *value)
{
    for (size_t i = 0; value && i < links->count; i++)
        value = cgr_dispatch(call, links->children[i], links->child_method, value);
    return value;
}

static const cgr_nest *call_chain(cgr_call *call)
{
    const chain *links = call->data;
    const cgr_nest *value = takes_original(links) ? call->arguments[0] : call->value;
    if (links->arguments && !holds_arguments(value, links->arguments))
        return CGR_REFUSE(call, "num_inputs is %zu, but got %s", links->arguments,
                          cgr_nest_label(value).text);
    if (call->checking || (!links->fold && !links->unfold))
        return call_children(call, links, value);

    const cgr_shape *pattern = fold_pattern(call, links->fold ? value : call->arguments[1]);
    if (!pattern)
        return NULL;
    value = call_children(call, links, links->fold ? fold_time(call, value, pattern) : value);
    return value && links->unfold ? unfold_time(call, value, pattern) : value;
}

/* The child's method that meets the value first, or with `last` gives the result. Chains with no
 * layer in them are passed over, and so is a missing method, which the wiring check reports. */
static const cgr_method *end_method(const chain *links, bool last)
{
    for (size_t i = 0; i < links->count; i++) {
        const cgr_component *child = links->children[last ? links->count - 1 - i : i];
        const cgr_method *method = cgr_component_method(child, links->child_method);
        if (!method)
            continue;
        const cgr_method *inner = last ? method->exit : method->entry;
        if (inner)
            return inner;
        if (method->call != call_chain || method->parameters)
            return method;
    }
    return NULL;
}

static const cgr_space *first_space(const chain *links)
{
    const cgr_method *first =
        links->count ? cgr_component_method(links->children[0], links->child_method) : NULL;
    if (!first)
        return NULL;
    return first->input_space ? first->input_space : first->default_space;
}

cgr_status chain_add_method(cgr_load *load, const chain *links, const char *name,
                            const cgr_space *input_space)
{
    cgr_method method = {
        .size = sizeof method,
        .name = name,
        .call = call_chain,
        .data = cgr_duplicate(load->arena, links, 1, sizeof *links, load->error),
        .routes = true,
        .exit = end_method(links, true),
        .input_space = input_space,
    };
    if (!method.data)
        return load->error->status;
    if (takes_original(links)) {
        method.parameters = unfold_parameters;
        method.nests = unfold_parameters;
    } else {
        method.entry = end_method(links, false);
        method.default_space = first_space(links);
    }
    return cgr_load_method(load, &method);
}
