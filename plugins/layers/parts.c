/* slice, split and reduce: layers that cut up or sum up the last axis. */
#include "axes.h"
#include "layers.h"

#include <inttypes.h>
#include <string.h>

static int64_t position(const cgr_call *call, const char *option, int64_t size)
{
    int64_t index = cgr_has(call->options, option) ? cgr_get_integer(call->options, option) : size;
    return index < 0 ? index + size : index;
}

static const cgr_nest *slice(cgr_call *call)
{
    const cgr_tensor *input = with_features(call, call->arguments[0]);
    if (!input)
        return NULL;
    const cgr_shape *shape = cgr_tensor_shape(input);
    int64_t size = (int64_t)cgr_shape_last(shape);
    int64_t start = position(call, "start", size);
    int64_t stop = position(call, "stop", size);
    if (start < 0 || start >= stop || stop > size)
        return CGR_REFUSE(call,
                          "start and stop come to %" PRId64 " and %" PRId64
                          ", which is no part of the last axis of %s",
                          start, stop, cgr_shape_label(shape).text);
    return slice_axis(call, input, shape->rank - 1, (size_t)start, (size_t)(stop - start));
}

const cgr_type slice_type = CGR_TYPE(
    "slice", .help = "Part of the last axis.",
    .options = CGR_OPTIONS(
        CGR_OPTION("start", CGR_OPTION_INTEGER, "0",
                   "The first index to keep; a negative one counts from the end."),
        CGR_OPTION("stop", CGR_OPTION_INTEGER, "null",
                   "The index after the last to keep, counted likewise; the end by default.")),
    .methods = LAYER(slice, "From [..., size] to [..., stop - start], in the same dtype."));

static const cgr_nest *split(cgr_call *call)
{
    const cgr_tensor *input = with_features(call, call->arguments[0]);
    const cgr_nest *sizes = cgr_nest_get(call->options, "sizes");
    size_t count = cgr_nest_size(sizes);
    const cgr_tensor **parts =
        input ? cgr_alloc(call->arena, count, sizeof(const cgr_tensor *), call->error) : NULL;
    if (!parts)
        return NULL;
    const cgr_shape *shape = cgr_tensor_shape(input);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += (uint64_t)cgr_nest_integer(cgr_nest_item(sizes, i));
    if (total != cgr_shape_last(shape))
        return CGR_REFUSE(call, "sizes need a last axis of %" PRIu64 ", but got %s", total,
                          cgr_shape_label(shape).text);

    for (size_t i = 0, start = 0; i < count; i++) {
        size_t size = (size_t)cgr_nest_integer(cgr_nest_item(sizes, i));
        parts[i] = slice_axis(call, input, shape->rank - 1, start, size);
        if (!parts[i])
            return NULL;
        start += size;
    }
    return cgr_tuple_new(call->arena, count, parts, call->error);
}

/* Declares how many parts there are, so that wiring can be checked without an input. */
static cgr_status declare_parts(cgr_load *load)
{
    size_t count = cgr_nest_size(cgr_nest_get(load->options, "sizes"));
    const char **names = cgr_alloc(load->arena, count + 1, sizeof *names, load->error);
    if (!names || require(load, "sizes", count > 0, "a list of one size or more") != CGR_OK)
        return load->error->status;
    for (size_t i = 0; i < count; i++) {
        names[i] = cgr_format(load->arena, load->error, "%zu", i);
        if (!names[i])
            return load->error->status;
    }
    cgr_method method = *split_type.methods[0];
    method.returns = CGR_RETURNS_TUPLE;
    method.results = names;
    return cgr_load_method(load, &method);
}

const cgr_type split_type = CGR_TYPE(
    "split", .help = "Cuts the last axis into consecutive parts.", .create = declare_parts,
    .options = CGR_OPTIONS(CGR_OPTION("sizes", CGR_OPTION_SIZES, CGR_REQUIRED,
                                      "The size of each part; together they fill the axis.")),
    .methods = CGR_METHODS(CGR_METHOD("apply", .call = split, .parameters = CGR_NAMES("inputs"),
                                      .help = "Gives a tuple of the parts, in the same dtype.")));

static const char *const reductions[] = {
    [CGR_SUM] = "sum", [CGR_MEAN] = "mean", [CGR_MAX] = "max", [CGR_MIN] = "min", NULL};

static const cgr_nest *reduce(cgr_call *call)
{
    size_t kind = 0;
    while (kind < CGR_MIN && strcmp(reductions[kind], cgr_get_text(call->options, "op")) != 0)
        kind++;
    const cgr_shape *shape = cgr_tensor_shape(call->arguments[0]);
    const cgr_tensor *input = with_features(call, call->arguments[0]);
    if (kind == CGR_SUM || kind == CGR_MEAN || !cgr_dtype_is_integer(shape->dtype))
        input = cgr_cast(call, input, CGR_FLOAT32);
    const cgr_tensor *result =
        cgr_emit(call, "reduce", CGR_INPUTS(input),
                 CGR_ATTRIBUTES((double)kind, (double)shape->rank - 1, (double)shape->rank));
    return cgr_get_flag(call->options, "keep_rank") ? result : drop_last_axis(call, result);
}

const cgr_type reduce_type = CGR_TYPE(
    "reduce", .help = "The sum, mean, maximum or minimum of the last axis.",
    .options = CGR_OPTIONS(
        CGR_OPTION("op", CGR_OPTION_TEXT, CGR_REQUIRED, "What to compute.", .choices = reductions),
        KEEP_RANK_OPTION),
    .methods =
        LAYER(reduce, "From [..., size] to float32 [...]; max and min keep an integer dtype."));
