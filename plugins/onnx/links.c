/* What each operator does with the axes of its inputs. */
#include "links.h"
#include "operators/equation.h"

static int64_t setting(const node *of, const char *name, int64_t fallback)
{
    const Onnx__Attribute *found = attribute_find(of, name);
    return found ? found->integer : fallback;
}

/* The translator has checked the range. */
static size_t from_start(int64_t axis, size_t rank)
{
    return (size_t)(axis < 0 ? axis + (int64_t)rank : axis);
}

/* For operators that leave axes in place, lined up from the right as in broadcasting. */
static void follow_aligned(axis_links *self, const node *each)
{
    for (size_t k = 0; k < each->message->n_outputs; k++) {
        size_t rank = rank_of(self, each->outputs[k]);
        for (size_t i = 0; i < each->message->n_inputs && (k == 0 || i == 0); i++) {
            size_t own = rank_of(self, each->inputs[i]);
            if (own <= rank)
                carry_first(self, each->inputs[i], own, each->outputs[k], rank - own);
        }
    }
}

/* An axis survives if it keeps its size, and the count of elements before it. */
static void follow_reshape(axis_links *self, const node *each)
{
    const cgr_shape *from = shape_of(self, each->inputs[0]), *to = shape_of(self, each->outputs[0]);
    for (size_t axis = 0; axis < from->rank; axis++)
        for (size_t place = 0; place < to->rank; place++)
            if (from->dims[axis] == to->dims[place] &&
                cgr_shape_span(from, 0, axis) == cgr_shape_span(to, 0, place))
                carry(self, each->inputs[0], axis, each->outputs[0], place);
}

static void follow_transpose(axis_links *self, const node *each)
{
    const Onnx__Attribute *given = attribute_find(each, "perm");
    size_t rank = rank_of(self, each->inputs[0]);
    for (size_t place = 0; place < rank; place++)
        carry(self, each->inputs[0],
              given ? from_start(given->integers[place], rank) : rank - 1 - place, each->outputs[0],
              place);
}

static void follow_gather(axis_links *self, const node *each)
{
    const wire *data = each->inputs[0], *indices = each->inputs[1], *result = each->outputs[0];
    size_t rank = rank_of(self, data), picked = from_start(setting(each, "axis", 0), rank);
    size_t added = rank_of(self, indices);
    mark(self, data, picked, MIXED);
    carry_first(self, data, picked, result, 0);
    carry_first(self, indices, added, result, picked);
    for (size_t axis = picked + 1; axis < rank; axis++)
        carry(self, data, axis, result, axis + added - 1);
}

static void follow_one_hot(axis_links *self, const node *each)
{
    size_t rank = rank_of(self, each->inputs[0]);
    size_t added = from_start(setting(each, "axis", -1), rank + 1);
    for (size_t axis = 0; axis < rank; axis++)
        carry(self, each->inputs[0], axis, each->outputs[0], axis + (axis >= added));
}

static bool is_reduced(const axis_links *self, const node *each, size_t axis)
{
    size_t rank = rank_of(self, each->inputs[0]);
    const Onnx__Attribute *listed = attribute_find(each, "axes");
    const wire *given = each->message->n_inputs > 1 ? each->inputs[1] : NULL;
    if (!listed && !given)
        return axis == from_start(setting(each, "axis", 0), rank);
    const cgr_tensor *known = given ? cgr_evaluate(self->call, self->wires[given->index]) : NULL;
    size_t count = given ? cgr_shape_count(shape_of(self, given)) : listed->n_integers;
    for (size_t i = 0; i < count; i++) {
        double named = given ? cgr_tensor_number(known, i) : (double)listed->integers[i];
        if (named == (double)axis || named == (double)axis - (double)rank)
            return true;
    }
    return false;
}

static void follow_reduction(axis_links *self, const node *each)
{
    size_t rank = rank_of(self, each->inputs[0]), left = rank_of(self, each->outputs[0]);
    for (size_t axis = 0, place = 0; axis < rank; axis++) {
        if (left < rank && (!left || is_reduced(self, each, axis)))
            mark(self, each->inputs[0], axis, MIXED);
        else
            carry(self, each->inputs[0], axis, each->outputs[0], place++);
    }
}

