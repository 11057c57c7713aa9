/* Finds attention where it is spelled out: a product of queries and keys, scales and masks, a
 * softmax, and a product with values. It runs before transpositions sink, so those that it emits
 * cancel against the exporter's. */
#include "../networks/attention.h"
#include "layout.h"
#include "strides.h"

#include <cgraph/option.h>

enum {
    MOST_ADJUSTMENTS = 6
};

/* A step between the first product and the softmax. */
typedef struct adjustment {
    const cgr_node *node;
    size_t operand; /* the scores */
} adjustment;

typedef struct spelling {
    const cgr_node *scoring, *weighing;       /* the two products */
    adjustment adjustments[MOST_ADJUSTMENTS]; /* the last first */
    size_t count;
    bool zero_nan;
} spelling;

static bool is_lone(const cgr_value *value)
{
    return count_of(value) == 1 && !isnan(lone_number(value));
}

/* Looks through a negation, which flips `holds`. */
static const cgr_value *plain_condition(const cgr_value *condition, bool *holds)
{
    const cgr_node *node = viewed(condition)->producer;
    if (!is_op(node, &equal_op) || node->inputs[0]->dtype != CGR_BOOL ||
        count_of(node->operands[1]) != 1 || cgr_tensor_number(operand_of(node, 1), 0) != 0)
        return condition;
    *holds = !*holds;
    return node->operands[0];
}

static bool is_read_only_by(const cgr_value *value, size_t count)
{
    return value->reader_count == count && !value->kept;
}

/* Of a step that puts 0 for NaN: the value that it guards, if nothing else reads that. */
static const cgr_value *guarded(const cgr_node *node)
{
    bool holds = true;
    const cgr_node *test = private_producer(plain_condition(node->operands[0], &holds));
    const cgr_value *weights = node->operands[holds ? 1 : 2];
    bool guards = is_op(test, &equal_op) && test->operands[0] == weights &&
                  test->operands[1] == weights && lone_number(node->operands[holds ? 2 : 1]) == 0;
    return guards && is_read_only_by(weights, 3) ? weights : NULL;
}

static bool same_matrices(const cgr_shape *a, const cgr_shape *b)
{
    return a->rank >= 2 && b->rank >= 2 && cgr_shape_count(a) == cgr_shape_count(b) &&
           cgr_shape_last(a) == cgr_shape_last(b) && a->dims[a->rank - 2] == b->dims[b->rank - 2];
}

static bool can_be_scores(const cgr_node *node, size_t operand)
{
    if (is_op(node, &where_op))
        return operand > 0 && is_lone(node->operands[3 - operand]);
    return is_op(node, &add_op) || (operand == 0 && !isnan(scaling_factor(node)));
}

static bool find_scores(const cgr_value *value, size_t count, spelling *found)
{
    const cgr_node *node = private_producer(value);
    if (!node || !same_matrices(node->outputs, found->weighing->inputs[0]))
        return false;
    if (is_op(node, &matmul_op)) {
        found->scoring = node;
        found->count = count;
        return true;
    }
    for (size_t i = 0; count < MOST_ADJUSTMENTS && i < node->input_count; i++) {
        found->adjustments[count] = (adjustment){node, i};
        if (can_be_scores(node, i) && find_scores(node->operands[i], count + 1, found))
            return true;
    }
    return false;
}

/* The op hides scores with one number. */
static bool has_one_fill(const spelling *found)
{
    double fill = NAN;
    for (size_t i = found->count; i-- > 0;) {
        const adjustment *step = &found->adjustments[i];
        if (is_op(step->node, &where_op)) {
            double own = lone_number(step->node->operands[3 - step->operand]);
            if (!isnan(fill) && fill != own)
                return false;
            fill = own;
        } else if (!is_op(step->node, &add_op)) {
            fill *= scaling_factor(step->node);
        }
    }
    return true;
}

static bool find_spelling(const cgr_node *node, spelling *found)
{
    *found = (spelling){.weighing = node};
    const cgr_node *softmax = private_producer(node->operands[0]);
    const cgr_value *weights = is_op(softmax, &where_op) ? guarded(softmax) : NULL;
    found->zero_nan = weights != NULL;
    if (weights)
        softmax = is_view(weights->producer) ? private_producer(weights->producer->operands[0])
                                             : weights->producer;
    const cgr_shape *scores = node->inputs[0];
    return is_op(softmax, &softmax_op) && node->attributes[0] == 0 &&
           cgr_shape_last(softmax->outputs) == cgr_shape_last(scores) && cgr_shape_count(scores) &&
           cgr_shape_count(node->outputs) &&
           cgr_shape_span(scores, 0, scores->rank - 1) ==
               cgr_shape_span(node->outputs, 0, scores->rank - 1) &&
           find_scores(softmax->operands[0], 0, found) && count_of(found->scoring->operands[0]) &&
           has_one_fill(found);
}

