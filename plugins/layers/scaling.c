/* affine, standardize and clip: fixed scaling and limits, by numbers or arrays in the spec. */
#include "layers.h"

#include <math.h>

typedef struct scaling {
    const cgr_tensor *scale, *offset;
} scaling;

typedef struct limits {
    const cgr_tensor *low, *high;
} limits;

static const cgr_tensor *read_numbers(cgr_load *load, const char *option)
{
    return cgr_tensor_convert(load->arena, cgr_nest_get(load->options, option), CGR_FLOAT32,
                              load->error);
}

/* Two options that broadcast, to the shape `joined`. */
static cgr_status read_pair(cgr_load *load, const char *const names[2], const cgr_tensor **first,
                            const cgr_tensor **second, cgr_shape *joined)
{
    *first = read_numbers(load, names[0]);
    *second = *first ? read_numbers(load, names[1]) : NULL;
    if (!*second)
        return load->error->status;
    if (cgr_shape_broadcast(cgr_tensor_shape(*first), cgr_tensor_shape(*second), joined,
                            load->error) != CGR_OK)
        return CGR_FAIL(load->error, CGR_ERROR_SPEC,
                        "%s is %s and %s is %s, which do not broadcast", names[0],
                        cgr_nest_label(*first).text, names[1], cgr_nest_label(*second).text);
    return require(load, names[cgr_shape_count(cgr_tensor_shape(*first)) > 0],
                   cgr_shape_count(joined) > 0, "one number or more");
}

static cgr_status read_scaling(cgr_load *load, const char *scale, const char *offset)
{
    scaling *self = instance_new(load, sizeof *self);
    cgr_shape joined;
    return self ? read_pair(load, CGR_NAMES(scale, offset), &self->scale, &self->offset, &joined)
                : load->error->status;
}

/* Leaves out the step if `operand` is one number that would change nothing. */
static const cgr_tensor *combine(cgr_call *call, const char *op, const cgr_tensor *tensor,
                                 const cgr_tensor *operand, double neutral)
{
    if (cgr_tensor_shape(operand)->rank == 0 && cgr_tensor_number(operand, 0) == neutral)
        return cgr_cast(call, tensor, CGR_FLOAT32);
    return cgr_binary(call, op, tensor, operand);
}

static const cgr_nest *affine(cgr_call *call, const cgr_tensor *tensor)
{
    const scaling *self = call->instance;
    if (cgr_tensor_shape(self->scale)->rank || cgr_tensor_shape(self->offset)->rank)
        return combine(call, "add", combine(call, "multiply", tensor, self->scale, 1), self->offset,
                       0);
    return cgr_emit(
        call, "affine", CGR_INPUTS(cgr_cast(call, tensor, CGR_FLOAT32)),
        CGR_ATTRIBUTES(cgr_tensor_number(self->scale, 0), cgr_tensor_number(self->offset, 0)));
}

static cgr_status create_affine(cgr_load *load)
{
    return read_scaling(load, "scale", "offset");
}

const cgr_type affine_type = CGR_TYPE(
    "affine", .help = "x * scale + offset, broadcast.", .create = create_affine,
    .options = CGR_OPTIONS(CGR_OPTION("scale", CGR_OPTION_NUMBERS, "1", "What to multiply by."),
                           CGR_OPTION("offset", CGR_OPTION_NUMBERS, "0", "What to add then.")),
    .methods = EACH_ELEMENT(affine));

/* Subtracts first: as one affine step, a mean far above the deviation would cost digits. */
static const cgr_nest *standardize(cgr_call *call, const cgr_tensor *tensor)
{
    const scaling *self = call->instance;
    tensor =
        combine(call, "divide", combine(call, "subtract", tensor, self->offset, 0), self->scale, 1);
    if (!cgr_has(call->options, "clip"))
        return tensor;
    double limit = cgr_get_number(call->options, "clip");
    return cgr_emit(call, "clip", CGR_INPUTS(tensor), CGR_ATTRIBUTES(-limit, limit));
}

