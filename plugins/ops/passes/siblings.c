/* The pass that moves like element-wise steps from the operands of a concat to after it, with their
 * constants side by side. It sees each operand as a matrix whose rows start at the joining axis.
 * It is late, so it leaves alone the steps whose results a gradient reads. */
#include "terms.h"

#include <string.h>

enum {
    /* Beyond these a step's work outweighs its call, and a wide dtype costs more to join. */
    MOST_ROWS = 32,
    MOST_ELEMENTS = 512,

    /* Some of the operands need a concat of their own, so two of them would save no step. */
    LEAST_SUBSET = 3
};

/* The step that gives a piece. */
typedef struct sibling {
    const term_kind *kind; /* NULL if there is none that can move */
    const cgr_node *node;
    size_t operand; /* the one that is not constant */
    size_t width;
} sibling;

typedef struct joiner {
    cgr_call *call;
    size_t rows;
} joiner;

static sibling sibling_of(const joiner *self, const cgr_value *piece)
{
    size_t count = count_of(piece);
    const cgr_node *node = private_producer(piece);
    if (!node || count > MOST_ELEMENTS)
        return (sibling){0};
    sibling step = {kind_of_node(node), node, 0, count / self->rows};
    if (!step.kind || step.kind->form != TERM_PAIR)
        return step;

    step.operand = is_constant(node->operands[0]);
    const cgr_value *constant = node->operands[!step.operand];
    if (!is_constant(constant) || count_of(node->operands[step.operand]) != count)
        return (sibling){0};
    size_t size = count_of(constant);
    bool same_in_each_row =
        size == 1 || step.width % (size * operand_repeat(node, !step.operand)) == 0;
    return same_in_each_row ? step : (sibling){0};
}

static bool same_attributes(const cgr_node *a, const cgr_node *b)
{
    return a->attribute_count == b->attribute_count &&
           (!a->attribute_count ||
            !memcmp(a->attributes, b->attributes, a->attribute_count * sizeof *a->attributes));
}

static bool alike(sibling a, sibling b)
{
    if (!a.kind || a.kind != b.kind || a.operand != b.operand ||
        a.node->inputs[0]->dtype != b.node->inputs[0]->dtype)
        return false;
    return a.kind->op == &affine_op || a.kind->op == &clip_op || same_attributes(a.node, b.node);
}

/* How many pieces, from the first on, come from like steps. At least 1. */
static size_t count_alike(const joiner *self, const cgr_value *const *pieces, size_t count)
{
    sibling first = sibling_of(self, pieces[0]);
    size_t length = 1;
    while (length < count && alike(first, sibling_of(self, pieces[length])))
        length++;
    return length;
}

/* Like steps, one for each piece. */
typedef struct level {
    size_t count, width;
    sibling *steps;
    const struct level *next; /* towards the concat */
} level;

/* One of the steps' attributes, for each column. */
static const cgr_tensor *attribute_row(cgr_call *call, const level *at, size_t attribute)
{
    const cgr_tensor *row = cgr_tensor_new(call->arena, &CGR_SHAPE(at->width), NULL, call->error);
    float *next = row ? cgr_tensor_data(row) : NULL;
    for (size_t i = 0; row && i < at->count; i++)
        for (size_t column = 0; column < at->steps[i].width; column++)
            *next++ = (float)at->steps[i].node->attributes[attribute];
    return row;
}

/* The steps' constant operands, for each column. */
static const cgr_tensor *operand_row(cgr_call *call, const level *at)
{
    const cgr_tensor **rows = cgr_alloc(call->arena, at->count, sizeof(cgr_tensor *), call->error);
    if (!rows)
        return NULL;
    for (size_t i = 0; i < at->count; i++) {
        sibling step = at->steps[i];
        const cgr_value *constant = step.node->operands[!step.operand];
        size_t size = count_of(constant);
        size_t repeat = size == 1 ? 1 : operand_repeat(step.node, !step.operand);
        size_t copies = step.width / size / repeat;
        const cgr_tensor *row = cgr_reshape(call, constant->tensor, &CGR_SHAPE(1, size, 1));
        if (size != step.width)
            row = cgr_emit(call, "expand", CGR_INPUTS(row),
                           CGR_ATTRIBUTES((double)copies, (double)size, (double)repeat));
        rows[i] = cgr_reshape(call, row, &CGR_SHAPE(step.width));
    }
    return cgr_emit(call, "concat", (cgr_inputs){at->count, rows}, CGR_ATTRIBUTES(0));
}

