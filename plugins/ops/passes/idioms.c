/* Functions that exporters and blocks spell out in several steps, and that one step computes. */
#include "pattern.h"
#include "strides.h"

static bool reduces_rows(const cgr_node *node)
{
    double rank = (double)node->inputs[0]->rank;
    return node->attributes[1] == rank - 1 && node->attributes[2] == rank;
}

/* Of a step on the sums of rows. */
static bool divides_by_length(const cgr_node *node)
{
    const cgr_node *sum = viewed(node->operands[0])->producer;
    return is_op(sum, &reduce_op) && reduces_rows(sum) &&
           (float)scaling_factor(node) == (float)(1 / (double)cgr_shape_last(sum->inputs[0]));
}

static bool joins_equals(const cgr_node *node)
{
    return cgr_shape_count(node->inputs[0]) == cgr_shape_count(node->outputs) &&
           cgr_shape_count(node->inputs[1]) == cgr_shape_count(node->outputs);
}

/* Whether an operand has one number for each row of the result, and the other a whole row or more.
 */
static bool spreads_along_rows(const cgr_node *node)
{
    size_t length = cgr_shape_last(node->outputs);
    for (size_t k = 0; k < 2; k++) {
        cgr_shape own = cgr_shape_align(node->inputs[k], node->outputs);
        if (length > 1 && cgr_shape_last(&own) == 1)
            return cgr_shape_count(&own) * length == cgr_shape_count(node->outputs);
    }
    return false;
}

#define X (&pattern_argument)
#define HALF(x) WITH(affine, x, 0.5, 0, )
#define OVER_ROOT_2 PAIR(divide, X, NUMBER(M_SQRT2), .otherwise = WITH(affine, X, M_SQRT1_2, 0, ))
#define ERF_PLUS_1 WITH(affine, NODE(erf, OVER_ROOT_2), 1, 1, )
#define ACTIVATED(kind, x) NODE(activation, x, .attribute_count = 1, .attributes = {kind})
#define HARD_SIGMOID WITH(clip, WITH(affine, X, 1 / 6.0, 0.5, ), 0, 1, )
#define RELU6_OF_3_MORE WITH(clip, WITH(affine, X, 1, 3, ), 0, 6, )
#define SIXTH(x) PAIR(divide, x, NUMBER(6), .otherwise = WITH(affine, x, 1 / 6.0, 0, ))
#define CUBE PAIR(power, X, NUMBER(3), .otherwise = PAIR(multiply, X, PAIR(multiply, X, X)))
#define CUBIC \
    WITH(affine, PAIR(add, X, WITH(affine, CUBE, 0.044715, 0, )), M_2_SQRTPI *M_SQRT1_2, 0, )
#define TANH_PLUS_1 WITH(affine, ACTIVATED(CGR_TANH, CUBIC), 1, 1, )

/* These give a number for each row. */
#define REDUCED(kind, x, ...) \
    NODE(reduce, x, .attribute_count = 1, .attributes = {kind}, .per_row = true, __VA_ARGS__)
#define AVERAGED(sum)                                           \
    PAIR(divide, sum, ANY_NUMBER, .accepts = divides_by_length, \
         .otherwise = NODE(affine, sum, .accepts = divides_by_length))
#define MEAN(x) \
    REDUCED(CGR_MEAN, x, .accepts = reduces_rows, .otherwise = AVERAGED(REDUCED(CGR_SUM, x, )))
#define PADDED(variance) WITH(affine, variance, 1, PATTERN_EPSILON, .per_row = true)
#define ROOT(variance) NODE(sqrt, PADDED(variance), .per_row = true)
#define INVERSE_ROOT(variance)                               \
    PAIR(divide, NUMBER(1), ROOT(variance), .per_row = true, \
         .otherwise = PAIR(power, PADDED(variance), NUMBER(-0.5)))

#define SPREAD(op, a, b) PAIR(op, a, b, .accepts = spreads_along_rows)
#define EVEN(op, a, ...) PAIR(op, a, __VA_ARGS__, .accepts = joins_equals)
#define SCALE (&pattern_scale)
#define OFFSET (&pattern_offset)

static const pattern square = {&multiply_op, X, .second = X};
static const pattern centered = {&subtract_op, X, MEAN(X), .accepts = spreads_along_rows};
static const pattern centered_square = {&multiply_op, &centered, .second = &centered};

/* Flax takes the mean of the squares less the square of the mean. */
static const pattern variance = {&maximum_op, NUMBER(0),
                                 EVEN(subtract, MEAN(&square),
                                      EVEN(multiply, MEAN(X), MEAN(X), .per_row = true),
                                      .per_row = true),
                                 .per_row = true, .otherwise = MEAN(&centered_square)};

/* JAX and TensorFlow scale the inverse deviation, and TensorFlow also the mean. */
static const pattern gain = {&multiply_op, INVERSE_ROOT(&variance), SCALE,
                             .accepts = spreads_along_rows};
