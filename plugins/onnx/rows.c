/* Axes that an operator carries from an input to an output form one class, which collects what the
 * graph says about any of them. An axis of size 1 joins none: a reshape hides where it goes. */
#include "rows.h"

#include "compute.h"
#include "operators/equation.h"

enum {
    CELL_ROWS = 1,    /* the batch of a recurrent operator */
    PRODUCT_ROWS = 2, /* the rows of a product's left side */
    LEADING = 4,      /* the first of an input's several axes */
    MIXED = 8,        /* cut, joined or summed over, as a batch is not */
    LOST = 16         /* read or made by an operator that has no rule */
};

typedef struct axis_class {
    struct axis_class *parent; /* NULL in the one that stands for the class */
    unsigned marks;
} axis_class;

struct axis_links {
    cgr_call *call;
    const cgr_tensor *const *wires; /* of the frame at hand */
    axis_class **classes;           /* by wire and axis */
    cgr_map *by_tensor;             /* the same classes, which so pass into bodies and out */
    const cgr_shape *input;         /* the first; NULL without one */
    size_t cell_rows;               /* the largest batch of a recurrent operator, or 0 */
};

static const cgr_shape *shape_of(const axis_links *self, const wire *of)
{
    return cgr_tensor_shape(self->wires[of->index]);
}

/* A constant may serve in unrelated places, so it must not link them. */
static bool varies(const axis_links *self, const wire *of)
{
    return of && of->needed && !tensor_is_constant(self->wires[of->index]);
}

/* NULL for an axis that takes no part. */
static axis_class *class_of(axis_links *self, const wire *of, size_t axis)
{
    if (!varies(self, of) || axis >= shape_of(self, of)->rank || shape_of(self, of)->dims[axis] < 2)
        return NULL;
    axis_class *found = &self->classes[of->index][axis];
    for (; found->parent; found = found->parent)
        if (found->parent->parent)
            found->parent = found->parent->parent;
    return found;
}

static void mark(axis_links *self, const wire *of, size_t axis, unsigned marks)
{
    axis_class *found = class_of(self, of, axis);
    if (found)
        found->marks |= marks;
}

/* An axis that changes its size on the way is mixed. */
static void carry(axis_links *self, const wire *from, size_t axis, const wire *to, size_t place)
{
    axis_class *source = class_of(self, from, axis), *target = class_of(self, to, place);
    if (!source || !varies(self, to) || source == target)
        return;
    if (!target || shape_of(self, from)->dims[axis] != shape_of(self, to)->dims[place]) {
        source->marks |= MIXED;
        return;
    }
    source->marks |= target->marks;
    target->parent = source;
}

/* The first `count` axes, to those from `place` on. */
static void carry_first(axis_links *self, const wire *from, size_t count, const wire *to,
                        size_t place)
{
    for (size_t axis = 0; axis < count; axis++)
        carry(self, from, axis, to, place + axis);
}

static size_t rank_of(const axis_links *self, const wire *of)
{
    return of && of->needed ? shape_of(self, of)->rank : 0;
}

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

static cgr_status enter(axis_links *self, const frame *place)
{
    cgr_arena *arena = self->call->arena;
    cgr_error *error = self->call->error;
    self->wires = place->wires;
    self->classes = cgr_alloc(arena, place->graph->needed_count, sizeof *self->classes, error);
    for (size_t i = 0; self->classes && i < place->graph->needed_count; i++) {
        const char *key = cgr_format(arena, error, "%p", (const void *)place->wires[i]);
        axis_class *own = key ? cgr_map_get(self->by_tensor, key) : NULL;
        if (key && !own)
            own = cgr_alloc(arena, tensor_rank(place->wires[i]), sizeof *own, error);
        if (!own || cgr_map_put(self->by_tensor, key, own, error))
            return error->status;
        self->classes[i] = own;
    }
    return self->classes ? CGR_OK : error->status;
}

