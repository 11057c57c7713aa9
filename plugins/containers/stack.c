/* stack and neural-network: layers in a row, with a method for each item of "api_methods". */
#include "chain.h"
#include "containers.h"

/* The keys of an item that is an object. */
static const cgr_option *const *const item_options = CGR_OPTIONS(
    CGR_OPTION("api", CGR_OPTION_TEXT, CGR_REQUIRED, "The name of the stack's method."),
    CGR_OPTION("component_api", CGR_OPTION_TEXT, "null", "The children's method, if another."),
    CGR_OPTION("function", CGR_OPTION_SPEC, "null",
               "Serves as the method, in place of the layers."),
    CGR_OPTION("fold_time_rank", CGR_OPTION_FLAG, "null", "Replaces the stack's option."),
    CGR_OPTION("unfold_time_rank", CGR_OPTION_FLAG, "null", "Replaces the stack's option."),
    CGR_OPTION("input_space", CGR_OPTION_ANY, "null", "The space of this method's input."));

static cgr_status use_function(cgr_load *load, chain *links, const cgr_nest *item)
{
    links->children = NULL;
    links->count = 0;
    links->recurrent = false;
    return chain_append(
        load, links,
        cgr_load_child(load, cgr_nest_get(item, "function"), cgr_get_text(item, "api")));
}

static cgr_status add_object(cgr_load *load, chain links, const cgr_nest *json)
{
    const cgr_nest *item =
        cgr_options_read(load->arena, item_options, CGR_NAMES("comment"), json, load->error);
    if (!item)
        return load->error->status;

    const char *name = cgr_get_text(item, "api");
    links.child_method = cgr_get_text(item, "component_api");
    if (cgr_has(item, "function")) {
        if (use_function(load, &links, item) != CGR_OK)
            return load->error->status;
    } else if (!links.child_method) {
        links.child_method = name;
    }
    if (cgr_has(item, "fold_time_rank"))
        links.fold = cgr_get_flag(item, "fold_time_rank");
    if (cgr_has(item, "unfold_time_rank"))
        links.unfold = cgr_get_flag(item, "unfold_time_rank");

    const cgr_space *space = NULL;
    if (cgr_has(item, "input_space")) {
        space = cgr_space_parse(load->arena, cgr_nest_get(item, "input_space"), load->error);
        if (!space)
            return load->error->status;
    }
    return chain_add_method(load, &links, name, space);
}

static cgr_status add_item(cgr_load *load, chain links, const cgr_nest *item)
{
    if (cgr_nest_kind(item) == CGR_KIND_DICT)
        return add_object(load, links, item);

    bool pair = cgr_nest_size(item) == 2;
    const char *name = cgr_nest_text(pair ? cgr_nest_item(item, 0) : item);
    links.child_method = cgr_nest_text(pair ? cgr_nest_item(item, 1) : item);
    if (!name || !links.child_method)
        return CGR_FAIL_AT(load->error, item,
                           "an item of api_methods must be a name, a list of two names or an "
                           "object, but is %s",
                           cgr_nest_label(item).text);
    return chain_add_method(load, &links, name, NULL);
}

static cgr_status load_layers(cgr_load *load, chain *links)
{
    const cgr_nest *layers = cgr_nest_get(load->options, "layers");
    const cgr_nest *arguments = cgr_nest_get(load->options, "_args");
    if (cgr_nest_size(arguments) > 0) {
        if (cgr_nest_size(layers) > 0)
            return CGR_FAIL_AT(load->error, arguments, "give either layers or _args, not both");
        layers = arguments;
    }

    cgr_status status = CGR_OK;
    for (size_t i = 0; status == CGR_OK && i < cgr_nest_size(layers); i++)
        status = chain_append(load, links, cgr_load_child(load, cgr_nest_item(layers, i), NULL));
    return status;
}

static cgr_status create(cgr_load *load, bool network)
{
    chain links = {
        .child_method = "apply",
        .fold = cgr_get_flag(load->options, "fold_time_rank"),
        .unfold = cgr_get_flag(load->options, "unfold_time_rank"),
        .network = network,
        .arguments = cgr_get_size(load->options, "num_inputs"),
    };
    cgr_status status = load_layers(load, &links);
    if (status != CGR_OK)
        return status;
    if (!cgr_has(load->options, "api_methods"))
        return chain_add_method(load, &links, "apply", NULL);

    const cgr_nest *items = cgr_nest_get(load->options, "api_methods");
    if (cgr_nest_kind(items) != CGR_KIND_LIST || cgr_nest_size(items) == 0)
        return CGR_FAIL_AT(load->error, items,
                           "api_methods must be a list of one or more methods, but is %s",
                           cgr_nest_label(items).text);
    bool called = links.count == 0;
    for (size_t i = 0; status == CGR_OK && i < cgr_nest_size(items); i++) {
        status = add_item(load, links, cgr_nest_item(items, i));
        called = called || !cgr_has(cgr_nest_item(items, i), "function");
    }
    if (status == CGR_OK && !called)
        cgr_warn_at(
            load->arena, items,
            "the layers have no effect: every item of api_methods has a function in their place");
    return status;
}

static cgr_status create_stack(cgr_load *load)
{
    return create(load, false);
}

static cgr_status create_network(cgr_load *load)
{
    return create(load, true);
}

static const cgr_option *const options[] = {
    CGR_OPTION("layers", CGR_OPTION_SPECS, "[]", "In order. With none, the value is unchanged."),
    CGR_OPTION("api_methods", CGR_OPTION_ANY, "null",
               "Its methods in place of apply, the default first: names, [own, children's] "
               "pairs or objects."),
    CGR_OPTION("fold_time_rank", CGR_OPTION_FLAG, "false",
               "Merge the batch and time axes before the first layer."),
    CGR_OPTION("unfold_time_rank", CGR_OPTION_FLAG, "false",
               "Part them after the last; without a fold, as in a second argument."),
    CGR_OPTION("num_inputs", CGR_OPTION_SIZE, "null", "Refuse any other number of arguments."),
    CGR_OPTION("_args", CGR_OPTION_SPECS, "[]", "Another way to give the layers."),
    NULL};

static const cgr_method *const methods[] = {
    CGR_METHOD("apply", .help = "Gives the first layer the value; returns the last's result."),
    NULL};

const cgr_type stack_type =
    CGR_TYPE("stack", .help = "Calls its layers in order, each with the result of the one before.",
             .aliases = CGR_NAMES("preprocessor-stack"), .implicit = true, .create = create_stack,
             .options = options, .methods = methods);

const cgr_type neural_network_type = CGR_TYPE(
    "neural-network",
    .help = "A stack that drops a layer's recurrent state where the next layer takes none.",
    .create = create_network, .options = options, .methods = methods);
