/* Einsum, as a chain of matrix products from the first operand to the last. */
#include "../compute.h"
#include "../translator.h"

#include "equation.h"

#include <string.h>

/* Once it is tidy, it has no label twice and no axis of 1, so nothing is left to broadcast. */
typedef struct factor {
    const cgr_tensor *tensor;
    subscripts axes;
} factor;

typedef struct contraction {
    cgr_call *call;
    size_t sizes[LABELS];
    size_t last_use[LABELS]; /* the index of an operand; their count for a label of the result */
} contraction;

static bool has(const factor *self, size_t label)
{
    return subscripts_find(&self->axes, label) < self->axes.rank;
}

static void drop_axis(cgr_call *call, factor *self, size_t axis)
{
    self->tensor = compute_squeeze(call, self->tensor, axis);
    memmove(self->axes.labels + axis, self->axes.labels + axis + 1, --self->axes.rank - axis);
}

/* Of two equal axes, `first` keeps the diagonal, and `second` is left with a size of 1. */
static const cgr_tensor *diagonal(cgr_call *call, const cgr_tensor *x, size_t first, size_t second)
{
    cgr_shape result = *cgr_tensor_shape(x);
    size_t size = result.dims[first];
    result.dims[second] = 1;
    const cgr_tensor *squares =
        cgr_reshape(call, compute_move_axis(call, x, second, first + 1),
                    &CGR_SHAPE(cgr_shape_span(&result, 0, first), size * size,
                               cgr_shape_span(&result, first + 1, result.rank)));
    return cgr_reshape(call, compute_slice(call, squares, 1, 0, size, (int64_t)size + 1), &result);
}

static void tidy(cgr_call *call, factor *self)
{
    for (size_t axis = self->axes.rank; self->tensor && axis-- > 0;) {
        size_t first = subscripts_find(&self->axes, self->axes.labels[axis]);
        if (first < axis)
            self->tensor = diagonal(call, self->tensor, first, axis);
        if (self->tensor && cgr_tensor_shape(self->tensor)->dims[axis] == 1)
            drop_axis(call, self, axis);
    }
}

/* Sums over the axes that neither `other` nor anything after the operand `index` has. */
static void sum_unused(const contraction *self, factor *own, const factor *other, size_t index)
{
    bool marked[CGR_MAX_RANK] = {0};
    for (size_t axis = 0; axis < own->axes.rank; axis++)
        marked[axis] =
            self->last_use[own->axes.labels[axis]] <= index && !has(other, own->axes.labels[axis]);
    own->tensor = compute_reduce(self->call, own->tensor, CGR_SUM, marked);
    tidy(self->call, own);
}

/* The factor with its axes in the order of these groups, and each group as one axis. */
static const cgr_tensor *grouped(const contraction *self, const factor *own, size_t count,
                                 const subscripts *const *groups)
{
    size_t order[CGR_MAX_RANK] = {0}, placed = 0;
    cgr_shape shape = {.rank = count};
    for (size_t i = 0; i < count; i++) {
        shape.dims[i] = 1;
        for (size_t k = 0; k < groups[i]->rank; k++) {
            size_t label = groups[i]->labels[k];
            if (!has(own, label))
                continue;
            order[placed++] = subscripts_find(&own->axes, label);
            shape.dims[i] *= self->sizes[label];
        }
    }
    return cgr_reshape(self->call, compute_transpose(self->call, own->tensor, order), &shape);
}

static void append(subscripts *group, size_t label)
{
    group->labels[group->rank++] = (uint8_t)label;
}

/* The way back, for a product [batch,rows,columns]. */
static factor ungrouped(const contraction *self, const cgr_tensor *product,
                        const subscripts *const groups[3])
{
    factor result = {0};
    cgr_shape shape = {0};
    for (size_t i = 0; product && i < 3; i++) {
        for (size_t k = 0; k < groups[i]->rank; k++) {
            size_t label = groups[i]->labels[k];
            if (cgr_shape_insert(&shape, shape.rank, self->sizes[label], self->call->error))
                return result;
            append(&result.axes, label);
        }
    }
    result.tensor = cgr_reshape(self->call, product, &shape);
    return result;
}