/* Gemm too, whose third input broadcasts. A vector on either side takes an axis from the result. */
static void follow_product(axis_links *self, const node *each)
{
    size_t count = each->message->n_inputs; /* 8 in QLinearMatMul, whose first three are for a */
    const wire *a = each->inputs[0], *b = each->inputs[count == 8 ? 3 : 1],
               *result = each->outputs[0];
    size_t left = rank_of(self, a), right = rank_of(self, b), rank = rank_of(self, result);
    size_t flip_a = setting(each, "transA", 0) != 0, flip_b = setting(each, "transB", 0) != 0;
    size_t stacked = rank - (left > 1) - (right > 1);
    mark(self, a, left - 1 - flip_a, MIXED);
    mark(self, b, right > 1 ? right - 2 + flip_b : 0, MIXED);
    if (left > 1) {
        carry_first(self, a, left - 2, result, stacked - (left - 2));
        carry(self, a, left - 2 + flip_a, result, stacked);
        for (size_t axis = 0; axis <= stacked; axis++)
            mark(self, result, axis, PRODUCT_ROWS);
    }
    if (right > 1) {
        carry_first(self, b, right - 2, result, stacked - (right - 2));
        carry(self, b, right - 1 - flip_b, result, rank - 1);
    }
    const wire *added = count == 3 ? each->inputs[2] : NULL;
    if (rank_of(self, added) <= rank)
        carry_first(self, added, rank_of(self, added), result, rank - rank_of(self, added));
}

static void follow_convolution(axis_links *self, const node *each)
{
    carry(self, each->inputs[0], 0, each->outputs[0], 0);
    for (size_t axis = 1; axis < rank_of(self, each->inputs[0]); axis++)
        mark(self, each->inputs[0], axis, MIXED);
}

static void follow_gather_nd(axis_links *self, const node *each)
{
    const wire *data = each->inputs[0], *indices = each->inputs[1], *result = each->outputs[0];
    size_t shared = (size_t)setting(each, "batch_dims", 0), listed = rank_of(self, indices) - 1;
    size_t end = shared + cgr_shape_last(shape_of(self, indices));
    carry_first(self, data, shared, result, 0);
    carry_first(self, indices, listed, result, 0);
    mark(self, indices, listed, MIXED);
    for (size_t axis = shared; axis < rank_of(self, data); axis++) {
        if (axis < end)
            mark(self, data, axis, MIXED);
        else
            carry(self, data, axis, result, listed + axis - end);
    }
}

/* The updates end with the axes that the indices leave whole. */
static void follow_scatter_nd(axis_links *self, const node *each)
{
    const wire *data = each->inputs[0], *indices = each->inputs[1], *result = each->outputs[0];
    size_t depth = cgr_shape_last(shape_of(self, indices)), listed = rank_of(self, indices) - 1;
    carry_first(self, data, rank_of(self, data), result, 0);
    for (size_t axis = depth; axis < rank_of(self, data); axis++)
        carry(self, each->inputs[2], listed + axis - depth, result, axis);
}

static void follow_einsum(axis_links *self, const node *each)
{
    const char *equation = attribute_find(each, "equation")->text;
    size_t count = each->message->n_inputs, dots = 0;
    subscripts own, result;
    const char *rest = equation;
    for (size_t i = 0; i < count; i++)
        equation_operand(&rest, rank_of(self, each->inputs[i]), i + 1 == count, &own, &dots);
    equation_result(equation, dots, &result);
    for (size_t i = 0; i < count; i++) {
        equation_operand(&equation, rank_of(self, each->inputs[i]), i + 1 == count, &own, &dots);
        for (size_t axis = 0; axis < own.rank; axis++)
            carry(self, each->inputs[i], axis, each->outputs[0],
                  subscripts_find(&result, own.labels[axis]));
    }
}

/* The batch leads in every input and output, but for a mask of a lower rank. */
static void follow_attention(axis_links *self, const node *each)
{
    enum {
        MASK = 3
    };
    for (size_t i = 0; i < each->message->n_inputs; i++) {
        size_t rank = rank_of(self, each->inputs[i]);
        for (size_t k = 0; k < each->message->n_outputs && (i != MASK || rank == 4); k++)
            carry(self, each->inputs[i], 0, each->outputs[k], 0);
        for (size_t axis = 1; axis < rank; axis++)
            mark(self, each->inputs[i], axis, MIXED);
    }
}

/* Where there are positions, the angles are tables that the rows share. */
static void follow_rotation(axis_links *self, const node *each)
{
    const wire *positions = each->message->n_inputs > 3 ? each->inputs[3] : NULL;
    carry_first(self, each->inputs[0], rank_of(self, each->inputs[0]), each->outputs[0], 0);
    for (size_t i = 1; i < 3; i++)
        carry(self, positions ? positions : each->inputs[i], 0, each->outputs[0], 0);
}

static void mark_cell_rows(axis_links *self, const wire *of, size_t rows)
{
    for (size_t axis = 0; axis < rank_of(self, of); axis++)
        mark(self, of, axis, axis == rows ? CELL_ROWS : MIXED);
}