static const pattern shift = {
    &subtract_op, OFFSET, SPREAD(multiply, MEAN(X), &gain),
    .otherwise =
        PAIR(add, OFFSET, SPREAD(multiply, NODE(negate, MEAN(X), .per_row = true), &gain))};

typedef struct idiom {
    const pattern *pattern;
    const cgr_tensor *(*emit)(cgr_call *call, const struct idiom *self, const match *found);
    cgr_activation kind;
    bool rms;
} idiom;

static const cgr_tensor *activate(cgr_call *call, const idiom *self, const match *found)
{
    return cgr_emit(call, "activation", CGR_INPUTS(found->argument->tensor),
                    CGR_ATTRIBUTES(self->kind));
}

/* On its bounds a clip has other slopes than the activation, so training keeps it. */
static const cgr_tensor *activate_clipped(cgr_call *call, const idiom *self, const match *found)
{
    return call->training ? cgr_none() : activate(call, self, found);
}

static bool is_row_of(const cgr_value *row, const cgr_shape *x)
{
    return !row ||
           (shape_of(row)->outer == 0 && cgr_shape_last(shape_of(row)) == cgr_shape_last(x) &&
            count_of(row) == cgr_shape_last(x));
}

static const cgr_tensor *normalize(cgr_call *call, const idiom *self, const match *found)
{
    const cgr_shape *x = shape_of(found->argument), row = CGR_SHAPE(cgr_shape_last(x));
    if (!is_row_of(found->scale, x) || !is_row_of(found->offset, x))
        return cgr_none();
    const cgr_tensor *scale = found->scale ? plain(call, found->scale->tensor, &row) : cgr_none();
    const cgr_tensor *offset =
        found->offset ? plain(call, found->offset->tensor, &row) : cgr_none();
    return cgr_emit(call, "layer_norm",
                    CGR_INPUTS(plain(call, found->argument->tensor, x), scale, offset),
                    CGR_ATTRIBUTES(found->epsilon, self->rms));
}

static const idiom idioms[] = {
    {PAIR(multiply, X, ACTIVATED(CGR_SIGMOID, X)), activate, .kind = CGR_SWISH},
    {PAIR(multiply, X, ACTIVATED(CGR_TANH, ACTIVATED(CGR_SOFTPLUS, X))), activate,
     .kind = CGR_MISH},
    {PAIR(multiply, X, HARD_SIGMOID), activate_clipped, .kind = CGR_HARD_SWISH},
    {PAIR(multiply, X, SIXTH(RELU6_OF_3_MORE)), activate_clipped, .kind = CGR_HARD_SWISH},
    {SIXTH(PAIR(multiply, X, RELU6_OF_3_MORE)), activate_clipped, .kind = CGR_HARD_SWISH},
    {HALF(PAIR(multiply, X, ERF_PLUS_1)), activate, .kind = CGR_GELU},
    {PAIR(multiply, HALF(X), ERF_PLUS_1), activate, .kind = CGR_GELU},
    {PAIR(multiply, HALF(ERF_PLUS_1), X), activate, .kind = CGR_GELU},
    {HALF(PAIR(multiply, X, TANH_PLUS_1)), activate, .kind = CGR_GELU_TANH},
    {PAIR(multiply, HALF(X), TANH_PLUS_1), activate, .kind = CGR_GELU_TANH},
    {PAIR(multiply, HALF(TANH_PLUS_1), X), activate, .kind = CGR_GELU_TANH},
    {SPREAD(divide, &centered, ROOT(&variance)), .emit = normalize},
    {SPREAD(multiply, &centered, INVERSE_ROOT(&variance)), .emit = normalize},
    {EVEN(multiply, &centered, &gain), .emit = normalize},
    {EVEN(add, EVEN(multiply, X, &gain), &shift), .emit = normalize},
    {SPREAD(divide, X, ROOT(MEAN(&square))), normalize, .rms = true},
    {SPREAD(multiply, X, INVERSE_ROOT(MEAN(&square))), normalize, .rms = true},
    {EVEN(multiply, X, SPREAD(multiply, INVERSE_ROOT(MEAN(&square)), SCALE)), normalize,
     .rms = true},
};

static const cgr_nest *rewrite(cgr_call *call, const cgr_node *node)
{
    for (const idiom *each = idioms; each < idioms + CGR_COUNT(idioms); each++) {
        match found = {0};
        if (!pattern_matches(each->pattern, node, &found) ||
            count_of(found.argument) != cgr_shape_count(node->outputs))
            continue;
        const cgr_tensor *result = each->emit(call, each, &found);
        return result == cgr_none() ? result : in_place_of(call, node, result);
    }
    return cgr_none();
}

const cgr_pass idioms_pass = CGR_PASS(
    "idioms", .help = "Finds activations and layer normalisation where they are spelled out",
    .rewrite = rewrite);
