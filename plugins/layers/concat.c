/* concat: joins the tensors of a nest along one axis. */
#include "activation.h"
#include "axes.h"
#include "layers.h"
#include "leaves.h"

#include <inttypes.h>

typedef struct parts {
    int64_t axis; /* as the spec has it */
    const cgr_tensor **items;
    size_t count;
    bool mixed; /* their dtypes differ */
} parts;

/* Out of range, it is the rank or more. */
static size_t resolve_axis(int64_t axis, const cgr_shape *shape)
{
    return (size_t)(axis < 0 ? axis + (int64_t)shape->rank : axis);
}

/* A tensor with outer axes only is one column, unless it is joined along one of those. */
static const cgr_tensor *as_columns(cgr_call *call, const cgr_tensor *tensor, int64_t axis)
{
    const cgr_shape *shape = cgr_tensor_shape(tensor);
    if (shape->rank > shape->outer || (axis >= 0 && (size_t)axis < shape->outer))
        return tensor;
    return add_last_axis(call, tensor);
}

static bool joins(const cgr_shape *first, const cgr_shape *shape, size_t axis)
{
    if (shape->rank != first->rank)
        return false;
    for (size_t i = 0; i < shape->rank; i++)
        if (i != axis && shape->dims[i] != first->dims[i])
            return false;
    return true;
}

static cgr_status add_part(cgr_call *call, void *user, const cgr_tensor *tensor)
{
    parts *all = user;
    tensor = as_columns(call, tensor, all->axis);
    if (!tensor)
        return call->error->status;
    const cgr_shape *shape = cgr_tensor_shape(tensor);
    const cgr_shape *first = all->count ? cgr_tensor_shape(all->items[0]) : shape;
    size_t axis = resolve_axis(all->axis, first);
    if (axis >= first->rank)
        return CGR_FAIL(call->error, CGR_ERROR_BUILD, "axis is %" PRId64 ", which %s lacks",
                        all->axis, cgr_shape_label(first).text);
    if (!joins(first, shape, axis))
        return CGR_FAIL(call->error, CGR_ERROR_BUILD,
                        "needs the sizes of %s on every axis but %zu, but got %s",
                        cgr_shape_label(first).text, axis, cgr_shape_label(shape).text);

    all->mixed = all->mixed || shape->dtype != first->dtype;
    all->items =
        cgr_grow(call->arena, all->items, all->count, sizeof(const cgr_tensor *), call->error);
    if (!all->items)
        return call->error->status;
    all->items[all->count++] = tensor;
    return CGR_OK;
}

static cgr_status add_keyed_parts(cgr_call *call, parts *all)
{
    const cgr_nest *keys = cgr_nest_get(call->options, "dict_keys");
    for (size_t i = 0; i < cgr_nest_size(keys); i++) {
        cgr_path path = {.key = cgr_nest_text(cgr_nest_item(keys, i))};
        const cgr_nest *item = cgr_nest_get(call->value, path.key);
        if (!item)
            return CGR_FAIL(call->error, CGR_ERROR_BUILD,
                            "dict_keys needs a dict with the key \"%.80s\", but got %s", path.key,
                            cgr_nest_label(call->value).text);
        if (leaves_visit(call, item, add_part, all) != CGR_OK)
            return cgr_path_blame(&path, call->error);
    }
    return CGR_OK;
}

static const cgr_nest *apply(cgr_call *call)
{
    parts all = {.axis = cgr_get_integer(call->options, "axis")};
    cgr_status status = cgr_has(call->options, "dict_keys")
                            ? add_keyed_parts(call, &all)
                            : leaves_visit(call, call->value, add_part, &all);
    if (status != CGR_OK || !all.items)
        return NULL;
    if (all.count == 1)
        return all.items[0];

    size_t axis = resolve_axis(all.axis, cgr_tensor_shape(all.items[0]));
    for (size_t i = 0; all.mixed && i < all.count; i++) {
        all.items[i] = cgr_cast(call, all.items[i], CGR_FLOAT32);
        if (!all.items[i])
            return NULL;
    }
    return cgr_emit(call, "concat", (cgr_inputs){all.count, all.items},
                    CGR_ATTRIBUTES((double)axis));
}

static cgr_status create(cgr_load *load)
{
    activation_warn_unused(load, "linear");
    const cgr_nest *keys = cgr_nest_get(load->options, "dict_keys");
    if (cgr_has(load->options, "dict_keys") && cgr_nest_size(keys) == 0)
        return CGR_FAIL_AT(load->error, keys, "dict_keys must name a key, but is empty");
    return CGR_OK;
}

const cgr_type concat_type = CGR_TYPE(
    "concat",
    .help = "Joins the tensors of a nest in order. One with outer axes only is a column, and "
            "unlike dtypes give float32.",
    .aliases = CGR_NAMES("concat-layer"), .create = create,
    .options =
        CGR_OPTIONS(CGR_OPTION("axis", CGR_OPTION_INTEGER, "-1",
                               "Counted from 0, outer axes included, or if negative from the end."),
                    CGR_OPTION("dict_keys", CGR_OPTION_TEXTS, "null",
                               "Join only these entries of a dict, in this order."),
                    &unused_activation_option, &unused_activation_params_option),
    .methods = CGR_METHODS(CGR_METHOD("apply", .call = apply, .help = "From a nest to one tensor.",
                                      .returns = CGR_RETURNS_TENSOR)));