static void follow_cell(axis_links *self, const node *each)
{
    enum {
        FIRST_STATE = 5,
        PEEPHOLES = 7
    };
    size_t axis = setting(each, "layout", 0) ? 0 : 1;
    size_t rows = shape_of(self, each->inputs[0])->dims[axis];
    self->cell_rows = rows > self->cell_rows ? rows : self->cell_rows;
    mark_cell_rows(self, each->inputs[0], axis);
    for (size_t i = FIRST_STATE; i < each->message->n_inputs && i < PEEPHOLES; i++)
        mark_cell_rows(self, each->inputs[i], axis);
    for (size_t i = 0; i < each->message->n_outputs; i++)
        mark_cell_rows(self, each->outputs[i], i ? axis : 2 * axis);
}

static void lose(axis_links *self, wire *const *wires, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (size_t axis = 0; axis < rank_of(self, wires[i]); axis++)
            mark(self, wires[i], axis, LOST);
}

static void follow_unknown(axis_links *self, const node *each)
{
    lose(self, each->inputs, each->message->n_inputs);
    lose(self, each->outputs, each->message->n_outputs);
}

/* An operator without a row here leaves unclear the axes that it touches. */
static const struct rule {
    void (*follow)(axis_links *self, const node *each);
    const char *const *operators;
} rules[] = {
    {follow_reshape, CGR_NAMES("Flatten", "Reshape", "Squeeze", "Unsqueeze")},
    {follow_transpose, CGR_NAMES("Transpose")},
    {follow_gather, CGR_NAMES("Gather")},
    {follow_one_hot, CGR_NAMES("OneHot")},
    {follow_reduction, CGR_NAMES("ArgMax", "ArgMin", "ReduceL1", "ReduceL2", "ReduceLogSum",
                                 "ReduceLogSumExp", "ReduceMax", "ReduceMean", "ReduceMin",
                                 "ReduceProd", "ReduceSum", "ReduceSumSquare")},
    {follow_product, CGR_NAMES("Gemm", "MatMul", "MatMulInteger", "QLinearMatMul")},
    {follow_convolution, CGR_NAMES("Conv", "ConvInteger", "ConvTranspose", "DepthToSpace",
                                   "QLinearConv", "SpaceToDepth")},
    {follow_gather_nd, CGR_NAMES("GatherND")},
    {follow_scatter_nd, CGR_NAMES("ScatterND")},
    {follow_einsum, CGR_NAMES("Einsum")},
    {follow_attention, CGR_NAMES("Attention")},
    {follow_rotation, CGR_NAMES("RotaryEmbedding")},
    {follow_cell, CGR_NAMES("GRU", "LSTM", "RNN")},
    {follow_aligned,
     CGR_NAMES("Abs", "Acos", "Acosh", "Add", "And", "Asin", "Asinh", "Atan", "Atanh",
               "AveragePool", "BatchNormalization", "Bernoulli", "Cast", "CastLike", "Ceil", "Celu",
               "Clip", "Concat", "Cos", "Cosh", "DequantizeLinear", "Div", "Dropout",
               "DynamicQuantizeLinear", "Elu", "Equal", "Erf", "Exp", "Expand", "Floor",
               "GatherElements", "Gelu", "GlobalAveragePool", "GlobalMaxPool", "Greater",
               "GreaterOrEqual", "GroupNormalization", "HardSigmoid", "HardSwish", "Identity",
               "InstanceNormalization", "IsInf", "IsNaN", "LayerNormalization", "LeakyRelu", "Less",
               "LessOrEqual", "Log", "LogSoftmax", "LpNormalization", "Max", "MaxPool", "Mean",
               "Min", "Mish", "Mod", "Mul", "Multinomial", "Neg", "Not", "Or", "PRelu", "Pad",
               "Pow", "QuantizeLinear", "RMSNormalization", "RandomNormalLike", "RandomUniformLike",
               "Reciprocal", "Relu", "Resize", "Round", "Scatter", "ScatterElements", "Selu",
               "Sigmoid", "Sign", "Sin", "Sinh", "Slice", "Softmax", "Softplus", "Softsign",
               "Split", "Sqrt", "Sub", "Sum", "Swish", "Tan", "Tanh", "ThresholdedRelu", "Tile",
               "TopK", "Trilu", "Upsample", "Where", "Xor")},
    {follow_aligned, CGR_NAMES("EyeLike", "RandomNormal", "RandomUniform", "Shape", "Size")},
    {follow_unknown, NULL},
};

void links_follow(axis_links *self, const node *each)
{
    const struct rule *rule = rules;
    while (rule->operators && !cgr_names_hold(rule->operators, each->message->type))
        rule++;
    rule->follow(self, each);
}
