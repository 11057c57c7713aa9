/* The op attention. It takes a block of one head's queries at a time, so the scores stay in the
 * cache, and its scratch grows with the number of keys alone. */
#include "attention.h"

#include <math.h>

enum {
    QUERY_BLOCK = 32
};

static size_t given_or(double attribute, size_t otherwise)
{
    return attribute != 0 ? (size_t)attribute : otherwise;
}

attention_sizes attention_sizes_of(const cgr_node *node)
{
    const double *given = node->attributes;
    const cgr_shape *queries = node->inputs[QUERIES];
    attention_sizes sizes = {.positions_first = given[ATTENTION_POSITIONS_FIRST] != 0};
    size_t rank = queries->rank, heads = given_or(given[ATTENTION_HEADS], 1);
    for (size_t i = QUERIES; i <= VALUES; i++) {
        head_rows *rows = &sizes.inputs[i];
        rows->positions = node->inputs[i]->dims[sizes.positions_first ? 0 : rank - 2];
        rows->heads = i == QUERIES ? heads : given_or(given[ATTENTION_KEY_HEADS], heads);
        rows->width = cgr_shape_last(node->inputs[i]);
        rows->start = (size_t)given[ATTENTION_STARTS + i];
        rows->depth = given_or(given[i == VALUES ? ATTENTION_VALUE_DEPTH : ATTENTION_DEPTH],
                               rows->width / rows->heads);
    }
    size_t depth = sizes.inputs[VALUES].depth;
    sizes.result = (head_rows){sizes.inputs[QUERIES].positions, heads, depth, heads * depth, 0};
    sizes.scores.rank = rank + 1;
    for (size_t axis = 0; axis < rank - 2; axis++)
        sizes.scores.dims[axis] = queries->dims[axis + sizes.positions_first];
    sizes.scores.dims[rank - 2] = heads;
    sizes.scores.dims[rank - 1] = sizes.result.positions;
    sizes.scores.dims[rank] = sizes.inputs[KEYS].positions;
    sizes.scores.dtype = CGR_FLOAT32;
    sizes.batch = cgr_shape_span(&sizes.scores, 0, rank - 2);
    return sizes;
}

static cgr_status check_attributes(const cgr_node *node, cgr_error *error)
{
    for (size_t i = ATTENTION_HEADS; i < ATTENTION_ATTRIBUTES; i++) {
        const char *name = attention_op.attributes[i];
        int64_t whole;
        if (i == ATTENTION_POSITIONS_FIRST || i == ATTENTION_ZERO_NAN
                ? check_choice(node->attributes[i], 2, name, error)
                : i != ATTENTION_FILL && read_whole(node->attributes[i], 0, name, &whole, error))
            return error->status;
    }
    return CGR_OK;
}

static cgr_status check_heads(const cgr_node *node, const attention_sizes *sizes, size_t input,
                              cgr_error *error)
{
    const head_rows *rows = &sizes->inputs[input];
    const char *name = attention_op.inputs[input];
    cgr_shape expected = *node->inputs[QUERIES];
    expected.dtype = CGR_FLOAT32;
    expected.dims[expected.rank - 1] = rows->width;
    expected.dims[sizes->positions_first ? 0 : expected.rank - 2] =
        sizes->inputs[smaller(input, KEYS)].positions;
    if (check_operand(node->inputs[input], name, &expected, error))
        return error->status;
    bool whole = node->attributes[input == VALUES ? ATTENTION_VALUE_DEPTH : ATTENTION_DEPTH] == 0;
    if (whole && rows->width % rows->heads)
        return REFUSE(error, "cannot divide %s of %s into %zu heads", name,
                      cgr_shape_label(&expected).text, rows->heads);
    if (rows->start + (uint64_t)rows->heads * rows->depth > rows->width)
        return REFUSE(error, "%s of %s have no room for %zu heads of depth %zu from column %zu",
                      name, cgr_shape_label(&expected).text, rows->heads, rows->depth, rows->start);
    return CGR_OK;
}

static cgr_status check_mask(const cgr_node *node, size_t input, const cgr_shape *scores,
                             cgr_error *error)
{
    const cgr_shape *mask = node->inputs[input];
    if (!mask)
        return CGR_OK;
    cgr_shape expected = *scores;
    expected.dtype = input == MASK ? CGR_FLOAT32 : CGR_BOOL;
    bool fits = mask->dtype == expected.dtype && mask->rank <= scores->rank;
    for (size_t back = 1; fits && back <= mask->rank; back++) {
        size_t size = mask->dims[mask->rank - back];
        fits = size == 1 || size == scores->dims[scores->rank - back];
    }
    return fits ? CGR_OK
                : REFUSE(error, "%s must broadcast to %s, but is %s", attention_op.inputs[input],
                         cgr_shape_label(&expected).text, cgr_shape_label(mask).text);
}

