/* transpose and rank-reinterpreter: layers that rearrange the batch and time axes. */
#include "axes.h"
#include "layers.h"

static const cgr_nest *transpose(cgr_call *call, const cgr_tensor *tensor)
{
    const cgr_shape *shape = cgr_tensor_shape(tensor);
    if (shape->rank < 2)
        return CGR_REFUSE(call, "needs two axes to swap, but got %s", cgr_shape_label(shape).text);
    bool time_major = cgr_has(call->options, "output_is_time_major")
                          ? cgr_get_flag(call->options, "output_is_time_major")
                          : !shape->time_major;
    return label_outer(call, move_axis(call, tensor, 0, 1), shape->outer, time_major);
}

const cgr_type transpose_type = CGR_TYPE(
    "transpose", .help = "Swaps the first two axes, batch and time.",
    .options = CGR_OPTIONS(CGR_OPTION("output_is_time_major", CGR_OPTION_FLAG, "null",
                                      "Whether the result counts as [time, batch, ...]; by "
                                      "default, if the input does not.")),
    .methods = EACH_LEAF(transpose));

static size_t count_outer(const cgr_nest *options)
{
    return (size_t)cgr_has(options, "batch_rank") + (size_t)cgr_has(options, "time_rank");
}

static const cgr_nest *reinterpret(cgr_call *call, const cgr_tensor *tensor)
{
    size_t outer = count_outer(call->options);
    if (outer == 0)
        return tensor;
    if (cgr_tensor_shape(tensor)->rank < outer)
        return CGR_REFUSE(call, "needs a rank of %zu or more, but got %s", outer,
                          cgr_nest_label(tensor).text);
    return label_outer(call, tensor, outer, cgr_get_integer(call->options, "batch_rank") == 1);
}

static cgr_status check_ranks(cgr_load *load)
{
    int64_t batch = cgr_get_integer(load->options, "batch_rank");
    int64_t time = cgr_get_integer(load->options, "time_rank");
    if (batch >= 0 && time >= 0 && batch + time == (count_outer(load->options) == 2))
        return CGR_OK;
    return CGR_FAIL(load->error, CGR_ERROR_SPEC,
                    "batch_rank and time_rank must name the leading axes, 0 alone or 0 and 1, but "
                    "are %s and %s",
                    cgr_nest_label(cgr_nest_get(load->options, "batch_rank")).text,
                    cgr_nest_label(cgr_nest_get(load->options, "time_rank")).text);
}

const cgr_type rank_reinterpreter_type = CGR_TYPE(
    "rank-reinterpreter", .help = "Says anew which axes are batch and time, and moves nothing.",
    .create = check_ranks,
    .options =
        CGR_OPTIONS(CGR_OPTION("batch_rank", CGR_OPTION_INTEGER, "null", "The batch axis: 0 or 1."),
                    CGR_OPTION("time_rank", CGR_OPTION_INTEGER, "null", "The time axis: 0 or 1.")),
    .methods = EACH_LEAF(reinterpret));