/* The scale is read as the variances, and left as the deviations. */
static cgr_status create_standardize(cgr_load *load)
{
    if (require_not_negative(load, "epsilon") != CGR_OK ||
        require_positive(load, "clip") != CGR_OK ||
        read_scaling(load, "variance", "mean") != CGR_OK)
        return load->error->status;
    const scaling *self = load->instance;
    double epsilon = cgr_get_number(load->options, "epsilon");
    float *values = cgr_tensor_data(self->scale);
    for (size_t i = 0; i < cgr_shape_count(cgr_tensor_shape(self->scale)); i++) {
        if (values[i] < 0 || values[i] + epsilon == 0)
            return CGR_FAIL_AT(load->error, cgr_nest_get(load->options, "variance"),
                               "variance must be %s 0, but element %zu is not",
                               epsilon > 0 ? "at least" : "above", i);
        values[i] = (float)sqrt(values[i] + epsilon);
    }
    return CGR_OK;
}

const cgr_type standardize_type = CGR_TYPE(
    "standardize", .help = "(x - mean) / sqrt(variance + epsilon), with fixed statistics.",
    .create = create_standardize,
    .options = CGR_OPTIONS(
        CGR_OPTION("mean", CGR_OPTION_NUMBERS, CGR_REQUIRED,
                   "One for all, or one for each element."),
        CGR_OPTION("variance", CGR_OPTION_NUMBERS, CGR_REQUIRED,
                   "One for all, or one for each element."),
        CGR_OPTION("epsilon", CGR_OPTION_NUMBER, "1e-8", "Added to the variance."),
        CGR_OPTION("clip", CGR_OPTION_NUMBER, "null", "Limits the result to plus or minus this.")),
    .methods = EACH_ELEMENT(standardize));

static const cgr_nest *clip(cgr_call *call, const cgr_tensor *tensor)
{
    const limits *self = call->instance;
    if (!cgr_tensor_shape(self->low)->rank && !cgr_tensor_shape(self->high)->rank)
        return cgr_emit(
            call, "clip", CGR_INPUTS(cgr_cast(call, tensor, CGR_FLOAT32)),
            CGR_ATTRIBUTES(cgr_tensor_number(self->low, 0), cgr_tensor_number(self->high, 0)));
    const cgr_tensor *result =
        cgr_binary(call, "minimum", cgr_binary(call, "maximum", tensor, self->low), self->high);
    if (result &&
        cgr_shape_count(cgr_tensor_shape(result)) != cgr_shape_count(cgr_tensor_shape(tensor)))
        return CGR_REFUSE(call,
                          "min is %s and max is %s, which are more limits than %s has elements",
                          cgr_nest_label(self->low).text, cgr_nest_label(self->high).text,
                          cgr_nest_label(tensor).text);
    return result;
}

/* Either limit may be one for all; two arrays are alike, so that checking them is one pass. */
static cgr_status create_clip(cgr_load *load)
{
    limits *self = instance_new(load, sizeof *self);
    cgr_shape joined = {0};
    if (!self ||
        read_pair(load, CGR_NAMES("min", "max"), &self->low, &self->high, &joined) != CGR_OK)
        return load->error->status;
    size_t count = cgr_shape_count(&joined);
    size_t lows = cgr_shape_count(cgr_tensor_shape(self->low)),
           highs = cgr_shape_count(cgr_tensor_shape(self->high));
    if (require(load, "max", lows == 1 || highs == 1 || (lows == count && highs == count),
                "one number, or shaped like min") != CGR_OK)
        return load->error->status;
    for (size_t i = 0; i < count; i++)
        if (cgr_tensor_number(self->low, i % lows) > cgr_tensor_number(self->high, i % highs))
            return count > 1 ? CGR_FAIL(load->error, CGR_ERROR_SPEC,
                                        "min must not exceed max, but does at element %zu", i)
                             : CGR_FAIL(load->error, CGR_ERROR_SPEC,
                                        "min must not exceed max, but they are %s and %s",
                                        cgr_nest_label(cgr_nest_get(load->options, "min")).text,
                                        cgr_nest_label(cgr_nest_get(load->options, "max")).text);
    return CGR_OK;
}

const cgr_type clip_type =
    CGR_TYPE("clip", .help = "Limits every element to a range.", .create = create_clip,
             .options = CGR_OPTIONS(
                 CGR_OPTION("min", CGR_OPTION_NUMBERS, "0",
                            "The lowest result: one for all, or one for each element."),
                 CGR_OPTION("max", CGR_OPTION_NUMBERS, "1", "The highest result, likewise.")),
             .methods = EACH_ELEMENT(clip));
