/* Following ONNX's dtypes through the nodes, on behalf of their translators. */
#include "dtypes.h"
#include "compute.h"
#include "graph.h"

/* Operators whose inputs may have several dtypes of floats, or both int8 and int16. */
static const char *const *const mixing =
    CGR_NAMES("Attention", "BatchNormalization", "CastLike", "DequantizeLinear", "Dropout",
              "OneHot", "Pow", "QuantizeLinear", "Resize", "RMSNormalization", "Upsample");

/* Those that take float64 as it is. */
static const char *const *const exact =
    CGR_NAMES("ArgMax", "ArgMin", "Cast", "CastLike", "Concat", "DepthToSpace", "Equal", "Expand",
              "Flatten", "Gather", "GatherElements", "GatherND", "Greater", "GreaterOrEqual",
              "Identity", "IsInf", "IsNaN", "Less", "LessOrEqual", "OneHot", "Pad", "Pow", "Range",
              "Reshape", "Shape", "Size", "Slice", "SpaceToDepth", "Split", "Squeeze", "Tile",
              "Transpose", "Trilu", "Unsqueeze", "Where");

/* Those whose results can leave the range of int8. */
static const char *const *const wrapping = CGR_NAMES("Abs", "Add", "Div", "Einsum", "Mul", "Neg",
                                                     "Pow", "ScatterElements", "ScatterND", "Sub");

enum {
    NO_INPUT = -1
};

/* The input whose dtype the results have, unless an attribute names one. It is the first for other
 * operators, and counts for nothing where a result's tensor cannot carry it, as that of Shape. */
static const struct source {
    const char *const *operators;
    int input;
    onnx_dtype otherwise;
} sources[] = {
    {CGR_NAMES("CastLike", "DequantizeLinear", "RMSNormalization", "Where"), 1, ONNX_UNKNOWN},
    {CGR_NAMES("OneHot", "QuantizeLinear"), 2, ONNX_UINT8},
    {CGR_NAMES("QLinearConv", "QLinearMatMul"), 7, ONNX_UNKNOWN},
    {CGR_NAMES("Constant", "ConstantOfShape", "RandomNormal", "RandomUniform"), NO_INPUT,
     ONNX_FLOAT32},
    {NULL, 0, ONNX_UNKNOWN},
};

static onnx_dtype result_dtype(const node *self)
{
    for (size_t i = 0; i < self->message->n_attributes; i++) {
        const Onnx__Attribute *each = self->message->attributes[i];
        if (each->kind == ATTRIBUTE_TENSOR)
            return dtype_known(each->tensor->dtype);
        if (each->integer && cgr_names_hold(CGR_NAMES("to", "dtype", "output_dtype"), each->name))
            return dtype_known(each->integer);
    }
    const struct source *rule = sources;
    while (rule->operators && !cgr_names_hold(rule->operators, self->message->type))
        rule++;
    bool given = (size_t)rule->input < self->message->n_inputs && self->inputs[rule->input];
    return given ? self->inputs[rule->input]->dtype : rule->otherwise;
}

void dtypes_infer(const node *self)
{
    onnx_dtype dtype = result_dtype(self);
    bool stashes = cgr_names_hold(CGR_NAMES("LayerNormalization"), self->message->type);
    for (size_t i = 0; i < self->message->n_outputs; i++)
        if (self->outputs[i])
            self->outputs[i]->dtype = i && stashes ? ONNX_FLOAT32 : dtype;
}

void dtypes_enter(const node *self, const graph *body)
{
    for (size_t i = 0; i < body->needed_count; i++)
        if (body->needed[i]->outer)
            body->needed[i]->dtype = body->needed[i]->outer->dtype;

    /* Scan of opset 8 has one input before those of its body. */
    size_t given = self->message->n_inputs, count = body->message->n_inputs;
    size_t first = given > count ? given - count : 0;
    for (size_t i = 0; i < count && first + i < given; i++) {
        wire *input = cgr_map_get(body->wires, body->message->inputs[i]->name);
        if (!input->dtype && self->inputs[first + i])
            input->dtype = self->inputs[first + i]->dtype;
    }
}

void dtypes_leave(const node *self, const graph *body)
{
    size_t first = cgr_names_hold(CGR_NAMES("Loop"), self->translator->name);
    for (size_t i = 0; i < self->message->n_outputs && first + i < body->message->n_outputs; i++) {
        const wire *result = cgr_map_get(body->wires, body->message->outputs[first + i]->name);
        wire *output = self->outputs[i];
        if (output && result)
            output->dtype = result->dtype;
    }
}

