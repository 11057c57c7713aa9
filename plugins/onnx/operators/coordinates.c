/* Operators that read or write at indices into several axes, and ScatterElements. */
#include "../compute.h"
#include "../translator.h"

#include <inttypes.h>
#include <string.h>

enum {
    DATA,
    INDICES,
    UPDATES
};

/* The data as a matrix with a row for each coordinate, and the row that each one names. */
typedef struct row_view {
    const cgr_tensor *matrix, *rows;
    cgr_shape picked; /* of the named parts together, in ONNX's axes */
} row_view;

/* 0, step, 2·step and so on. */
static const cgr_tensor *multiples(cgr_call *call, size_t count, size_t step)
{
    return compute_binary(call, "multiply", constant_range(call, count),
                          constant_integer(call, (int64_t)step, CGR_INT64));
}

/* For coordinates [batches,count,depth] into the axes from `first` on. Each is looked up in a table
 * of its axis, which checks its range; a lone one is left to the step that uses it. */
static const cgr_tensor *row_numbers(cgr_call *call, const cgr_tensor *coordinates,
                                     const cgr_shape *data, size_t first)
{
    if (!coordinates)
        return NULL;
    size_t batches = cgr_tensor_shape(coordinates)->dims[0];
    size_t depth = cgr_tensor_shape(coordinates)->dims[2], end = first + depth;
    if (batches == 1 && depth == 1)
        return coordinates;
    const cgr_tensor *sum = NULL;
    if (batches != 1)
        sum = cgr_reshape(call, multiples(call, batches, cgr_shape_span(data, first, end)),
                          &CGR_SHAPE(batches, 1, 1));
    for (size_t axis = first; axis < end; axis++) {
        const cgr_tensor *table =
            multiples(call, data->dims[axis], cgr_shape_span(data, axis + 1, end));
        const cgr_tensor *own = compute_slice(call, coordinates, 2, axis - first, 1, 1);
        const cgr_tensor *offsets =
            cgr_emit(call, "gather", CGR_INPUTS(table, own), CGR_ATTRIBUTES(0, true));
        sum = axis == first && batches == 1 ? offsets : compute_binary(call, "add", sum, offsets);
    }
    return sum;
}

static cgr_status read_rows(const translation *self, row_view *view)
{
    cgr_call *call = self->call;
    const cgr_shape *data = cgr_tensor_shape(self->inputs[DATA]);
    const cgr_shape *indices = cgr_tensor_shape(self->inputs[INDICES]);
    int64_t shared = attribute_integer(self, "batch_dims", 0);
    size_t first = (size_t)shared, depth = cgr_shape_last(indices);
    if (shared < 0 || first >= indices->rank || !depth || first + depth > data->rank ||
        !cgr_dtype_is_integer(indices->dtype) ||
        memcmp(data->dims, indices->dims, first * sizeof *data->dims) != 0)
        return DAMAGED(call->error, "%s are no indices into %s with %" PRId64 " batch axes",
                       cgr_shape_label(indices).text, cgr_shape_label(data).text, shared);
    size_t last = indices->rank - 1, end = first + depth;
    view->picked = *indices;
    view->picked.dtype = data->dtype;
    view->picked.rank = last;
    for (size_t axis = end; axis < data->rank; axis++)
        if (cgr_shape_insert(&view->picked, view->picked.rank, data->dims[axis], call->error))
            return call->error->status;
    const cgr_tensor *coordinates = cgr_reshape(
        call, self->inputs[INDICES],
        &CGR_SHAPE(cgr_shape_span(indices, 0, first), cgr_shape_span(indices, first, last), depth));
    view->rows = compute_flatten(call, row_numbers(call, coordinates, data, first), 0);
    view->matrix = cgr_reshape(
        call, view->rows ? self->inputs[DATA] : NULL,
        &CGR_SHAPE(cgr_shape_span(data, 0, end), cgr_shape_span(data, end, data->rank)));
    return view->matrix ? CGR_OK : call->error->status;
}

static const cgr_tensor *gather_nd(const translation *self)
{
    row_view view;
    if (read_rows(self, &view))
        return NULL;
    const cgr_tensor *rows =
        cgr_emit(self->call, "gather", CGR_INPUTS(view.matrix, view.rows), CGR_ATTRIBUTES(0, true));
    return cgr_reshape(self->call, rows, &view.picked);
}

static const cgr_tensor *scatter(const translation *self, cgr_inputs inputs, size_t axis)
{
    size_t kind; /* in the order of cgr_scattering */
    if (attribute_choice(self, "reduction", CGR_NAMES("none", "add", "mul", "min", "max"), &kind))
        return NULL;
    return cgr_emit(self->call, "scatter", inputs,
                    CGR_ATTRIBUTES((double)axis, true, (double)kind));
}

static const cgr_tensor *scatter_nd(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *updates = self->inputs[UPDATES];
    row_view view;
    if (read_rows(self, &view))
        return NULL;
    if (!cgr_shape_equal(cgr_tensor_shape(updates), &view.picked))
        return CGR_REFUSE(call, "needs updates of %s, but got %s",
                          cgr_shape_label(&view.picked).text,
                          cgr_shape_label(cgr_tensor_shape(updates)).text);
    updates = cgr_reshape(
        call, updates,
        &CGR_SHAPE(cgr_tensor_shape(view.rows)->dims[0], cgr_tensor_shape(view.matrix)->dims[1]));
    return cgr_reshape(call, scatter(self, CGR_INPUTS(view.matrix, view.rows, updates), 0),
                       cgr_tensor_shape(self->inputs[DATA]));
}

static const cgr_tensor *scatter_elements(const translation *self)
{
    size_t rank = tensor_rank(self->inputs[DATA]), axis;
    if (tensor_rank(self->inputs[INDICES]) != rank)
        return CGR_REFUSE(self->call, "needs indices of rank %zu, but got %s", rank,
                          cgr_shape_label(cgr_tensor_shape(self->inputs[INDICES])).text);
    if (read_axis(self, attribute_integer(self, "axis", 0), rank, &axis))
        return NULL;
    return scatter(self, (cgr_inputs){3, self->inputs}, axis);
}

/* Scatter is what opsets 9 and 10 call ScatterElements. */
const translator coordinate_translators[] = {
    TRANSLATOR("GatherND", gather_nd, 2, 2, TAKES(INTEGER("batch_dims"))),
    TRANSLATOR("Scatter", scatter_elements, 3, 3, TAKES(INTEGER("axis"))),
    TRANSLATOR("ScatterElements", scatter_elements, 3, 3,
               TAKES(INTEGER("axis"), TEXT("reduction"))),
    TRANSLATOR("ScatterND", scatter_nd, 3, 3, TAKES(TEXT("reduction"))),
    {0},
};
