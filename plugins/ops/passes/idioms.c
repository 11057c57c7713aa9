/* Functions that exporters and blocks spell out in several steps, and that one step computes. */
#include "pattern.h"

static bool is_mean_of_rows(const cgr_node *node)
{
    double rank = (double)node->inputs[0]->rank;
    return node->attributes[0] == CGR_MEAN && node->attributes[1] == rank - 1 &&
           node->attributes[2] == rank;
}

#define X (&pattern_argument)
#define HALF(x) WITH(affine, x, 0.5, 0, )
#define OVER_ROOT_2 PAIR(divide, X, NUMBER(M_SQRT2), .otherwise = WITH(affine, X, M_SQRT1_2, 0, ))
#define ERF_PLUS_1 WITH(affine, NODE(erf, OVER_ROOT_2), 1, 1, )
#define ACTIVATED(kind, x) NODE(activation, x, .attribute_count = 1, .attributes = {kind})
#define HARD_SIGMOID WITH(clip, WITH(affine, X, 1 / 6.0, 0.5, ), 0, 1, )
#define RELU6_OF_3_MORE WITH(clip, WITH(affine, X, 1, 3, ), 0, 6, )
#define SIXTH(x) PAIR(divide, x, NUMBER(6), .otherwise = WITH(affine, x, 1 / 6.0, 0, ))
#define MEAN(x) NODE(reduce, x, .accepts = is_mean_of_rows)
#define CENTERED PAIR(subtract, X, MEAN(X))
#define ROOT_MEAN_SQUARE(x) \
    NODE(sqrt, WITH(affine, MEAN(PAIR(multiply, x, x)), 1, PATTERN_EPSILON, ))

typedef struct idiom {
    const pattern *pattern;
    const cgr_tensor *(*emit)(cgr_call *call, const struct idiom *self, const match *found);
    cgr_activation kind;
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

static const cgr_tensor *normalize(cgr_call *call, const idiom *self, const match *found)
{
    (void)self;
    const cgr_tensor *x = plain(call, found->argument->tensor, shape_of(found->argument));
    return cgr_emit(call, "layer_norm", CGR_INPUTS(x), CGR_ATTRIBUTES(found->epsilon));
}

static const idiom idioms[] = {
    {PAIR(multiply, X, ACTIVATED(CGR_SIGMOID, X)), activate, CGR_SWISH},
    {PAIR(multiply, X, ACTIVATED(CGR_TANH, ACTIVATED(CGR_SOFTPLUS, X))), activate, CGR_MISH},
    {PAIR(multiply, X, HARD_SIGMOID), activate_clipped, CGR_HARD_SWISH},
    {PAIR(multiply, X, SIXTH(RELU6_OF_3_MORE)), activate_clipped, CGR_HARD_SWISH},
    {SIXTH(PAIR(multiply, X, RELU6_OF_3_MORE)), activate_clipped, CGR_HARD_SWISH},
    {HALF(PAIR(multiply, X, ERF_PLUS_1)), activate, CGR_GELU},
    {PAIR(multiply, HALF(X), ERF_PLUS_1), activate, CGR_GELU},
    {PAIR(multiply, HALF(ERF_PLUS_1), X), activate, CGR_GELU},
    {PAIR(divide, CENTERED, ROOT_MEAN_SQUARE(CENTERED)), .emit = normalize},
};

static const cgr_nest *rewrite(cgr_call *call, const cgr_node *node)
{
    for (const idiom *each = idioms; each < idioms + CGR_COUNT(idioms); each++) {
        match found = {0};
        if (!pattern_matches(each->pattern, node, &found))
            continue;
        const cgr_tensor *result = each->emit(call, each, &found);
        return result == cgr_none() ? result : in_place_of(call, node, result);
    }
    return cgr_none();
}

const cgr_pass idioms_pass = CGR_PASS(
    "idioms", .help = "Finds activations and layer normalisation where they are spelled out",
    .rewrite = rewrite);
