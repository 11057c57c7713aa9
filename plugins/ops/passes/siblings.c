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
    const term_kind *kind; /* both are NULL if there is none that can move */
    const cgr_node *node;
    size_t operand; /* the one that is not constant */
    size_t width;
} sibling;

typedef struct joiner {
    cgr_call *call;
    size_t rows;
    size_t steps; /* that the new form takes, once each run of element-wise steps is one */
} joiner;

static sibling sibling_of(const joiner *self, const cgr_value *piece)
{
    size_t count = count_of(piece);
    const cgr_node *node = private_producer(piece);
    if (!node || count > MOST_ELEMENTS)
        return (sibling){0};
    sibling step = {kind_of_node(node), node, 0, count / self->rows};
    if (!step.kind || step.kind->form != TERM_PAIR)
        return step.kind ? step : (sibling){0};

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

/* These are all x·scale + offset. */
static bool is_linear(const cgr_node *node)
{
    return is_op(node, &affine_op) || is_op(node, &add_op) || is_op(node, &subtract_op) ||
           is_op(node, &multiply_op);
}

static bool alike(sibling a, sibling b)
{
    if (!a.kind || !b.kind)
        return false;
    if (is_linear(a.node))
        return is_linear(b.node);
    return a.kind == b.kind && a.operand == b.operand &&
           a.node->inputs[0]->dtype == b.node->inputs[0]->dtype &&
           (is_op(a.node, &clip_op) || same_attributes(a.node, b.node));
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

/* A piece lacks a step that would have changed nothing, such as a scale of 1. So where most pieces
 * come from linear steps, the others can do without. */
static bool mostly_linear(const joiner *self, const cgr_value *const *pieces, size_t count)
{
    size_t linear = 0;
    for (size_t i = 0; i < count; i++) {
        if (count_of(pieces[i]) == 0 || count_of(pieces[i]) > MOST_ELEMENTS)
            return false;
        linear += is_linear(sibling_of(self, pieces[i]).node);
    }
    return 2 * linear >= count;
}

/* Like steps, one for each piece. One with no node is x·1 − 0. */
typedef struct level {
    size_t count;
    sibling *steps;
    const struct level *next; /* towards the concat */
} level;

/* One of a step's two constants: its operand, perhaps negated, or else a number. */
typedef struct setting {
    enum {
        NUMBER,
        OPERAND,
        NEGATED_OPERAND
    } from;
    double number;
} setting;

/* The second is an offset or an upper bound. Only an offset of -0 changes nothing. */
static setting setting_of(sibling step, bool second)
{
    const setting operand = {.from = OPERAND};
    if (!step.node)
        return (setting){NUMBER, second ? -0.0 : 1};
    if (step.kind->form != TERM_PAIR)
        return (setting){NUMBER, step.node->attributes[second]};
    if (is_op(step.node, &add_op))
        return second ? operand : (setting){NUMBER, 1};
    if (is_op(step.node, &subtract_op) && step.operand == 0)
        return second ? (setting){.from = NEGATED_OPERAND} : (setting){NUMBER, 1};
    if (is_op(step.node, &subtract_op))
        return second ? operand : (setting){NUMBER, -1};
    return second ? (setting){NUMBER, -0.0} : operand;
}

/* A setting for each of the step's columns. */
static const cgr_tensor *columns_of(cgr_call *call, sibling step, setting own)
{
    const cgr_tensor *row = own.from == NUMBER ? cgr_scalar(call, (float)own.number)
                                               : operand_of(step.node, !step.operand);
    if (!row)
        return NULL;
    size_t size = cgr_shape_count(cgr_tensor_shape(row));
    size_t repeat = size == 1 ? 1 : operand_repeat(step.node, !step.operand);
    size_t copies = step.width / size / repeat;
    if (own.from == NEGATED_OPERAND)
        row = cgr_unary(call, "negate", row);
    if (size != step.width)
        row = cgr_emit(call, "expand", CGR_INPUTS(cgr_reshape(call, row, &CGR_SHAPE(1, size, 1))),
                       CGR_ATTRIBUTES((double)copies, (double)size, (double)repeat));
    return cgr_reshape(call, row, &CGR_SHAPE(step.width));
}

static const cgr_tensor *row_of(cgr_call *call, const level *at, bool second)
{
    const cgr_tensor **rows = cgr_alloc(call->arena, at->count, sizeof(cgr_tensor *), call->error);
    if (!rows)
        return NULL;
    for (size_t i = 0; i < at->count; i++)
        rows[i] = columns_of(call, at->steps[i], setting_of(at->steps[i], second));
    return cgr_emit(call, "concat", (cgr_inputs){at->count, rows}, CGR_ATTRIBUTES(0));
}

static bool all_settings_are(const level *at, bool second, double number)
{
    for (size_t i = 0; i < at->count; i++) {
        setting own = setting_of(at->steps[i], second);
        if (own.from != NUMBER || own.number != number || !signbit(own.number) != !signbit(number))
            return false;
    }
    return true;
}

static bool has_one_map(const level *at)
{
    for (size_t i = 0; i < at->count; i++)
        if (!at->steps[i].node || at->steps[i].kind->form == TERM_PAIR ||
            !same_attributes(at->steps[0].node, at->steps[i].node))
            return false;
    return true;
}

static const cgr_tensor *apply_level(cgr_call *call, const level *at, const cgr_tensor *x)
{
    sibling first = at->steps[0];
    const char *op = first.node ? first.node->op->name : NULL;
    if (has_one_map(at))
        return cgr_emit(call, op, CGR_INPUTS(x), attributes_of(first.node));
    if (is_op(first.node, &clip_op)) {
        x = cgr_binary(call, "maximum", x, row_of(call, at, false));
        return cgr_binary(call, "minimum", x, row_of(call, at, true));
    }
    if (first.node && !is_linear(first.node)) {
        const cgr_tensor *row = row_of(call, at, false);
        return first.operand ? cgr_binary(call, op, row, x) : cgr_binary(call, op, x, row);
    }
    if (!all_settings_are(at, false, 1))
        x = cgr_binary(call, "multiply", x, row_of(call, at, false));
    return all_settings_are(at, true, -0.0) ? x
                                            : cgr_binary(call, "add", x, row_of(call, at, true));
}

/* Replaces each piece by the operand of its step. */
static const level *peel(const joiner *self, const cgr_value **pieces, size_t count,
                         const level *next)
{
    cgr_call *call = self->call;
    level peeled = {count, cgr_alloc(call->arena, count, sizeof(sibling), call->error), next};
    if (!peeled.steps)
        return NULL;
    bool all = count_alike(self, pieces, count) == count;
    for (size_t i = 0; i < count; i++) {
        sibling step = sibling_of(self, pieces[i]);
        if (all || is_linear(step.node))
            pieces[i] = step.node->operands[step.operand];
        else
            step = (sibling){.width = count_of(pieces[i]) / self->rows};
        peeled.steps[i] = step;
    }
    return cgr_duplicate(call->arena, &peeled, 1, sizeof peeled, call->error);
}

static bool takes_a_step(const cgr_value *piece)
{
    const cgr_node *node = private_producer(piece);
    return node && kind_of_node(node);
}

/* The matrix of these pieces side by side. It uses up the list. */
static const cgr_tensor *join(joiner *self, const cgr_value **pieces, size_t count)
{
    cgr_call *call = self->call;
    const level *levels = NULL;
    while (count_alike(self, pieces, count) == count || mostly_linear(self, pieces, count))
        if (!(levels = peel(self, pieces, count, levels)))
            return NULL;

    const cgr_tensor **parts = cgr_alloc(call->arena, count, sizeof(cgr_tensor *), call->error);
    if (!parts)
        return NULL;
    size_t part_count = 0;
    for (size_t i = 0, length; i < count; i += length) {
        length = count_alike(self, pieces + i, count - i);
        if (length >= LEAST_SUBSET) {
            parts[part_count++] = join(self, pieces + i, length);
            continue;
        }
        length = 1;
        self->steps += takes_a_step(pieces[i]);
        const cgr_shape matrix = CGR_SHAPE(self->rows, count_of(pieces[i]) / self->rows);
        parts[part_count++] = cgr_reshape(call, pieces[i]->tensor, &matrix);
    }
    self->steps += levels ? 2 : 1;
    const cgr_tensor *x =
        cgr_emit(call, "concat", (cgr_inputs){part_count, parts}, CGR_ATTRIBUTES(1));
    for (; levels && x; levels = levels->next)
        x = apply_level(call, levels, x);
    return x;
}

static const cgr_nest *rewrite(cgr_call *call, const cgr_node *node)
{
    if (!is_op(node, &concat_op))
        return cgr_none();
    joiner self = {call, .rows = cgr_shape_span(node->outputs, 0, (size_t)node->attributes[0])};
    size_t steps = 1;
    for (size_t i = 0; i < node->input_count; i++)
        steps += takes_a_step(node->operands[i]);
    if (steps < 3 || self.rows > MOST_ROWS)
        return cgr_none();

    const cgr_value **pieces = cgr_duplicate(call->arena, node->operands, node->input_count,
                                             sizeof(cgr_value *), call->error);
    const cgr_tensor *joined = pieces ? join(&self, pieces, node->input_count) : NULL;
    return joined && self.steps >= steps ? cgr_none() : in_place_of(call, node, joined);
}

const cgr_pass siblings_pass = CGR_PASS(
    "siblings", .help = "Does like steps on the operands of a concat once, after joining them",
    .rewrite = rewrite, .late = true);
