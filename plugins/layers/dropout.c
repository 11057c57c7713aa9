/* dropout: zeroes elements at random while training. */
#include "layers.h"

static const cgr_nest *apply(cgr_call *call)
{
    const cgr_tensor *input = cgr_cast(call, call->arguments[0], CGR_FLOAT32);
    double rate = cgr_get_number(call->options, "rate");
    if (rate == 0 || !(call->training || cgr_get_flag(call->options, "permanent")))
        return input;
    return cgr_emit(call, "dropout", CGR_INPUTS(input), CGR_ATTRIBUTES(rate));
}

static cgr_status check_rate(cgr_load *load)
{
    double rate = cgr_get_number(load->options, "rate");
    return require(load, "rate", rate >= 0 && rate < 1, "at least 0 and below 1");
}

const cgr_type dropout_type = CGR_TYPE(
    "dropout",
    .help = "While training, zeroes elements at random and scales the rest by 1 / (1 - rate).",
    .create = check_rate,
    .options =
        CGR_OPTIONS(CGR_OPTION("rate", CGR_OPTION_NUMBER, CGR_REQUIRED,
                               "The chance that an element is zeroed; below 1."),
                    CGR_OPTION("permanent", CGR_OPTION_FLAG, "false", "Act outside training too.")),
    .methods = LAYER(apply, SAME_SHAPE_HELP));