static cgr_status infer(const cgr_node *node, cgr_error *error)
{
    size_t rank = node->inputs[QUERIES]->rank;
    if (check_attributes(node, error) || check_last_axis(node->inputs[QUERIES], error))
        return error->status;
    if (rank < 2 || rank >= CGR_MAX_RANK || node->inputs[KEYS]->rank != rank ||
        node->inputs[VALUES]->rank != rank)
        return REFUSE(error, "queries, keys and values need one rank, from 2 to %d",
                      CGR_MAX_RANK - 1);
    attention_sizes sizes = attention_sizes_of(node);
    const head_rows *queries = &sizes.inputs[QUERIES], *keys = &sizes.inputs[KEYS];
    if (queries->heads % keys->heads)
        return REFUSE(error, "%zu heads cannot share %zu key heads evenly", queries->heads,
                      keys->heads);
    for (size_t i = QUERIES; i < ATTENTION_INPUTS; i++)
        if (i <= VALUES ? check_heads(node, &sizes, i, error)
                        : check_mask(node, i, &sizes.scores, error))
            return error->status;
    if (queries->depth != keys->depth)
        return REFUSE(error, "the queries' heads have depth %zu, but the keys' have %zu",
                      queries->depth, keys->depth);
    node->outputs->dims[rank - 1] = sizes.result.width;
    return CGR_OK;
}

/* The product of a block with one head of the keys or of the values. */
typedef struct head_product {
    const kernel_table *kernels;
    matrix_layout layout;
    size_t packed_at; /* in the scratch, in floats */
    product task;
} head_product;

typedef struct attention_plan {
    const kernel_table *kernels;
    attention_sizes sizes;
    head_product keys, values;
    size_t blocks; /* of each head */
} attention_plan;

/* Some queries of one head, in one row of the batch. */
typedef struct block {
    size_t row, head, first, count;
} block;

static size_t position_stride(const attention_sizes *sizes, const head_rows *rows)
{
    return rows->width * (sizes->positions_first ? sizes->batch : 1);
}

static size_t head_offset(const attention_sizes *sizes, const head_rows *rows, size_t row,
                          size_t head, size_t position)
{
    return row * rows->width * (sizes->positions_first ? 1 : rows->positions) +
           position * position_stride(sizes, rows) + rows->start + head * rows->depth;
}

/* Takes room for the packed head from the scratch, which holds `used` floats so far. */
static head_product plan_product(bool reference, matrix_layout layout, size_t *used)
{
    const size_t line = CGR_ALIGNMENT / sizeof(float);
    head_product made = {kernels_for_width(reference, layout.columns), layout,
                         round_up(*used, line), plain_product(0, layout.rows, layout.columns)};
    *used = made.packed_at + packed_count(made.kernels, &layout);
    return made;
}

static cgr_status prepare(cgr_setup *setup)
{
    attention_plan plan = {choose_kernels(setup->reference),
                           .sizes = attention_sizes_of(setup->node)};
    const attention_sizes *sizes = &plan.sizes;
    const head_rows *keys = &sizes->inputs[KEYS], *values = &sizes->inputs[VALUES];
    size_t queries = sizes->result.positions, count = keys->positions;
    size_t used = smaller(queries, QUERY_BLOCK) * count;
    plan.keys =
        plan_product(setup->reference,
                     (matrix_layout){keys->depth, count, 1, position_stride(sizes, keys)}, &used);
    plan.values = plan_product(
        setup->reference, (matrix_layout){count, values->depth, position_stride(sizes, values), 1},
        &used);
    plan.keys.task.a_stride = position_stride(sizes, &sizes->inputs[QUERIES]);
    plan.values.task.c_stride = position_stride(sizes, &sizes->result);
    plan.blocks = (queries + QUERY_BLOCK - 1) / QUERY_BLOCK;
    setup->scratch_size = (used + 1) * sizeof(float);

    size_t heads = sizes->batch * sizes->result.heads;
    double cost = (double)(keys->depth + values->depth) + 4 * ELEMENT_WORK;
    cgr_setup_divide(setup, heads * plan.blocks,
                     (double)heads * (double)queries * (double)count * cost);
    return keep_plan(setup, &plan, sizeof plan);
}

/* Where a block's part of a mask starts, and the steps to the next query and the next key. */
typedef struct mask_part {
    size_t offset, stride, step;
} mask_part;

static mask_part find_mask(const cgr_shape *mask, const cgr_shape *scores, const block *at)
{
    size_t index = (at->row * scores->dims[scores->rank - 3] + at->head), span = 1;
    mask_part part = {0};
    for (size_t back = 1; back <= mask->rank; back++) {
        size_t size = mask->dims[mask->rank - back], stride = size > 1 ? span : 0;
        if (back == 1) {
            part.step = stride;
        } else if (back == 2) {
            part.stride = stride;
            part.offset = at->first * stride;
        } else {
            part.offset += index % size * stride;
            index /= scores->dims[scores->rank - back];
        }
        span *= size;
    }
    return part;
}

