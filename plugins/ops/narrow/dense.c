/* The op narrow_dense. A few rows read the weights as they are. For more, a block of them at a time
 * is widened for the float32 kernels. */
#include "narrow.h"

#include <string.h>

enum {
    SCALES = LAYER_BIAS + 1,
    ZEROS
};

/* The attributes after the activation's. */
enum {
    TRANSPOSED = 2,
    EXPONENT_BITS,
    SIGNED
};

/* A widened block is 128 KiB at most. Where few rows read it, they must find it in the first-level
 * cache, so it is 16 KiB. */
enum {
    BLOCK_COLUMNS = 64,
    DEEP_BLOCK = 512,
    SHALLOW_BLOCK = 64,
    SHALLOW_ROWS = 32,
    FEW_STRIPS = 2 /* of tiles, for which widening in registers costs less */
};

typedef struct narrow_plan {
    const kernel_table *kernels;
    const quantized_table *quantized;
    narrow_format format;
    product task;
    size_t block_depth;
} narrow_plan;

typedef struct packed_bits {
    bool finite;
    _Alignas(CGR_ALIGNMENT) uint8_t panels[];
} packed_bits;

static cgr_status infer(const cgr_node *node, cgr_error *error)
{
    const cgr_shape *x = node->inputs[LAYER_X], *bits = node->inputs[LAYER_KERNEL];
    bool transposed = node->attributes[TRANSPOSED] != 0;
    if (check_last_axis(x, error) || check_activation(node->attributes, error) ||
        check_format(node->attributes[EXPONENT_BITS], bits, error))
        return error->status;
    if (x->dtype != CGR_FLOAT32 || bits->rank != 2 || !cgr_shape_last(x) ||
        bits->dims[transposed] != cgr_shape_last(x))
        return REFUSE(error, "cannot multiply %s by %s", cgr_shape_label(x).text,
                      cgr_shape_label(bits).text);
    if (bits->dtype == CGR_UINT8 ? !node->inputs[SCALES]
                                 : node->inputs[SCALES] || node->inputs[ZEROS])
        return REFUSE(error, "bytes need scales, and floats take no scales or zero points");
    const cgr_shape units = CGR_SHAPE(bits->dims[!transposed]);
    node->outputs->dims[x->rank - 1] = units.dims[0];
    if (check_operand(node->inputs[LAYER_BIAS], "a bias", &units, error) ||
        check_operand(node->inputs[SCALES], "scales", &units, error))
        return error->status;
    return check_operand(node->inputs[ZEROS], "zero points", &units, error);
}

/* Only an exponent of all ones is not finite. */
static bool are_finite(const uint8_t *bits, size_t bytes, narrow_format format)
{
    uint16_t ones = format == FORMAT_FLOAT16 ? 0x7c00 : 0x7f80, number;
    for (size_t i = 0; format != FORMAT_INT8 && i < bytes; i += sizeof number) {
        memcpy(&number, bits + i, sizeof number);
        if ((number & ones) == ones)
            return false;
    }
    return true;
}

static void fill_panels(const cgr_packing *packing, const void *input, void *packed)
{
    const size_t *arguments = packing->arguments;
    size_t depth = arguments[0], units = arguments[1], panel = arguments[2];
    narrow_format format = (narrow_format)arguments[4];
    size_t size = format_size(format);
    size_t row_stride = arguments[3] ? 1 : units, column_stride = arguments[3] ? depth : 1;
    packed_bits *result = memset(packed, 0, packing->bytes);
    result->finite = are_finite(input, depth * units * size, format);
    uint8_t flip = arguments[5] ? 128 : 0, *to = result->panels;
    for (size_t first = 0; first < units; first += panel) {
        size_t width = smaller(panel, units - first);
        for (size_t row = 0; row < depth; row++, to += panel * size) {
            const uint8_t *from =
                (const uint8_t *)input + (row * row_stride + first * column_stride) * size;
            for (size_t i = 0; i < width; i++, from += column_stride * size) {
                if (size == 1)
                    to[i] = *from ^ flip;
                else
                    memcpy(to + 2 * i, from, 2);
            }
        }
    }
}