/* The queries, the keys or the values, as their product reads them. */
typedef struct source {
    const cgr_node *reader;
    size_t operand;
    bool flipped;     /* its last axis is the positions */
    cgr_shape spread; /* after broadcasting */
    size_t positions, depth;
    strided walk; /* by batch, head, position and depth. Nothing is stored if it is unknown */
} source;

static source source_of(const cgr_node *reader, size_t operand, size_t input)
{
    const cgr_shape *shape = reader->inputs[operand];
    size_t last = shape->rank - 1;
    source self = {reader, operand, (reader->attributes[operand] != 0) != (input == KEYS),
                   .spread = *shape};
    double axes[CGR_MAX_RANK];
    for (size_t axis = 0; axis <= last; axis++) {
        axes[axis] = (double)(self.flipped && axis + 1 >= last ? 2 * last - 1 - axis : axis);
        self.spread.dims[axis] = (axis + 1 < last ? reader->outputs : shape)->dims[axis];
    }
    self.positions = shape->dims[last - !self.flipped];
    self.depth = shape->dims[last - self.flipped];
    self.walk = strided_trace(reader->operands[operand], input != VALUES);
    if (!strided_expand(&self.walk, shape, &self.spread) ||
        !strided_transpose(&self.walk, &self.spread, axes))
        self.walk.stored = NULL;
    return self;
}

typedef struct head_counts {
    size_t batch, keys, group; /* `group` heads share each of the `keys` heads */
} head_counts;

/* Exporters join the batch with the heads. Any way to part them gives the same result, and the best
 * is the one in which the values were computed. */
static head_counts count_heads(const source *values)
{
    size_t matrices = cgr_shape_span(&values->spread, 0, values->spread.rank - 2);
    head_counts counts = {matrices, 1, 1};
    const strided *walk = &values->walk;
    size_t next = walk->stored ? walk->count : 0, inner = 1;
    while (next && inner < values->positions * values->depth)
        inner *= walk->loops[--next].size;
    if (!walk->stored || inner != values->positions * values->depth)
        return counts;
    if (next && walk->loops[next - 1].stride == 0)
        counts.group = walk->loops[--next].size;
    if (next && walk->loops[next - 1].stride == values->depth) {
        size_t size = walk->loops[next - 1].size;
        size_t in_row = cgr_shape_last(shape_of(walk->stored)) / values->depth;
        counts.keys = in_row && size % in_row == 0 ? in_row : size;
    }
    counts.batch /= counts.keys * counts.group;
    return counts;
}

/* Where the op will find a source: in these elements, once their axes are in plain order. */
typedef struct placement {
    layout rows; /* of batch, positions and heads, with the depth apart or not */
    size_t start;
} placement;

/* Sorts the axes by their strides. Fails unless they then cover the stored elements exactly. */
static bool find_order(layout *self, const size_t *strides)
{
    uint8_t *axes = self->order.axes;
    size_t rank = self->shape.rank, span = 1;
    for (size_t i = rank; i-- > 0; span *= self->shape.dims[axes[i]]) {
        size_t k = i;
        while (self->shape.dims[axes[k]] != 1 && strides[axes[k]] != span)
            if (k-- == 0)
                return false;
        uint8_t axis = axes[k];
        axes[k] = axes[i];
        axes[i] = axis;
    }
    return span == count_of(self->stored);
}

/* Each of the `heads` must be repeated `group` times. */
static bool place(const source *self, size_t batch, size_t heads, size_t group, placement *at)
{
    const strided *walk = &self->walk;
    size_t strides[5], rows = batch * self->positions, depth = self->depth;
    if (!walk->stored ||
        !strided_axes(walk, &CGR_SHAPE(batch, heads, group, self->positions, depth), strides) ||
        strides[2] != 0)
        return false;
    size_t width = count_of(walk->stored) / rows;
    *at = (placement){{CGR_SHAPE(batch, self->positions, width), order_plain(), walk->stored},
                      walk->offset};
    if ((heads == 1 || strides[1] == depth) && (depth == 1 || strides[4] == 1) &&
        walk->offset + heads * depth <= width && width <= INT32_MAX &&
        find_order(&at->rows, (size_t[]){strides[0], strides[3], 1}))
        return true;
    at->rows =
        (layout){CGR_SHAPE(batch, self->positions, heads, depth), order_plain(), walk->stored};
    return find_order(&at->rows, (size_t[]){strides[0], strides[3], strides[1], strides[4]});
}

