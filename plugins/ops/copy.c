/* Strided copies. The two innermost axes of the view make a matrix, and a walk covers the rest. */
#include "copy.h"

/* Columns that are transposed together: a cache line of each row of the result. */
enum {
    BAND = 16
};

typedef struct copy_plan copy_plan;
typedef void copy_matrix(const copy_plan *plan, char *y, const char *x, size_t offset);

struct copy_plan {
    const kernel_table *kernels;
    copy_matrix *copy;
    size_t width; /* of an element, in bytes */
    size_t offset;
    size_t rows, row_stride, columns, column_stride;
    walk route; /* whose rows are the matrices */
};

void dense_axes(const cgr_shape *shape, walk_axis *axes)
{
    for (size_t axis = 0; axis < shape->rank; axis++)
        axes[axis] = (walk_axis){shape->dims[axis], {cgr_shape_span(shape, axis + 1, shape->rank)}};
}

static void copy_rows(const copy_plan *plan, char *y, const char *x, size_t offset)
{
    size_t bytes = plan->columns * plan->width;
    for (size_t row = 0; row < plan->rows; row++)
        copy_item(y + row * bytes, x + (offset + row * plan->row_stride) * plan->width, bytes);
}

static inline void copy_each(const copy_plan *plan, char *y, const char *x, size_t offset,
                             size_t width)
{
    size_t columns = plan->columns, stride = plan->column_stride;
    for (size_t row = 0; row < plan->rows; row++, offset += plan->row_stride)
        for (size_t column = 0; column < columns; column++, y += width)
            memcpy(y, x + (offset + column * stride) * width, width);
}

static void copy_elements(const copy_plan *plan, char *y, const char *x, size_t offset)
{
    if (plan->width == 4)
        copy_each(plan, y, x, offset, 4);
    else if (plan->width == 8)
        copy_each(plan, y, x, offset, 8);
    else if (plan->width == 1)
        copy_each(plan, y, x, offset, 1);
    else
        copy_each(plan, y, x, offset, plan->width);
}

/* Each row repeats one float. */
static void fill_rows(const copy_plan *plan, char *y, const char *x, size_t offset)
{
    for (size_t row = 0; row < plan->rows; row++)
        plan->kernels->fill((float *)y + row * plan->columns,
                            ((const float *)x)[offset + row * plan->row_stride], plan->columns);
}

/* Each column is dense, and of elements of four bytes. */
static void copy_columns(const copy_plan *plan, char *y, const char *x, size_t offset)
{
    for (size_t first = 0; first < plan->columns; first += BAND) {
        const void *columns[BAND];
        size_t count = smaller(BAND, plan->columns - first);
        for (size_t i = 0; i < count; i++)
            columns[i] = x + (offset + (first + i) * plan->column_stride) * 4;
        plan->kernels->interleave(y + first * 4, plan->columns, columns, count, plan->rows);
    }
}

cgr_status run_copy(const cgr_step *step)
{
    const copy_plan *plan = step->plan;
    char *y = step->outputs[0];
    walk_cursor cursor = {0};
    do {
        plan->copy(plan, y, step->inputs[0], plan->offset + cursor.offsets[0]);
        y += plan->rows * plan->columns * plan->width;
    } while (walk_next(&plan->route, &cursor));
    return CGR_OK;
}

static cgr_status run_matrix(const cgr_step *step)
{
    const copy_plan *plan = step->plan;
    plan->copy(plan, step->outputs[0], step->inputs[0], plan->offset);
    return CGR_OK;
}

static copy_matrix *fastest(const copy_plan *plan, cgr_dtype dtype)
{
    if (plan->column_stride == 1)
        return copy_rows;
    if (plan->column_stride == 0 && dtype == CGR_FLOAT32)
        return fill_rows;
    return plan->row_stride == 1 && plan->width == 4 ? copy_columns : copy_elements;
}

cgr_status prepare_copy(cgr_setup *setup, const walk_axis *axes, size_t offset)
{
    const cgr_shape *y = setup->node->outputs;
    walk view = walk_axes(axes, y->rank);
    if (view.rank == 1)
        view.axes[view.rank++] = (walk_axis){.size = 1};
    copy_plan plan = {.kernels = choose_kernels(setup->reference),
                      .width = cgr_dtype_size(y->dtype),
                      .offset = offset,
                      .rows = view.axes[1].size,
                      .row_stride = view.axes[1].strides[0],
                      .columns = view.axes[0].size,
                      .column_stride = view.axes[0].strides[0],
                      .route = {.rank = view.rank - 1}};
    memcpy(plan.route.axes, view.axes + 1, plan.route.rank * sizeof(walk_axis));
    plan.copy = setup->reference ? copy_elements : fastest(&plan, y->dtype);
    if (plan.route.rank == 1)
        setup->run = run_matrix;
    return keep_plan(setup, &plan, sizeof plan);
}
