/* moving-standardize, and the op running_score, which keeps its statistics. They are float64 and
 * int64, since float32 stops counting at 2^24 steps. */
#include "layers.h"
#include "memory.h"

#include <math.h>

enum {
    STEPS,
    COUNT,
    MEAN,
    SQUARES,
    SCORE_GRADIENT
};

static const double epsilon = 1e-6;

/* Of one element, by Welford's method. */
typedef struct moments {
    double count, mean;
    double squares; /* the sum of squared distances from the mean */
} moments;

static moments observe(moments before, double x)
{
    double count = before.count + 1;
    double distance = x - before.mean;
    return (moments){count, before.mean + distance / count,
                     before.squares + distance * distance * before.count / count};
}

static double deviation(moments seen)
{
    return seen.count > 1 ? sqrt(seen.squares / (seen.count - 1)) : fabs(seen.mean);
}

/* Where the history of one element of the state lies in [B,T,...]. */
typedef struct track {
    size_t first, stride, steps;
    moments start;
} track;

static track track_of(const cgr_step *step, size_t element)
{
    const cgr_shape *shape = step->node->inputs[STEPS];
    size_t width = cgr_shape_span(shape, 2, shape->rank);
    size_t row = element / width;
    return (track){row * shape->dims[1] * width + element % width,
                   width,
                   shape->dims[1],
                   {(double)((const int64_t *)step->inputs[COUNT])[row],
                    ((const double *)step->inputs[MEAN])[element],
                    ((const double *)step->inputs[SQUARES])[element]}};
}

static cgr_shape count_shape(const cgr_shape *steps)
{
    return (cgr_shape){.dtype = CGR_INT64, .rank = 1, .outer = 1, .dims = {steps->dims[0]}};
}

/* Serves the gradient too, which has one more input and one output alone. */
static cgr_status infer(const cgr_node *node, cgr_error *error)
{
    cgr_shape steps = *node->inputs[STEPS];
    if (memory_check_steps(&steps, 2, error) != CGR_OK)
        return error->status;
    steps.dtype = CGR_FLOAT32;
    cgr_shape statistic = memory_step_shape(&steps, CGR_FLOAT64);
    const cgr_shape wanted[] = {steps, count_shape(&steps), statistic, statistic, steps};
    for (size_t i = 0; i < node->input_count; i++) {
        if (memory_check_input(node, i, &wanted[i], error) != CGR_OK)
            return error->status;
        if (i < node->output_count)
            node->outputs[i] = wanted[i];
    }
    return CGR_OK;
}

static cgr_status run(const cgr_step *step)
{
    const cgr_shape *shape = step->node->inputs[STEPS];
    const float *x = step->inputs[STEPS];
    float *scores = step->outputs[STEPS];
    size_t elements = cgr_shape_count(step->node->inputs[MEAN]);
    for (size_t element = 0; element < elements; element++) {
        track line = track_of(step, element);
        moments seen = line.start;
        for (size_t time = 0, at = line.first; time < line.steps; time++, at += line.stride) {
            seen = observe(seen, x[at]);
            scores[at] = (float)((x[at] - seen.mean) / (deviation(seen) + epsilon));
        }
        ((double *)step->outputs[MEAN])[element] = seen.mean;
        ((double *)step->outputs[SQUARES])[element] = seen.squares;
    }
    for (size_t row = 0; row < shape->dims[0]; row++)
        ((uint64_t *)step->outputs[COUNT])[row] =
            ((const uint64_t *)step->inputs[COUNT])[row] + shape->dims[1];
    return CGR_OK;
}

static cgr_status prepare_gradient(cgr_setup *setup)
{
    setup->scratch_size = setup->node->inputs[STEPS]->dims[1] * sizeof(moments);
    return CGR_OK;
}

/* An input x acts on its own score, and through the mean and deviation on that and every later
 * one. Summed from the last step back, the second part is `offset + slope * x`. */
