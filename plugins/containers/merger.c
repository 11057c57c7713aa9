/* container-merger: several arguments become one dict or tuple. */
#include "containers.h"
#include "names.h"

static const cgr_nest *merge_dict(cgr_call *call)
{
    return cgr_dict_new(call->arena, call->argument_count, call->data, call->arguments,
                        call->error);
}

static const cgr_nest *merge_tuple(cgr_call *call)
{
    return cgr_tuple_new(call->arena, call->argument_count, call->arguments, call->error);
}

static const cgr_nest *splice_tuples(cgr_call *call)
{
    const cgr_nest **items = NULL;
    size_t count = 0;
    for (size_t i = 0; i < call->argument_count; i++) {
        const cgr_nest *argument = call->arguments[i];
        bool tuple = cgr_nest_kind(argument) == CGR_KIND_TUPLE;
        size_t size = tuple ? cgr_nest_size(argument) : 1;
        for (size_t j = 0; j < size; j++) {
            items = cgr_grow(call->arena, items, count, sizeof(const cgr_nest *), call->error);
            if (!items)
                return NULL;
            items[count++] = tuple ? cgr_nest_item(argument, j) : argument;
        }
    }
    return cgr_tuple_new(call->arena, count, items, call->error);
}

static const cgr_method apply_method = {
    .size = sizeof(cgr_method),
    .name = "apply",
    .help = "Takes an argument for each of _args and returns them as one value.",
};

static const cgr_method merge_method = {
    .size = sizeof(cgr_method),
    .name = "merge",
    .help = "The same as apply.",
};

static cgr_status create(cgr_load *load)
{
    const cgr_nest *arguments = cgr_nest_get(load->options, "_args");
    const cgr_nest *first = cgr_nest_item(arguments, 0);
    bool counted = cgr_nest_size(arguments) == 1 && cgr_nest_is_number(first);
    bool splice = cgr_get_flag(load->options, "merge_tuples_into_one");
    bool tuple = counted || splice || cgr_get_flag(load->options, "is_tuple");
    bool open = cgr_nest_size(arguments) == 0;
    if (cgr_nest_kind(arguments) != CGR_KIND_LIST || (open && !tuple))
        return CGR_FAIL_AT(load->error, arguments, "_args must list keys or one count, but is %s",
                           cgr_nest_label(arguments).text);

    const char *const *names =
        counted ? names_from_count(load, first) : names_from_keys(load, arguments);
    if (!names)
        return load->error->status;

    cgr_method method = apply_method;
    method.parameters = names;
    method.nests = names;
    method.variadic = open;
    method.data = names;
    method.call = tuple ? merge_tuple : merge_dict;
    if (splice) {
        method.call = splice_tuples;
    } else if (!open) {
        method.returns = tuple ? CGR_RETURNS_TUPLE : CGR_RETURNS_DICT;
        method.results = names;
    }
    if (cgr_load_method(load, &method) != CGR_OK)
        return load->error->status;
    method.name = merge_method.name;
    method.help = merge_method.help;
    return cgr_load_method(load, &method);
}

const cgr_type merger_type = CGR_TYPE(
    "container-merger", .help = "Puts its arguments together in one dict or tuple.",
    .create = create,
    .options = CGR_OPTIONS(
        CGR_OPTION("_args", CGR_OPTION_ANY, "[]",
                   "A key for each argument, which gives a dict, or their count, a tuple."),
        CGR_OPTION("is_tuple", CGR_OPTION_FLAG, "false",
                   "Give a tuple even with keys; without _args, of any number of arguments."),
        CGR_OPTION("merge_tuples_into_one", CGR_OPTION_FLAG, "false",
                   "Give a tuple in which each tuple argument is replaced by its items.")),
    .methods = CGR_METHODS(&apply_method, &merge_method));
