/* Operators that draw at random. */
#include "../compute.h"
#include "../translator.h"

#include <inttypes.h>
#include <math.h>

/* Dropout's is an integer. */
static const cgr_tensor *own_seed(const translation *self)
{
    const Onnx__Attribute *given = attribute_find(self->node, "seed");
    if (!given)
        return cgr_none();
    return cgr_scalar(self->call,
                      given->kind == ATTRIBUTE_REAL ? given->real : (float)given->integer);
}

static const cgr_tensor *draw(const translation *self, const char *op, const cgr_shape *shape)
{
    double sizes[CGR_MAX_RANK];
    for (size_t axis = 0; axis < shape->rank; axis++)
        sizes[axis] = (double)shape->dims[axis];
    return cgr_emit(self->call, op, CGR_INPUTS(own_seed(self)),
                    (cgr_attributes){shape->rank, sizes});
}

/* In the shape of the input, or without one of the attribute "shape". */
static const cgr_tensor *spread(const translation *self, const char *op, double scale,
                                double offset)
{
    cgr_shape shape;
    if (self->node->message->n_inputs)
        shape = *cgr_tensor_shape(self->inputs[0]);
    else if (read_sizes(self, attribute_integers(self, "shape"), CGR_FLOAT32, &shape))
        return NULL;
    cgr_dtype dtype = self->node->message->n_inputs ? shape.dtype : CGR_FLOAT32;
    if (attribute_dtype(self, &dtype))
        return NULL;
    if (!cgr_dtype_is_float(dtype))
        return CGR_REFUSE(self->call, "draws floats, not %s", cgr_dtype_name(dtype));
    return cgr_cast(self->call, compute_affine(self->call, draw(self, op, &shape), scale, offset),
                    dtype);
}

static const cgr_tensor *normal(const translation *self)
{
    return spread(self, "normal", attribute_real(self, "scale", 1),
                  attribute_real(self, "mean", 0));
}

static const cgr_tensor *uniform(const translation *self)
{
    double low = attribute_real(self, "low", 0);
    return spread(self, "uniform", attribute_real(self, "high", 1) - low, low);
}

static const cgr_tensor *bernoulli(const translation *self)
{
    const cgr_tensor *chances = self->inputs[0];
    cgr_dtype dtype = tensor_dtype(chances);
    if (attribute_dtype(self, &dtype))
        return NULL;
    const cgr_tensor *draws = draw(self, "uniform", cgr_tensor_shape(chances));
    return cgr_cast(self->call, compute_binary(self->call, "less", draws, chances), dtype);
}

static const cgr_tensor *multinomial(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *logits = self->inputs[0];
    int64_t count = attribute_integer(self, "sample_size", 1);
    cgr_dtype dtype = CGR_INT32;
    if (attribute_dtype(self, &dtype))
        return NULL;
    if (dtype != CGR_INT32 && dtype != CGR_INT64)
        return CGR_REFUSE(call, "draws int32 or int64, not %s", cgr_dtype_name(dtype));
    if (tensor_rank(logits) != 2 || count < 1)
        return CGR_REFUSE(call,
                          "needs a matrix and a positive sample_size, but got %s and %" PRId64,
                          cgr_shape_label(cgr_tensor_shape(logits)).text, count);
    const cgr_tensor *draws = cgr_emit(call, "categorical", CGR_INPUTS(logits, own_seed(self)),
                                       CGR_ATTRIBUTES((double)count));
    return cgr_cast(call, draws, dtype);
}

/* Both may be known only at run time. No draw is 0, so a ratio of 0 keeps every element. */
static const cgr_tensor *drop(const translation *self, const cgr_tensor *ratio,
                              const cgr_tensor *training)
{
    cgr_call *call = self->call;
    const cgr_tensor *x = self->inputs[0];
    ratio = compute_where(call, cgr_reshape(call, training, &(cgr_shape){0}),
                          cgr_reshape(call, ratio, &(cgr_shape){0}), cgr_scalar(call, 0));
    const cgr_tensor *kept =
        compute_binary(call, "less", ratio, draw(self, "uniform", cgr_tensor_shape(x)));
    if (wants_output(self, 1))
        self->outputs[1] = kept;
    x = compute_binary(call, "multiply", x, cgr_cast(call, kept, CGR_FLOAT32));
    return compute_binary(call, "divide", x, compute_affine(call, ratio, -1, 1));
}

/* Only the input "training_mode" makes it drop anything. Before opset 10 the mask has x's dtype. */
static const cgr_tensor *dropout(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *x = self->inputs[0], *training = self->inputs[2];
    if (training && (training = cgr_evaluate(call, training)) == NULL)
        return NULL;
    if (!training || cgr_tensor_number(training, 0) == 0) {
        const cgr_tensor *one =
            constant_integer(call, 1, self->opset < 10 ? tensor_dtype(x) : CGR_BOOL);
        if (wants_output(self, 1))
            self->outputs[1] = compute_expand(call, one, cgr_tensor_shape(x));
        return one ? x : NULL;
    }
    double ratio = 0.5;
    if (read_number(self, 1, &ratio))
        return NULL;
    if (ratio < 0 || ratio >= 1)
        return CGR_REFUSE(call, "\"ratio\" must be at least 0 and below 1");
    return drop(self, self->inputs[1] ? self->inputs[1] : cgr_scalar(call, (float)ratio), training);
}

#define DRAW_RULES INTEGER("dtype"), REAL("seed")
#define NORMAL_RULES DRAW_RULES, REAL("mean"), REAL("scale")
#define UNIFORM_RULES DRAW_RULES, REAL("low"), REAL("high")
#define SHAPE_RULE INTEGERS("shape", .required = true)

const translator random_translators[] = {
    TRANSLATOR("Bernoulli", bernoulli, 1, 1, TAKES(DRAW_RULES)),
    TRANSLATOR("Dropout", dropout, 1, 3, TAKES(REAL("ratio"), INTEGER("seed")),
               .further_outputs = 1),
    TRANSLATOR("Multinomial", multinomial, 1, 1, TAKES(DRAW_RULES, INTEGER("sample_size"))),
    TRANSLATOR("RandomNormal", normal, 0, 0, TAKES(NORMAL_RULES, SHAPE_RULE)),
    TRANSLATOR("RandomNormalLike", normal, 1, 1, TAKES(NORMAL_RULES)),
    TRANSLATOR("RandomUniform", uniform, 0, 0, TAKES(UNIFORM_RULES, SHAPE_RULE)),
    TRANSLATOR("RandomUniformLike", uniform, 1, 1, TAKES(UNIFORM_RULES)),
    {0},
};
