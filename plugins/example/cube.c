/* A whole plugin: the layer "cube" and the op that does its arithmetic. Build it with
 *
 *     cc -shared -fPIC -o cube.so cube.c $(pkg-config --cflags --libs cgraph-core) */
#include <cgraph/plugin.h>

/* Runs for every input, on buffers that are already in place. */
static cgr_status run(const cgr_step *step)
{
    const float *x = step->inputs[0];
    float *y = step->outputs[0];
    float scale = (float)step->attributes[0];
    for (size_t i = 0; i < step->count; i++)
        y[i] = scale * x[i] * x[i] * x[i];
    return CGR_OK;
}

/* For training: emits the steps that turn the gradient of y into that of x, 3 * scale * x * x. */
static cgr_status gradient(cgr_call *call, const cgr_backward *backward)
{
    const cgr_tensor *x = backward->inputs[0];
    const cgr_tensor *factor = cgr_scalar(call, 3 * (float)backward->node->attributes[0]);
    const cgr_tensor *slope =
        cgr_binary(call, "multiply", cgr_binary(call, "multiply", x, x), factor);
    backward->input_gradients[0] =
        cgr_binary(call, "multiply", slope, backward->output_gradients[0]);
    return CGR_OK;
}

static const cgr_op cube_op =
    CGR_OP("cube", .inputs = CGR_NAMES("x"), .attributes = CGR_NAMES("scale"), .run = run,
           .gradient = gradient);

/* Runs once, while the program is built, on a tensor that is only a shape. */
static const cgr_nest *apply(cgr_call *call)
{
    const cgr_tensor *x = cgr_cast(call, call->arguments[0], CGR_FLOAT32);
    double scale = cgr_get_number(call->options, "scale");
    return cgr_emit(call, "cube", CGR_INPUTS(x), CGR_ATTRIBUTES(scale));
}

static const cgr_type cube_type = CGR_TYPE(
    "cube", .help = "Cubes and scales every element.", .methods = CGR_LAYER(apply),
    .options = CGR_OPTIONS(CGR_OPTION("scale", CGR_OPTION_NUMBER, "1", "What to multiply by.")));

CGR_PLUGIN(cube, .types = CGR_TYPES(&cube_type), .ops = CGR_OPS(&cube_op));