static void differentiate(const cgr_step *step, track line)
{
    const float *x = step->inputs[STEPS];
    const float *score_gradients = step->inputs[SCORE_GRADIENT];
    float *result = step->outputs[0];
    moments *seen = step->scratch;
    for (size_t time = 0; time < line.steps; time++)
        seen[time] =
            observe(time ? seen[time - 1] : line.start, x[line.first + time * line.stride]);

    double offset = 0;
    double slope = 0;
    for (size_t time = line.steps; time-- > 0;) {
        size_t at = line.first + time * line.stride;
        moments now = seen[time];
        double spread = deviation(now);
        double direct = now.count > 1 ? score_gradients[at] / (spread + epsilon) : 0;
        double pull = now.squares > 0 ? direct * (x[at] - now.mean) /
                                            ((spread + epsilon) * spread * (now.count - 1))
                                      : 0;
        slope -= pull;
        offset += pull * now.mean - direct / now.count;
        result[at] = (float)(direct + offset + slope * x[at]);
    }
}

static cgr_status run_gradient(const cgr_step *step)
{
    size_t elements = cgr_shape_count(step->node->inputs[MEAN]);
    for (size_t element = 0; element < elements; element++)
        differentiate(step, track_of(step, element));
    return CGR_OK;
}

static cgr_status gradient(cgr_call *call, const cgr_backward *backward)
{
    const cgr_tensor *const *inputs = backward->inputs;
    backward->input_gradients[STEPS] =
        cgr_emit(call, "running_score_gradient",
                 CGR_INPUTS(inputs[STEPS], inputs[COUNT], inputs[MEAN], inputs[SQUARES],
                            backward->output_gradients[STEPS]),
                 CGR_NO_ATTRIBUTES);
    return CGR_OK;
}

#define EXAMPLE_INPUTS                                                                     \
    "[2, 3, 1], {\"$tensor\": {\"dtype\": \"int64\", \"shape\": [2], \"data\": [2, 5]}}, " \
    "{\"$tensor\": {\"dtype\": \"float64\", \"shape\": [2, 1], \"data\": [-1, 0.5]}}, "    \
    "{\"$tensor\": {\"dtype\": \"float64\", \"shape\": [2, 1], \"data\": [2, 3]}}"

const cgr_op running_score_op = CGR_OP(
    "running_score", .help = "standardizes each step of [B,T,...] by all that its element has seen",
    .inputs = CGR_NAMES("x", "count", "mean", "squares"), .outputs = 4, .infer = infer, .run = run,
    .gradient = gradient, .examples = CGR_NAMES("{\"inputs\": [" EXAMPLE_INPUTS "]}"));

const cgr_op running_score_gradient_op =
    CGR_OP("running_score_gradient", .help = "the gradient of running_score",
           .inputs = CGR_NAMES("x", "count", "mean", "squares", "gradient"), .infer = infer,
           .prepare = prepare_gradient, .run = run_gradient,
           .examples = CGR_NAMES("{\"inputs\": [" EXAMPLE_INPUTS ", [2, 3, 1]]}"));

static const cgr_nest *apply(cgr_call *call, const cgr_tensor *tensor)
{
    const cgr_tensor *steps = memory_steps(call, cgr_cast(call, tensor, CGR_FLOAT32));
    if (!steps)
        return NULL;
    cgr_shape count = count_shape(cgr_tensor_shape(steps));
    cgr_shape statistic = memory_step_shape(cgr_tensor_shape(steps), CGR_FLOAT64);
    const cgr_tensor *scores = memory_advance(call, "running_score",
                                              CGR_INPUTS(steps, memory_state(call, "count", &count),
                                                         memory_state(call, "mean", &statistic),
                                                         memory_state(call, "squares", &statistic)),
                                              CGR_NO_ATTRIBUTES);
    return memory_restore(call, scores, cgr_tensor_shape(tensor));
}

const cgr_type moving_standardize_type = CGR_TYPE(
    "moving-standardize",
    .help = "Standardizes each element of each row by its mean and deviation since the last reset.",
    .options = CGR_OPTIONS(BATCH_SIZE_OPTION), .methods = EACH_LEAF(apply));
