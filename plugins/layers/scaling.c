/* affine and standardize: fixed scaling by numbers or arrays in the spec. */
#include "layers.h"

#include <math.h>

typedef struct scaling {
    const cgr_tensor *scale, *offset;
} scaling;

static const cgr_tensor *read_numbers(cgr_load *load, const char *option)
{
    return cgr_tensor_convert(load->arena, cgr_nest_get(load->options, option), CGR_FLOAT32,
                              load->error);
}

static cgr_status read_scaling(cgr_load *load, const char *scale, const char *offset)
{
    scaling *self = instance_new(load, sizeof *self);
    if (!self)
        return load->error->status;
    self->scale = read_numbers(load, scale);
    self->offset = self->scale ? read_numbers(load, offset) : NULL;
    if (!self->offset)
        return load->error->status;
    cgr_shape joined;
    if (cgr_shape_broadcast(cgr_tensor_shape(self->scale), cgr_tensor_shape(self->offset), &joined,
                            load->error) != CGR_OK)
        return CGR_FAIL(
            load->error, CGR_ERROR_SPEC, "%s is %s and %s is %s, which do not broadcast", scale,
            cgr_nest_label(self->scale).text, offset, cgr_nest_label(self->offset).text);
    return require(load, cgr_shape_count(cgr_tensor_shape(self->scale)) ? offset : scale,
                   cgr_shape_count(&joined) > 0, "one number or more");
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
    .methods = EACH_LEAF(affine));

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
    .methods = EACH_LEAF(standardize));