static cgr_status follow_frame(axis_links *self, const frame *place)
{
    if (enter(self, place))
        return self->call->error->status;
    for (const node *each = place->graph->first; each; each = each->next) {
        const struct rule *rule = rules;
        while (rule->operators && !cgr_names_hold(rule->operators, each->message->type))
            rule++;
        if (!each->bodies)
            rule->follow(self, each);
    }
    return CGR_OK;
}

axis_links *rows_follow(cgr_call *call, const frame *main, const ports *ends)
{
    axis_links *self = cgr_alloc(call->arena, 1, sizeof *self, call->error);
    if (!self || (self->by_tensor = cgr_map_new(call->arena, call->error)) == NULL)
        return NULL;
    self->call = call;
    for (const frame *body = main->next; body; body = body->next)
        if (follow_frame(self, body))
            return NULL;
    if (follow_frame(self, main))
        return NULL;
    for (size_t i = 0; i < ends->states.count; i++) {
        const port *state = &ends->states.items[i];
        carry_first(self, state->wire, rank_of(self, state->wire), state->next, 0);
    }
    for (size_t i = 0; i < ends->inputs.count; i++)
        if (rank_of(self, ends->inputs.items[i].wire) > 1)
            mark(self, ends->inputs.items[i].wire, 0, LEADING);
    self->input = ends->inputs.count ? cgr_tensor_shape(call->arguments[0]) : NULL;
    return self;
}

/* The one axis that has the mark `wanted` and not `unwanted`; CGR_NO_AXIS if none has. */
static size_t axis_with(axis_links *self, const wire *state, unsigned wanted, unsigned unwanted)
{
    size_t found = CGR_NO_AXIS;
    for (size_t axis = 0; axis < rank_of(self, state); axis++) {
        const axis_class *own = class_of(self, state, axis);
        if (own && (own->marks & wanted) && !(own->marks & unwanted))
            found = found == CGR_NO_AXIS ? axis : UNCLEAR_AXIS;
    }
    return found;
}

/* Where the first input is [T,B,F] or [B], its shape alone does not tell a batch from a sample.
 * Then only a product does, in a state that has no axis of 1 to be the batch instead. */
static size_t axis_without_leader(axis_links *self, const wire *state)
{
    const cgr_shape *input = self->input, *shape = shape_of(self, state);
    size_t rank = input ? input->rank : 0;
    size_t rows = rank == 1 || rank == 3 ? input->dims[rank / 2] : 1;
    bool single = rank < 2 || input->dims[0] == 1, has_one = false, fits = false;
    for (size_t axis = 0; axis < shape->rank; axis++) {
        const axis_class *own = class_of(self, state, axis);
        has_one |= shape->dims[axis] == 1;
        fits |= own && !(own->marks & MIXED) && shape->dims[axis] == rows;
    }
    if (!fits)
        return single ? CGR_NO_AXIS : UNCLEAR_AXIS;
    size_t axis = axis_with(self, state, PRODUCT_ROWS, MIXED);
    return axis < shape->rank && shape->dims[axis] == rows && !(single && has_one) ? axis
                                                                                   : UNCLEAR_AXIS;
}

/* In a state that is one row, any axis of size 1 serves as the batch. */
static size_t single_axis(const cgr_shape *shape)
{
    for (size_t axis = 0; axis < shape->rank; axis++)
        if (shape->dims[axis] == 1)
            return axis;
    return CGR_NO_AXIS;
}

size_t rows_axis(axis_links *self, const port *pair, size_t dynamic)
{
    const wire *state = pair->wire->needed ? pair->wire : pair->next;
    size_t axis = axis_with(self, state, CELL_ROWS, 0);
    if (axis == CGR_NO_AXIS)
        axis = dynamic;
    if (axis != CGR_NO_AXIS)
        return axis;
    axis = axis_with(self, state, LEADING, MIXED);
    if (axis == CGR_NO_AXIS && self->cell_rows != 1)
        axis = axis_without_leader(self, state);
    const axis_class *own = class_of(self, state, axis);
    if (axis != CGR_NO_AXIS)
        return own && (own->marks & LOST) ? UNCLEAR_AXIS : axis;
    return self->cell_rows > 1 ? UNCLEAR_AXIS : single_axis(shape_of(self, state));
}
