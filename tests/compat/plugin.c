/* Built with kept headers, so it uses nothing newer than ABI 1.0. It offers the layer "square",
 * (weight * x)², its op with a gradient, and the source "bytes", with a row for each byte. */
#include <cgraph/plugin.h>

static cgr_status run(const cgr_step *step)
{
    const float *x = step->inputs[0];
    float *y = step->outputs[0];
    for (size_t i = 0; i < step->count; i++)
        y[i] = x[i] * x[i];
    return CGR_OK;
}

static cgr_status gradient(cgr_call *call, const cgr_backward *backward)
{
    const cgr_tensor *slope = cgr_binary(call, "add", backward->inputs[0], backward->inputs[0]);
    backward->input_gradients[0] =
        cgr_binary(call, "multiply", slope, backward->output_gradients[0]);
    return CGR_OK;
}

static const cgr_op square_op = CGR_OP("square", .inputs = CGR_NAMES("x"), .flags = CGR_OP_IN_PLACE,
                                       .run = run, .gradient = gradient);

static const cgr_nest *apply(cgr_call *call)
{
    const cgr_initializer *start = CGR_SIZED(cgr_initializer, .fill = CGR_FILL_CONSTANT,
                                             .scale = cgr_get_number(call->options, "start"));
    const cgr_tensor *weight = cgr_parameter(call, "weight", &(cgr_shape){.rank = 0}, start);
    return cgr_unary(call, "square", cgr_binary(call, "multiply", call->arguments[0], weight));
}

static const cgr_type square_type =
    CGR_TYPE("square", .help = "Weighs and squares every element.", .methods = CGR_LAYER(apply),
             .options = CGR_OPTIONS(
                 CGR_OPTION("start", CGR_OPTION_NUMBER, CGR_REQUIRED, "The first weight.")));

static cgr_status read_byte(cgr_reading *reading, cgr_arena *arena, cgr_arena *scratch,
                            const cgr_nest **rows)
{
    (void)scratch;
    int byte = getc(reading->file);
    if (byte == EOF)
        return CGR_OK;
    *rows = cgr_tensor_new(arena, &CGR_SHAPE(1), &(float){(float)byte}, reading->error);
    return *rows ? CGR_OK : reading->error->status;
}

static const cgr_source_type bytes_source =
    CGR_SOURCE("bytes", .help = "Each byte as a number.", .read = read_byte);

CGR_PLUGIN(old, .types = CGR_TYPES(&square_type), .ops = CGR_OPS(&square_op),
           .sources = CGR_SOURCES(&bytes_source));
