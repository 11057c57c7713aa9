/* The op top_k. Each row of the result is first a heap of the best indices so far, with the worst
 * of them at its root, and is then sorted in place. */
#include "common.h"
#include "number.h"

#include <math.h>

typedef struct row {
    const void *elements;
    cgr_dtype dtype;
    size_t length;
} row;

static cgr_status infer(const cgr_node *node, cgr_error *error)
{
    const cgr_shape *x = node->inputs[0];
    if (check_arithmetic(x, error) || check_last_axis(x, error))
        return error->status;
    if (check_choice(node->attributes[0], cgr_shape_last(x) + 1, "k", error))
        return cgr_error_prefix(error, "for %s, ", cgr_shape_label(x).text);
    node->outputs->dims[x->rank - 1] = (size_t)node->attributes[0];
    node->outputs->dtype = CGR_INT64;
    return CGR_OK;
}

/* Whether the element at index a ranks behind the one at b. */
static bool is_behind(const row *x, int64_t a, int64_t b)
{
    if (x->dtype == CGR_FLOAT32) {
        const float *reals = x->elements;
        return reals[a] == reals[b] ? a > b : reals[a] < reals[b];
    }
    int64_t left = integer_at(x->elements, x->dtype, (size_t)a);
    int64_t right = integer_at(x->elements, x->dtype, (size_t)b);
    return left == right ? a > b : left < right;
}

/* Puts `index` at `place` or below it, where the heap is in order already. */
static void sink(const row *x, int64_t *heap, size_t count, size_t place, int64_t index)
{
    for (size_t child = 2 * place + 1; child < count; place = child, child = 2 * place + 1) {
        child += child + 1 < count && is_behind(x, heap[child + 1], heap[child]);
        if (!is_behind(x, heap[child], index))
            break;
        heap[place] = heap[child];
    }
    heap[place] = index;
}

static void choose(const row *x, int64_t *heap, size_t count)
{
    for (size_t i = count; i-- > 0;)
        sink(x, heap, count, i, (int64_t)i);
    for (size_t i = count; i < x->length; i++)
        if (is_behind(x, heap[0], (int64_t)i))
            sink(x, heap, count, 0, (int64_t)i);
    while (--count) {
        int64_t displaced = heap[count];
        heap[count] = heap[0];
        sink(x, heap, count, 0, displaced);
    }
}

static bool holds_nan(const row *x)
{
    for (size_t i = 0; x->dtype == CGR_FLOAT32 && i < x->length; i++)
        if (isnan(((const float *)x->elements)[i]))
            return true;
    return false;
}

static cgr_status run(const cgr_step *step)
{
    const cgr_shape *shape = step->node->inputs[0];
    size_t count = cgr_shape_last(step->node->outputs);
    row x = {.dtype = shape->dtype, .length = cgr_shape_last(shape)};
    for (size_t i = 0; i < step->count / count; i++) {
        x.elements = (const char *)step->inputs[0] + i * x.length * cgr_dtype_size(x.dtype);
        if (holds_nan(&x))
            return CGR_FAIL(step->error, CGR_ERROR_RUN, "row %zu holds NaN, so it has no order", i);
        choose(&x, (int64_t *)step->outputs[0] + i * count, count);
    }
    return CGR_OK;
}

const cgr_op top_k_op = CGR_OP(
    "top_k", .help = "The indices of the k largest elements in order, over the last axis",
    .inputs = CGR_NAMES("x"), .attributes = CGR_NAMES("k"), .infer = infer, .run = run,
    .examples = CGR_NAMES(USE("[3, 9]", "4"), USE(TENSOR("int32", "2, 2", "4, 4, -1, 7"), "2")));
