/* container-splitter: one dict or tuple becomes several results, in a chosen order. */
#include "containers.h"
#include "names.h"
#include "outline.h"

typedef struct splitter {
    const cgr_nest *structure; /* what it takes, with unknown items */
    const char *const *names;  /* of the results */
    const size_t *indices;     /* of each result in a tuple; NULL if it takes a dict */
} splitter;

/* The input, with every listed item in it and no other. */
static const cgr_nest *checked_input(cgr_call *call)
{
    const splitter *self = call->instance;
    return outline_match(call, self->structure, call->value);
}

static const cgr_nest *split(cgr_call *call)
{
    const splitter *self = call->instance;
    const cgr_nest *input = checked_input(call);
    if (!input)
        return NULL;
    size_t count = cgr_nest_size(input);
    const cgr_nest **items = cgr_alloc(call->arena, count, sizeof(const cgr_nest *), call->error);
    if (!items)
        return NULL;
    for (size_t i = 0; i < count; i++)
        items[i] = self->indices ? cgr_nest_item(input, self->indices[i])
                                 : cgr_nest_get(input, self->names[i]);
    return cgr_tuple_new(call->arena, count, items, call->error);
}

/* `order` is "_args", or with "tuple_length" NULL. */
static const size_t *read_indices(cgr_load *load, const cgr_nest *order, size_t count)
{
    size_t *indices = cgr_alloc(load->arena, count, sizeof *indices, load->error);
    bool *listed = indices ? cgr_alloc(load->arena, count, sizeof *listed, load->error) : NULL;
    if (!listed)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        const cgr_nest *item = cgr_nest_item(order, i);
        uint64_t index = order ? (uint64_t)cgr_nest_integer(item) : i;
        if ((order && cgr_nest_kind(item) != CGR_KIND_INTEGER) || index >= count || listed[index]) {
            (void)CGR_FAIL_AT(load->error, item,
                              "_args must list each index from 0 to %zu once, but has %s",
                              count - 1, cgr_nest_label(item).text);
            return NULL;
        }
        listed[index] = true;
        indices[i] = (size_t)index;
    }
    return indices;
}

static cgr_status read_order(cgr_load *load, splitter *self, size_t *count)
{
    const cgr_nest *order = cgr_nest_get(load->options, "_args");
    const cgr_nest *length = cgr_nest_get(load->options, "tuple_length");
    bool listed = cgr_has(load->options, "_args");
    if (listed == cgr_has(load->options, "tuple_length"))
        return CGR_FAIL(load->error, CGR_ERROR_SPEC, "give either _args or tuple_length");
    if (listed && (cgr_nest_kind(order) != CGR_KIND_LIST || cgr_nest_size(order) == 0))
        return CGR_FAIL_AT(load->error, order, "_args must list keys or indices, but is %s",
                           cgr_nest_label(order).text);

    *count = listed ? cgr_nest_size(order) : (size_t)cgr_nest_integer(length);
    if (cgr_nest_kind(cgr_nest_item(order, 0)) == CGR_KIND_TEXT) {
        self->names = names_from_keys(load, order);
        return self->names ? CGR_OK : load->error->status;
    }
    if (listed)
        length = cgr_integer_new(load->arena, (int64_t)*count, load->error);
    self->names = length ? names_from_count(load, length) : NULL;
    self->indices = self->names ? read_indices(load, listed ? order : NULL, *count) : NULL;
    return self->indices ? CGR_OK : load->error->status;
}

static const cgr_method split_method = {
    .size = sizeof(cgr_method),
    .name = "apply",
    .help = "Returns the items as a tuple, in the order of _args.",
    .call = split,
    .routes = true,
};

static const cgr_method keywords_method = {
    .size = sizeof(cgr_method),
    .name = "split_into_dict",
    .help = "Where _args are keys, returns the items as keywords.",
    .call = checked_input,
    .routes = true,
};

static cgr_status add_method(cgr_load *load, cgr_method method, cgr_returns returns)
{
    const splitter *self = load->instance;
    method.returns = returns;
    method.results = self->names;
    return cgr_load_method(load, &method);
}

static cgr_status create(cgr_load *load)
{
    size_t count = 0;
    splitter *self = cgr_alloc(load->arena, 1, sizeof *self, load->error);
    if (!self || read_order(load, self, &count) != CGR_OK)
        return load->error->status;
    self->structure = outline_new(load, count, self->indices ? NULL : self->names);
    load->instance = self;
    if (!self->structure || add_method(load, split_method, CGR_RETURNS_TUPLE) != CGR_OK)
        return load->error->status;
    return self->indices ? CGR_OK : add_method(load, keywords_method, CGR_RETURNS_DICT);
}

const cgr_type splitter_type = CGR_TYPE(
    "container-splitter", .help = "Takes a dict or tuple apart into separate results.",
    .create = create,
    .options = CGR_OPTIONS(
        CGR_OPTION("_args", CGR_OPTION_ANY, "null", "Every key or index, in the order wanted."),
        CGR_OPTION("tuple_length", CGR_OPTION_SIZE, "null",
                   "In place of _args: a tuple of this many items, in their own order.")),
    .methods = CGR_METHODS(&split_method, &keywords_method));