static factor multiply(const contraction *self, const factor *a, const factor *b, size_t index)
{
    subscripts batch = {0}, rows = {0}, summed = {0}, columns = {0};
    for (size_t axis = 0; axis < a->axes.rank; axis++) {
        size_t label = a->axes.labels[axis];
        append(!has(b, label) ? &rows : self->last_use[label] > index ? &batch : &summed, label);
    }
    for (size_t axis = 0; axis < b->axes.rank; axis++)
        if (!has(a, b->axes.labels[axis]))
            append(&columns, b->axes.labels[axis]);
    size_t skipped = !batch.rank, count = 3 - skipped;
    const cgr_tensor *left =
        grouped(self, a, count, CGR_LIST(subscripts, &batch, &rows, &summed) + skipped);
    const cgr_tensor *right =
        grouped(self, b, count, CGR_LIST(subscripts, &batch, &summed, &columns) + skipped);
    const cgr_tensor *product = summed.rank ? compute_product(self->call, left, right)
                                            : compute_binary(self->call, "multiply", left, right);
    return ungrouped(self, product, CGR_LIST(subscripts, &batch, &rows, &columns));
}

/* A size of 1 broadcasts between operands, but not within one. */
static bool note_sizes(contraction *self, const factor *operand, size_t index)
{
    const size_t *dims = cgr_tensor_shape(operand->tensor)->dims;
    for (size_t axis = 0; axis < operand->axes.rank; axis++) {
        size_t label = operand->axes.labels[axis], *size = &self->sizes[label];
        if (dims[subscripts_find(&operand->axes, label)] != dims[axis] ||
            (*size != 1 && dims[axis] != 1 && *size != dims[axis]))
            return false;
        if (dims[axis] != 1) {
            *size = dims[axis];
            self->last_use[label] = index;
        }
    }
    return true;
}

static cgr_status read_equation(const translation *given, contraction *self, factor *operands,
                                subscripts *result)
{
    cgr_error *error = self->call->error;
    const char *equation = attribute_find(given->node, "equation")->text, *rest = equation;
    size_t count = given->node->message->n_inputs, dots = 0;
    for (size_t label = 0; label < LABELS; label++)
        self->sizes[label] = 1;
    for (size_t i = 0; i < count; i++) {
        const cgr_shape *shape = cgr_tensor_shape(given->inputs[i]);
        operands[i].tensor = given->inputs[i];
        if (shape->dtype != tensor_dtype(given->inputs[0]))
            return DAMAGED(error, "input %zu, %s, has another dtype than the first", i,
                           cgr_shape_label(shape).text);
        if (!equation_operand(&rest, shape->rank, i + 1 == count, &operands[i].axes, &dots) ||
            !note_sizes(self, &operands[i], i))
            return DAMAGED(error, "the equation \"%.80s\" does not fit input %zu of %zu, %s",
                           equation, i, count, cgr_shape_label(shape).text);
    }
    if (!equation_result(equation, dots, result))
        return DAMAGED(error, "the equation \"%.80s\" has no valid result", equation);
    for (size_t axis = 0; axis < result->rank; axis++)
        self->last_use[result->labels[axis]] = count;
    return CGR_OK;
}

static const cgr_tensor *einsum(const translation *given)
{
    cgr_call *call = given->call;
    size_t count = given->node->message->n_inputs;
    contraction self = {.call = call};
    subscripts result;
    factor *operands = cgr_alloc(call->arena, count, sizeof *operands, call->error);
    if (!operands || read_equation(given, &self, operands, &result))
        return NULL;
    factor total = operands[0];
    tidy(call, &total);
    sum_unused(&self, &total, &(factor){0}, 0);
    for (size_t i = 1; total.tensor && i < count; i++) {
        factor *next = &operands[i];
        tidy(call, next);
        sum_unused(&self, next, &total, i);
        if (!next->tensor)
            return NULL;
        /* Weights are packed once if they stand on the right. */
        total = tensor_is_constant(total.tensor) ? multiply(&self, next, &total, i)
                                                 : multiply(&self, &total, next, i);
    }
    cgr_shape shape = {.rank = result.rank};
    for (size_t axis = 0; axis < result.rank; axis++)
        shape.dims[axis] = self.sizes[result.labels[axis]];
    return total.tensor
               ? cgr_reshape(call, grouped(&self, &total, 1, CGR_LIST(subscripts, &result)), &shape)
               : NULL;
}

const translator einsum_translators[] = {
    TRANSLATOR("Einsum", einsum, 1, ANY_NUMBER, TAKES(TEXT("equation", .required = true))),
    {0},
};