static const cgr_tensor *expanded(cgr_call *call, const cgr_tensor *x, const cgr_shape *shape,
                                  const cgr_shape *sizes)
{
    x = plain(call, x, shape);
    return cgr_shape_count(shape) == cgr_shape_count(sizes) ? x : emit_expand(call, x, sizes);
}

/* For a source that cannot be read where it lies: the product's own operand, with every head. */
static const cgr_tensor *copy_heads(cgr_call *call, const source *self, size_t batch, size_t heads)
{
    const cgr_tensor *x = expanded(call, operand_of(self->reader, self->operand),
                                   self->reader->inputs[self->operand], &self->spread);
    const size_t *matrix = self->spread.dims + self->spread.rank - 2;
    return cgr_emit(call, "transpose",
                    CGR_INPUTS(plain(call, x, &CGR_SHAPE(batch, heads, matrix[0], matrix[1]))),
                    CGR_ATTRIBUTES(0, 2 + self->flipped, 1, 3 - self->flipped));
}

/* The step that is being put together. */
typedef struct fusion {
    cgr_call *call;
    cgr_shape scores; /* batch, heads, queries and keys */
    const cgr_tensor *inputs[ATTENTION_INPUTS];
    double attributes[ATTENTION_ATTRIBUTES];
} fusion;

static void take_sources(fusion *self, const source *sources, head_counts counts)
{
    size_t heads = counts.keys * counts.group;
    placement places[3];
    bool grouped =
        place(&sources[KEYS], counts.batch, counts.keys, counts.group, &places[KEYS]) &&
        place(&sources[VALUES], counts.batch, counts.keys, counts.group, &places[VALUES]);
    for (size_t i = QUERIES; i <= VALUES; i++) {
        const source *from = &sources[i];
        bool placed = (grouped && i != QUERIES) || place(from, counts.batch, heads, 1, &places[i]);
        const cgr_tensor *rows = placed ? layout_arrange(self->call, &places[i].rows, order_plain())
                                        : copy_heads(self->call, from, counts.batch, heads);
        size_t count = rows ? cgr_shape_count(cgr_tensor_shape(rows)) : 0;
        self->inputs[i] = plain(
            self->call, rows,
            &CGR_SHAPE(counts.batch, from->positions, count / counts.batch / from->positions));
        self->attributes[ATTENTION_STARTS + i] = placed ? (double)places[i].start : 0;
        self->attributes[ATTENTION_SCALE] *= placed ? from->walk.scale : 1;
    }
    self->attributes[ATTENTION_HEADS] = (double)heads;
    self->attributes[ATTENTION_KEY_HEADS] = (double)(grouped ? counts.keys : heads);
    self->attributes[ATTENTION_DEPTH] = (double)sources[KEYS].depth;
    self->attributes[ATTENTION_VALUE_DEPTH] = (double)sources[VALUES].depth;
}