static void apply_mask(const cgr_step *step, size_t input, const block *at, float *scores)
{
    const attention_plan *plan = step->plan;
    size_t keys = plan->keys.layout.columns;
    mask_part part = find_mask(step->node->inputs[input], &plan->sizes.scores, at);
    bool joined = part.step == 1 && part.stride == keys;
    size_t rows = joined ? 1 : at->count, count = joined ? at->count * keys : keys;
    float fill = (float)step->attributes[ATTENTION_FILL];
    for (size_t row = 0; row < rows; row++, scores += keys, part.offset += part.stride) {
        if (input == MASK) {
            const float *mask = (const float *)step->inputs[MASK] + part.offset;
            plan->kernels->combine[ARITHMETIC_ADD](scores, scores, 1, mask, part.step, count);
            continue;
        }
        const uint8_t *visible = (const uint8_t *)step->inputs[VISIBLE] + part.offset;
        if (part.step)
            plan->kernels->select(scores, visible, scores, 1, &fill, 0, count);
        else if (!*visible)
            plan->kernels->fill(scores, fill, count);
    }
}

/* Turns a block's products into weights. Softmax makes all of a row NaN, or none of it. */
static void weigh(const cgr_step *step, const block *at, float *scores)
{
    const attention_plan *plan = step->plan;
    size_t keys = plan->keys.layout.columns;
    plan->kernels->affine(scores, scores, at->count * keys,
                          (float)step->attributes[ATTENTION_SCALE], 0);
    if (step->node->inputs[VISIBLE])
        apply_mask(step, VISIBLE, at, scores);
    if (step->node->inputs[MASK])
        apply_mask(step, MASK, at, scores);
    plan->kernels->softmax(scores, scores, at->count, keys);
    for (size_t row = 0; step->attributes[ATTENTION_ZERO_NAN] != 0 && row < at->count; row++)
        if (isnan(scores[row * keys]))
            plan->kernels->fill(scores + row * keys, 0, keys);
}

static void pack_head(const cgr_step *step, size_t input, const head_product *of, size_t row,
                      size_t head)
{
    const attention_sizes *sizes = &((const attention_plan *)step->plan)->sizes;
    const float *from = step->inputs[input];
    of->kernels->pack((float *)step->scratch + of->packed_at,
                      from + head_offset(sizes, &sizes->inputs[input], row, head, 0), &of->layout);
}

static void multiply_block(const cgr_step *step, const head_product *of, const block *at,
                           const float *a, float *c)
{
    product task = of->task;
    task.end_row = at->count;
    of->kernels->multiply(&task, a, (const float *)step->scratch + of->packed_at, NULL, c);
}

static cgr_status run(const cgr_step *step)
{
    const attention_plan *plan = step->plan;
    const attention_sizes *sizes = &plan->sizes;
    const float *queries = step->inputs[QUERIES];
    float *scores = step->scratch, *result = step->outputs[0];
    size_t heads = sizes->result.heads, group = heads / sizes->inputs[KEYS].heads;
    cgr_range share = cgr_step_share(step, sizes->batch * heads * plan->blocks, 1);
    if (sizes->inputs[KEYS].positions == 0) {
        if (step->part == 0)
            plan->kernels->fill(result, 0, step->count);
        return CGR_OK;
    }
    for (size_t i = share.first; i < share.end; i++) {
        size_t head = i / plan->blocks, first = i % plan->blocks * QUERY_BLOCK;
        block at = {head / heads, head % heads, first,
                    smaller(QUERY_BLOCK, sizes->result.positions - first)};
        if (i == share.first || (first == 0 && at.head % group == 0)) {
            pack_head(step, KEYS, &plan->keys, at.row, at.head / group);
            pack_head(step, VALUES, &plan->values, at.row, at.head / group);
        }
        multiply_block(
            step, &plan->keys, &at,
            queries + head_offset(sizes, &sizes->inputs[QUERIES], at.row, at.head, first), scores);
        weigh(step, &at, scores);
        multiply_block(step, &plan->values, &at, scores,
                       result + head_offset(sizes, &sizes->result, at.row, at.head, first));
    }
    return CGR_OK;
}

const cgr_op attention_op = CGR_OP(
    "attention",
    .help = "softmax(scale * queries * keys + mask) * values, for each of several heads",
    .inputs = CGR_NAMES("queries", "keys", "values", "mask", "visible"), .optional = 2,
    .attributes = CGR_NAMES("scale", "heads", "key_heads", "positions_first", "zero_nan", "fill",
                            "depth", "value_depth", "query_start", "key_start", "value_start"),
    .infer = infer, .prepare = prepare, .run = run, .gradient = attention_gradient,
    .examples = CGR_NAMES(USE("[3, 4], [5, 4], [5, 2]", "0.5"),
                          USE("[2, 3, 8], [2, 5, 4], [2, 5, 6], [2, 1, 3, 5]", "0.7, 4, 2"),
                          USE("[3, 2, 7], [2, 2, 9], [2, 2, 5], [2], " TENSOR(
                                  "bool", "3, 2", "true, false, true, true, false, true"),
                              "0.5, 2, 0, 1, 1, -3, 3, 2, 1, 2, 0"),
                          USE("[34, 2], [19, 2], [19, 2], [34, 1]", "1, 2")));