/* Only an offset of -0 changes nothing. */
static bool has_offsets(const level *at)
{
    for (size_t i = 0; i < at->count; i++) {
        double offset = at->steps[i].node->attributes[1];
        if (offset != 0 || !signbit(offset))
            return true;
    }
    return false;
}

static const cgr_tensor *apply_level(cgr_call *call, const level *at, const cgr_tensor *x)
{
    sibling first = at->steps[0];
    const char *op = first.kind->op->name;
    if (first.kind->form == TERM_PAIR) {
        const cgr_tensor *row = operand_row(call, at);
        return first.operand ? cgr_binary(call, op, row, x) : cgr_binary(call, op, x, row);
    }
    size_t same = 1;
    while (same < at->count && same_attributes(first.node, at->steps[same].node))
        same++;
    if (same == at->count)
        return cgr_emit(call, op, CGR_INPUTS(x), attributes_of(first.node));

    bool clips = first.kind->op == &clip_op;
    x = cgr_binary(call, clips ? "maximum" : "multiply", x, attribute_row(call, at, 0));
    if (!clips && !has_offsets(at))
        return x;
    return cgr_binary(call, clips ? "minimum" : "add", x, attribute_row(call, at, 1));
}

/* Replaces each piece by the operand of its step. */
static const level *peel(const joiner *self, const cgr_value **pieces, size_t count,
                         const level *next)
{
    cgr_call *call = self->call;
    level peeled = {count, 0, cgr_alloc(call->arena, count, sizeof(sibling), call->error), next};
    if (!peeled.steps)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        sibling step = peeled.steps[i] = sibling_of(self, pieces[i]);
        peeled.width += step.width;
        pieces[i] = step.node->operands[step.operand];
    }
    return cgr_duplicate(call->arena, &peeled, 1, sizeof peeled, call->error);
}

/* The matrix of these pieces side by side. It uses up the list. */
static const cgr_tensor *join(const joiner *self, const cgr_value **pieces, size_t count)
{
    cgr_call *call = self->call;
    const level *levels = NULL;
    while (count_alike(self, pieces, count) == count)
        if (!(levels = peel(self, pieces, count, levels)))
            return NULL;

    const cgr_tensor **parts = cgr_alloc(call->arena, count, sizeof(cgr_tensor *), call->error);
    if (!parts)
        return NULL;
    size_t part_count = 0;
    for (size_t i = 0, length; i < count; i += length) {
        length = count_alike(self, pieces + i, count - i);
        length = length < LEAST_SUBSET ? 1 : length;
        const cgr_shape matrix = CGR_SHAPE(self->rows, count_of(pieces[i]) / self->rows);
        parts[part_count++] = length == 1 ? cgr_reshape(call, pieces[i]->tensor, &matrix)
                                          : join(self, pieces + i, length);
    }
    const cgr_tensor *x =
        cgr_emit(call, "concat", (cgr_inputs){part_count, parts}, CGR_ATTRIBUTES(1));
    for (; levels && x; levels = levels->next)
        x = apply_level(call, levels, x);
    return x;
}

static bool gains(const joiner *self, const cgr_node *node)
{
    size_t count = node->input_count;
    for (size_t i = 0; i < count; i++)
        if (count_alike(self, node->operands + i, smaller(count - i, LEAST_SUBSET)) ==
            smaller(count, LEAST_SUBSET))
            return true;
    return false;
}

static const cgr_nest *rewrite(cgr_call *call, const cgr_node *node)
{
    if (!is_op(node, &concat_op) || node->input_count < 2)
        return cgr_none();
    const joiner self = {call, cgr_shape_span(node->outputs, 0, (size_t)node->attributes[0])};
    if (self.rows == 0 || self.rows > MOST_ROWS || !gains(&self, node))
        return cgr_none();
    const cgr_value **pieces = cgr_duplicate(call->arena, node->operands, node->input_count,
                                             sizeof(cgr_value *), call->error);
    return pieces ? in_place_of(call, node, join(&self, pieces, node->input_count)) : NULL;
}

const cgr_pass siblings_pass = CGR_PASS(
    "siblings", .help = "Does like steps on the operands of a concat once, after joining them",
    .rewrite = rewrite, .late = true);
