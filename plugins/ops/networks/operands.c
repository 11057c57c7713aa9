/* Checking and packing the operands of products. */
#include "networks.h"

#include <math.h>
#include <string.h>

cgr_status read_whole(double number, int32_t least, const char *name, int64_t *result,
                      cgr_error *error)
{
    if (number != trunc(number) || fabs(number) > INT32_MAX)
        return REFUSE(error, "%s must be a whole number from %d to %d", name, least, INT32_MAX);
    if (number < least)
        return REFUSE(error, "%s must be at least %d, but is %d", name, least, (int)number);
    *result = (int64_t)number;
    return CGR_OK;
}

cgr_status check_operand(const cgr_shape *shape, const char *name, const cgr_shape *expected,
                         cgr_error *error)
{
    if (!shape || cgr_shape_equal(shape, expected))
        return CGR_OK;
    return REFUSE(error, "needs %s of %s, but got %s", name, cgr_shape_label(expected).text,
                  cgr_shape_label(shape).text);
}

/* Lanes that stay empty still take their time. The baseline, with no fused multiply-add, never
 * makes up for that. */
const kernel_table *kernels_for_width(bool reference, size_t columns)
{
    const kernel_table *narrower = reference || !vector_kernels(2) ? NULL : vector_kernels(1);
    return narrower && 2 * columns <= narrower->panel ? narrower : choose_kernels(reference);
}

enum {
    SHARED_ROWS = 8,           /* a part with fewer would spend its time reading B */
    CACHED_FLOATS = 128 * 1024 /* a B that each core can keep beside its rows of A */
};

/* Each part reads all of one matrix and its share of the other, so the larger is the one to cut. */
static bool shares_rows(const product *task, const kernel_table *kernels, size_t parts)
{
    return task->end_row >= task->end_column || task->end_column < parts * kernels->panel ||
           (task->end_row >= parts * SHARED_ROWS &&
            task->length * task->end_column <= CACHED_FLOATS);
}

void divide_product(cgr_setup *setup, const product *task, const kernel_table *kernels)
{
    size_t most = shares_rows(task, kernels, setup->threads) ? task->end_row / SHARED_ROWS
                                                             : task->end_column / kernels->panel;
    size_t cost = task->length + (task->activation > CGR_LEAKY_RELU ? 4U : 1U) * ELEMENT_WORK;
    cgr_setup_divide(setup, most, (double)task->end_row * (double)task->end_column * (double)cost);
}

product product_share(const cgr_step *step, const product *task, const kernel_table *kernels)
{
    product share = *task;
    if (shares_rows(task, kernels, step->parts)) {
        cgr_range rows = cgr_step_share(step, task->end_row, SHARED_ROWS);
        share.first_row = rows.first;
        share.end_row = rows.end;
    } else {
        cgr_range columns = cgr_step_share(step, task->end_column, kernels->panel);
        share.first_column = columns.first;
        share.end_column = columns.end;
    }
    return share;
}

static void fill_weights(const cgr_packing *packing, const void *input, void *packed)
{
    const size_t *arguments = packing->arguments;
    const kernel_table *kernels = kernels_for_width(arguments[2], arguments[1]);
    matrix_layout layout = {arguments[0], arguments[1], arguments[3], arguments[4]};
    packed_weights *result = memset(packed, 0, sizeof *result);
    kernels->pack(result->panels, input, &layout);
    result->finite = kernels->networks->all_finite(result->panels, packed_count(kernels, &layout));
}

cgr_status pack_weights(cgr_setup *setup, size_t input, bool transposed)
{
    const size_t *dims = setup->node->inputs[input]->dims;
    matrix_layout layout = transposed ? (matrix_layout){dims[1], dims[0], 1, dims[1]}
                                      : (matrix_layout){dims[0], dims[1], dims[1], 1};
    size_t count = packed_count(kernels_for_width(setup->reference, layout.columns), &layout);
    return cgr_setup_pack(setup, input,
                          CGR_SIZED(cgr_packing,
                                    .bytes = sizeof(packed_weights) + count * sizeof(float),
                                    .pack = fill_weights, .unaligned = true,
                                    .arguments = {layout.rows, layout.columns, setup->reference,
                                                  layout.row_stride, layout.column_stride}));
}

static void fill_series(const cgr_packing *packing, const void *input, void *packed)
{
    const size_t *arguments = packing->arguments;
    matrix_series series = {{arguments[0], arguments[1], arguments[2], arguments[3]},
                            arguments[4],
                            arguments[5],
                            arguments[6]};
    const kernel_table *kernels = kernels_for_width(arguments[7], series.layout.columns);
    size_t size = packed_count(kernels, &series.layout);
    const loose_float *from = input;
    float *to = packed;
    for (size_t block = 0; size > 0 && block < series.blocks; block++) {
        for (size_t group = 0; group < series.groups; group++, to += size)
            kernels->pack(to, from + group * series.group_stride, &series.layout);
        from += series.groups * series.layout.rows * series.layout.columns;
    }
}

cgr_status pack_series(cgr_setup *setup, size_t input, const matrix_series *series)
{
    const matrix_layout *layout = &series->layout;
    size_t count = packed_count(kernels_for_width(setup->reference, layout->columns), layout) *
                   series->blocks * series->groups;
    return cgr_setup_pack(
        setup, input,
        CGR_SIZED(
            cgr_packing, .bytes = count * sizeof(float), .pack = fill_series, .unaligned = true,
            .arguments = {layout->rows, layout->columns, layout->row_stride, layout->column_stride,
                          series->blocks, series->groups, series->group_stride, setup->reference}));
}
