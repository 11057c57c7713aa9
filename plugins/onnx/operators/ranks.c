/* Operators that find the largest or smallest elements along an axis. */
#include "../compute.h"
#include "../translator.h"

#include <inttypes.h>

/* x with the axis last, and the wanted elements as its largest. −1 − x cannot overflow. */
static const cgr_tensor *as_rows(cgr_call *call, const cgr_tensor *x, size_t axis, bool smallest)
{
    size_t last = tensor_rank(x) - 1;
    if (smallest && cgr_dtype_is_float(tensor_dtype(x)))
        x = compute_unary(call, "negate", x);
    else if (smallest)
        x = compute_binary(call, "subtract", constant_integer(call, -1, CGR_INT64),
                           cgr_cast(call, x, CGR_INT64));
    return compute_move_axis(call, x, axis, last);
}

/* The kind is true for the smallest. The last of equals is the first when the axis is turned
 * around. */
static const cgr_tensor *extreme_index(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *x = self->inputs[0];
    size_t axis;
    if (read_axis(self, attribute_integer(self, "axis", 0), tensor_rank(x), &axis))
        return NULL;
    size_t size = cgr_tensor_shape(x)->dims[axis];
    bool backward = attribute_integer(self, "select_last_index", 0) && size > 1;
    if (backward && (x = compute_slice(call, x, axis, size - 1, size, -1)) == NULL)
        return NULL;
    const cgr_tensor *result =
        compute_unary(call, "argmax", as_rows(call, x, axis, self->node->translator->kind));
    if (backward)
        result = compute_binary(call, "subtract",
                                constant_integer(call, (int64_t)size - 1, CGR_INT64), result);
    return attribute_integer(self, "keepdims", 1) ? compute_unsqueeze(call, result, axis) : result;
}

/* k is an attribute before opset 10, and an input from then on. Without "sorted" any order will do.
 */
static const cgr_tensor *top_k(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *x = self->inputs[0];
    size_t axis;
    integers given;
    if (read_axis(self, attribute_integer(self, "axis", -1), tensor_rank(x), &axis) ||
        read_integers(self, 1, "k", &given))
        return NULL;
    if (!given.given || (self->inputs[1] && given.count != 1))
        return CGR_REFUSE(call, "needs one number for \"k\"");
    int64_t count = self->inputs[1] ? given.items[0] : attribute_integer(self, "k", 0);
    if ((uint64_t)count > cgr_tensor_shape(x)->dims[axis])
        return CGR_REFUSE(call, "cannot take %" PRId64 " elements from axis %zu of %s", count, axis,
                          cgr_shape_label(cgr_tensor_shape(x)).text);
    const cgr_tensor *rows = as_rows(call, x, axis, !attribute_integer(self, "largest", 1));
    const cgr_tensor *indices =
        cgr_emit(call, "top_k", CGR_INPUTS(rows), CGR_ATTRIBUTES((double)count));
    indices = compute_move_axis(call, indices, tensor_rank(x) - 1, axis);
    if (wants_output(self, 1))
        self->outputs[1] = indices;
    return cgr_emit(call, "gather_elements", CGR_INPUTS(x, indices), CGR_ATTRIBUTES((double)axis));
}

#define INDEX_RULES TAKES(INTEGER("axis"), INTEGER("keepdims"), INTEGER("select_last_index"))

const translator rank_translators[] = {
    TRANSLATOR("ArgMax", extreme_index, 1, 1, INDEX_RULES),
    TRANSLATOR("ArgMin", extreme_index, 1, 1, INDEX_RULES, .kind = true),
    TRANSLATOR("TopK", top_k, 1, 2,
               TAKES(INTEGER("axis"), INTEGER("k"), INTEGER("largest"), INTEGER("sorted")),
               .further_outputs = 1),
    {0},
};