/* Elements for the node's operand, under sizes that broadcast to the op's scores as that did. */
static const cgr_tensor *as_mask(const fusion *self, const cgr_node *node, size_t operand,
                                 const cgr_value *mask)
{
    cgr_shape aligned = cgr_shape_align(node->inputs[operand], node->outputs), shape = self->scores;
    strided walk = strided_whole(mask);
    size_t strides[4];
    if (!strided_expand(&walk, &aligned, node->outputs) || !strided_axes(&walk, &shape, strides)) {
        cgr_shape spread = *node->outputs;
        for (size_t back = 1; back <= 2; back++)
            shape.dims[4 - back] = spread.dims[spread.rank - back] =
                aligned.dims[spread.rank - back];
        return plain(self->call, expanded(self->call, mask->tensor, &aligned, &spread), &shape);
    }
    for (size_t axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = strides[axis] ? shape.dims[axis] : 1;
    return plain(self->call, mask->tensor, &shape);
}

static bool has(const fusion *self, size_t input)
{
    return self->inputs[input] != cgr_none();
}

static void hide_scores(fusion *self, const adjustment *step)
{
    cgr_call *call = self->call;
    bool shows = step->operand == 1;
    const cgr_tensor *visible =
        as_mask(self, step->node, 0, plain_condition(step->node->operands[0], &shows));
    const cgr_tensor *no = cgr_cast(call, cgr_scalar(call, 0), CGR_BOOL);
    if (!shows)
        visible = cgr_emit(call, "equal", CGR_INPUTS(visible, no), CGR_NO_ATTRIBUTES);
    if (has(self, MASK))
        self->inputs[MASK] = emit_where(call, visible, self->inputs[MASK], cgr_scalar(call, 0));
    self->inputs[VISIBLE] =
        has(self, VISIBLE) ? emit_where(call, visible, self->inputs[VISIBLE], no) : visible;
    self->attributes[ATTENTION_FILL] = lone_number(step->node->operands[3 - step->operand]);
}

static void adjust(fusion *self, const adjustment *step)
{
    const cgr_tensor **mask = &self->inputs[MASK];
    if (is_op(step->node, &where_op)) {
        hide_scores(self, step);
    } else if (is_op(step->node, &add_op)) {
        size_t other = 1 - step->operand;
        const cgr_tensor *own = as_mask(self, step->node, other, step->node->operands[other]);
        *mask = has(self, MASK) ? cgr_binary(self->call, "add", *mask, own) : own;
    } else {
        double factor = scaling_factor(step->node);
        self->attributes[ATTENTION_SCALE] *= factor;
        self->attributes[ATTENTION_FILL] *= factor;
        *mask = has(self, MASK) ? emit_scaled(self->call, *mask, factor) : *mask;
    }
}

static const cgr_nest *fuse(cgr_call *call, const spelling *found)
{
    const source sources[] = {source_of(found->scoring, 0, QUERIES),
                              source_of(found->scoring, 1, KEYS),
                              source_of(found->weighing, 1, VALUES)};
    head_counts counts = count_heads(&sources[VALUES]);
    size_t heads = counts.keys * counts.group, queries = sources[QUERIES].positions;
    fusion self = {call,
                   CGR_SHAPE(counts.batch, heads, queries, sources[KEYS].positions),
                   {[MASK] = cgr_none(), [VISIBLE] = cgr_none()},
                   {[ATTENTION_SCALE] = 1, [ATTENTION_ZERO_NAN] = found->zero_nan}};
    take_sources(&self, sources, counts);
    for (size_t i = found->count; i-- > 0;)
        adjust(&self, &found->adjustments[i]);
    const cgr_tensor *result =
        cgr_emit(call, "attention", (cgr_inputs){ATTENTION_INPUTS, self.inputs},
                 (cgr_attributes){ATTENTION_ATTRIBUTES, self.attributes});
    result = plain(call, result, &CGR_SHAPE(counts.batch, queries, heads, sources[VALUES].depth));
    return in_place_of(call, found->weighing,
                       cgr_emit(call, "transpose", CGR_INPUTS(result), CGR_ATTRIBUTES(0, 2, 1, 3)));
}

/* The transposition that joins the heads again. Where the batch and the heads were one axis, the
 * pass for transpositions could not see that it undoes the one after the op. */
static const cgr_nest *join_heads(cgr_call *call, const cgr_node *node)
{
    if (!cgr_shape_count(node->outputs) ||
        !is_op(private_producer(node->operands[0]), &transpose_op))
        return cgr_none();
    strided walk = strided_trace(node->results[0], false);
    if (!is_op(walk.stored->producer, &attention_op) || walk.count > 4)
        return cgr_none();
    layout joined = {{.rank = walk.count}, order_plain(), walk.stored};
    size_t strides[4];
    for (size_t i = 0; i < walk.count; i++) {
        joined.shape.dims[i] = walk.loops[i].size;
        strides[i] = walk.loops[i].stride;
    }
    return find_order(&joined, strides)
               ? in_place_of(call, node, layout_arrange(call, &joined, order_plain()))
               : cgr_none();
}

static const cgr_nest *rewrite(cgr_call *call, const cgr_node *node)
{
    spelling found;
    if (is_op(node, &transpose_op))
        return join_heads(call, node);
    bool fuses = is_op(node, &matmul_op) && cgr_arena_config(call->arena)->max_rank >= 4 &&
                 find_spelling(node, &found);
    return fuses ? fuse(call, &found) : cgr_none();
}

const cgr_pass attention_pass = CGR_PASS(
    "attention", .help = "Makes one step of attention where it is spelled out", .rewrite = rewrite);