static bool is_marked(const wire *of, const cgr_tensor *tensor)
{
    return of->dtype && dtype_carrier(of->dtype) == tensor_dtype(tensor);
}

onnx_dtype input_dtype(const translation *self, size_t input)
{
    const wire *given = self->node->inputs[input];
    const cgr_tensor *tensor = self->inputs[input];
    return is_marked(given, tensor) ? given->dtype : dtype_plain(tensor_dtype(tensor));
}

/* The ops refuse the other mixtures. */
static cgr_status refuse_mixture(const translation *self)
{
    size_t firsts[2] = {SIZE_MAX, SIZE_MAX};
    for (size_t i = 0; i < self->node->message->n_inputs; i++) {
        const cgr_tensor *x = self->inputs[i];
        if (!x || !(cgr_dtype_is_float(tensor_dtype(x)) || tensor_dtype(x) == CGR_INT16))
            continue;
        size_t *first = &firsts[tensor_dtype(x) == CGR_INT16];
        *first = *first == SIZE_MAX ? i : *first;
        const wire *a = self->node->inputs[*first], *b = self->node->inputs[i];
        const cgr_tensor *earlier = self->inputs[*first];
        if (tensor_dtype(earlier) != tensor_dtype(x) ||
            (is_marked(a, earlier) && is_marked(b, x) && a->dtype != b->dtype))
            return UNSUPPORTED(self->call->error,
                               "needs one dtype, but \"%.200s\" is %s and \"%.200s\" is %s",
                               a->name, dtype_name(input_dtype(self, *first)), b->name,
                               dtype_name(input_dtype(self, i)));
    }
    return CGR_OK;
}

/* Whether the elements are those of `source`, perhaps reshaped. */
static bool is_view_of(const cgr_tensor *x, const cgr_tensor *source)
{
    const cgr_value *value = cgr_value_of(x);
    const cgr_node *step = value ? value->producer : NULL;
    if (step && (step->op->flags & CGR_OP_VIEW))
        return step->operands[0]->tensor == source;
    return x == source || (cgr_tensor_data(x) && cgr_tensor_data(x) == cgr_tensor_data(source));
}

/* Leaves `inputs` alone if none is float64. */
static cgr_status shorten_inputs(const translation *self, const cgr_tensor *const **inputs)
{
    cgr_call *call = self->call;
    size_t most = self->node->translator->most_inputs, count = self->node->message->n_inputs;
    const cgr_tensor **shorter = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!self->inputs[i] || tensor_dtype(self->inputs[i]) != CGR_FLOAT64)
            continue;
        if (!shorter)
            *inputs = shorter =
                cgr_duplicate(call->arena, self->inputs, most == ANY_NUMBER ? count : most,
                              sizeof *shorter, call->error);
        if (!shorter || (shorter[i] = cgr_cast(call, self->inputs[i], CGR_FLOAT32)) == NULL)
            return call->error->status;
    }
    return CGR_OK;
}

/* `inner` is what the translator saw. What it only passed on keeps all its digits. */
static const cgr_tensor *finish(const translation *self, const translation *inner, size_t output)
{
    const cgr_tensor *result = self->outputs[output];
    onnx_dtype dtype = self->node->outputs[output]->dtype;
    bool shortened = inner->inputs != self->inputs;
    if (!result)
        return NULL;
    if (dtype == ONNX_INT8 && tensor_dtype(result) == CGR_INT16 &&
        cgr_names_hold(wrapping, self->node->message->type))
        return dtype_cast(self->call, result, ONNX_INT8);
    if (tensor_dtype(result) != CGR_FLOAT32 || !(dtype == ONNX_FLOAT64 || (!dtype && shortened)))
        return result;
    if (shortened && inner->inputs[0] && is_view_of(result, inner->inputs[0]))
        result = cgr_reshape(self->call, self->inputs[0], cgr_tensor_shape(result));
    return cgr_cast(self->call, result, CGR_FLOAT64);
}

cgr_status dtypes_translate(const translation *self)
{
    const Onnx__Node *message = self->node->message;
    if (self->node->bodies)
        return self->node->translator->translate(self) ? CGR_OK : self->call->error->status;
    translation inner = *self;
    if ((!cgr_names_hold(mixing, message->type) && refuse_mixture(self)) ||
        (!cgr_names_hold(exact, message->type) && shorten_inputs(self, &inner.inputs)) ||
        (self->outputs[0] = self->node->translator->translate(&inner)) == NULL)
        return self->call->error->status;
    for (size_t i = 0; i < message->n_outputs; i++)
        if (wants_output(self, i) && (self->outputs[i] = finish(self, &inner, i)) == NULL)
            return self->call->error->status;
    return CGR_OK;
}