static cgr_status prepare(cgr_setup *setup)
{
    const cgr_node *node = setup->node;
    const cgr_shape *x = node->inputs[LAYER_X];
    size_t depth = cgr_shape_last(x), units = cgr_shape_last(node->outputs);
    const kernel_table *kernels = kernels_for_width(setup->reference, units);
    narrow_plan plan = {kernels, quantized_kernels(kernels),
                        format_of(node->attributes[EXPONENT_BITS]),
                        plain_product(cgr_shape_span(x, 0, x->rank - 1), depth, units), DEEP_BLOCK};
    if (plan.task.end_row <= SHALLOW_ROWS)
        plan.block_depth = SHALLOW_BLOCK;
    plan.task.activation = (cgr_activation)node->attributes[0];
    plan.task.alpha = (float)node->attributes[1];
    if (plan.task.end_row > FEW_STRIPS * plan.quantized->tile_rows)
        setup->scratch_size = smaller(depth, plan.block_depth) * BLOCK_COLUMNS * sizeof(float);
    divide_product(setup, &plan.task, kernels);
    size_t count = packed_count(kernels, &(matrix_layout){.rows = depth, .columns = units});
    const cgr_packing *packing =
        CGR_SIZED(cgr_packing, .pack = fill_panels, .unaligned = true,
                  .bytes = sizeof(packed_bits) + count * format_size(plan.format),
                  .arguments = {depth, units, kernels->panel, node->attributes[TRANSPOSED] != 0,
                                plan.format, node->attributes[SIGNED] == 0});
    return cgr_setup_pack(setup, LAYER_KERNEL, packing) ? setup->error->status
                                                        : keep_plan(setup, &plan, sizeof plan);
}

static void multiply_few(const cgr_step *step, const product *share, const narrow_matrix *weights)
{
    const narrow_plan *plan = step->plan;
    size_t rows = share->end_row - share->first_row, first = share->first_column;
    const float *x = (const float *)step->inputs[LAYER_X] + share->first_row * weights->rows;
    float *y = (float *)step->outputs[0] + share->first_row * weights->columns;
    plan->quantized->multiply(weights, first, share->end_column, x, rows, step->inputs[LAYER_BIAS],
                              y);
    for (; share->activation != CGR_LINEAR && rows > 0; rows--, y += weights->columns)
        plan->kernels->activate[share->activation](y + first, y + first, share->end_column - first,
                                                   share->alpha, 0);
}

/* The columns from this one on, as many as a block has. */
static void multiply_blocks(const cgr_step *step, const product *share,
                            const narrow_matrix *weights, size_t column)
{
    const narrow_plan *plan = step->plan;
    const float *x = step->inputs[LAYER_X], *bias = step->inputs[LAYER_BIAS];
    float *block = step->scratch;
    product task = *share;
    task.first_column = 0;
    task.end_column = smaller(BLOCK_COLUMNS, share->end_column - column);
    for (size_t row = 0; row < weights->rows; row += task.length) {
        task.length = smaller(plan->block_depth, weights->rows - row);
        task.accumulate = row > 0;
        task.activation = row + task.length < weights->rows ? CGR_LINEAR : share->activation;
        for (size_t i = 0; i < task.end_column; i += plan->kernels->panel)
            plan->quantized->widen_panel(block + i * task.length, weights, column + i, row,
                                         task.length);
        plan->kernels->multiply(&task, x + row, block, bias && !row ? bias + column : NULL,
                                (float *)step->outputs[0] + column);
    }
}

static cgr_status run(const cgr_step *step)
{
    const narrow_plan *plan = step->plan;
    const product share =
        step->parts > 1 ? product_share(step, &plan->task, plan->kernels) : plan->task;
    const packed_bits *bits = step->inputs[LAYER_KERNEL];
    const narrow_matrix weights = {plan->format, plan->task.length,    plan->task.end_column,
                                   bits->panels, step->inputs[SCALES], step->inputs[ZEROS],
                                   bits->finite};
    if (share.first_row >= share.end_row || share.first_column >= share.end_column)
        return CGR_OK;
    if (share.end_row - share.first_row <= FEW_STRIPS * plan->quantized->tile_rows)
        multiply_few(step, &share, &weights);
    else
        for (size_t column = share.first_column; column < share.end_column; column += BLOCK_COLUMNS)
            multiply_blocks(step, &share, &weights, column);
    return CGR_OK;
}

#define HALVES TENSOR("int16", "2, 3", "15360, -16384, 1, 13653, 0, -17000")
#define BYTES TENSOR("uint8", "2, 3", "255, 0, 128, 127, 3, 200")

const cgr_op narrow_dense_op =
    CGR_OP("narrow_dense", .help = "Private, for passes: dense on weights of 16 or 8 bits",
           .inputs = CGR_NAMES("x", "bits", "bias", "scales", "zeros"), .optional = 3,
           .attributes = CGR_NAMES("kind", "alpha", "transposed", "exponent_bits", "signed"),
           .infer = infer, .prepare = prepare, .run = run,
           .examples = CGR_NAMES(USE("[1, 2], " HALVES ", [3]", "6, 0, 0, 5"),
                                 USE("[7, 3], " HALVES, "1, 0, 1, 8"),
                                 USE("[2, 2], " BYTES ", null, [3]", "0, 0, 0, 0, 1"),
                                 USE("[5, 3], " BYTES ", [2], [2], [2]", "1, 0, 1, 0, 0")));
