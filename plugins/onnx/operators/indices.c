/* Operators that join tensors, cut them or pick from them. */
#include "../compute.h"
#include "../translator.h"

static cgr_status input_axis(const translation *self, size_t *axis)
{
    return read_axis(self, attribute_integer(self, "axis", 0), tensor_rank(self->inputs[0]), axis);
}

static const cgr_tensor *concat(const translation *self)
{
    size_t count = self->node->message->n_inputs, axis;
    const cgr_shape *first = cgr_tensor_shape(self->inputs[0]);
    for (size_t i = 1; i < count; i++) {
        const cgr_shape *other = cgr_tensor_shape(self->inputs[i]);
        if (other->rank != first->rank || other->dtype != first->dtype)
            return CGR_REFUSE(self->call, "cannot join %s and %s", cgr_shape_label(first).text,
                              cgr_shape_label(other).text);
    }
    return input_axis(self, &axis) ? NULL : compute_concat(self->call, count, self->inputs, axis);
}

/* Without sizes the parts are equal, but for the last, which from opset 18 on may be smaller. */
static const cgr_tensor *split(const translation *self)
{
    const cgr_tensor *x = self->inputs[0];
    size_t parts = self->node->message->n_outputs, axis;
    integers sizes;
    if (input_axis(self, &axis) || read_integers(self, 1, "split", &sizes))
        return NULL;
    if (attribute_integer(self, "num_outputs", (int64_t)parts) != (int64_t)parts ||
        (sizes.count && sizes.count != parts))
        return CGR_REFUSE(self->call, "\"split\" or \"num_outputs\" disagrees with its %zu outputs",
                          parts);
    size_t whole = cgr_tensor_shape(x)->dims[axis], start = 0;
    size_t even = (whole + (self->opset >= 18 ? parts - 1 : 0)) / parts;
    bool fits = true;
    for (size_t i = 0; fits && i < parts; i++) {
        uint64_t size = even < whole - start ? even : whole - start;
        size = sizes.count ? (uint64_t)sizes.items[i] : size;
        fits = size <= whole - start;
        if (fits &&
            (self->outputs[i] = compute_slice(self->call, x, axis, start, (size_t)size, 1)) == NULL)
            return NULL;
        start += (size_t)size;
    }
    if (!fits || start != whole)
        return CGR_REFUSE(self->call, "its %zu parts do not add up to axis %zu of %s", parts, axis,
                          cgr_shape_label(cgr_tensor_shape(x)).text);
    return self->outputs[0];
}

static int64_t clamp(int64_t index, int64_t size, int64_t lowest, int64_t highest)
{
    index = index < 0 ? index + size : index;
    index = index < lowest ? lowest : index;
    return index > highest ? highest : index;
}

static const cgr_tensor *slice_axis(cgr_call *call, const cgr_tensor *x, size_t axis, int64_t start,
                                    int64_t end, int64_t step)
{
    if (step == 0)
        return CGR_REFUSE(call, "a step cannot be 0");
    int64_t size = (int64_t)cgr_tensor_shape(x)->dims[axis];
    int64_t highest = step > 0 ? size : size - 1;
    start = clamp(start, size, 0, highest);
    end = clamp(end, size, step > 0 ? 0 : -1, highest);
    if (step > 0 ? end <= start : end >= start)
        return compute_slice(call, x, axis, 0, 0, 1);
    int64_t last = step > 0 ? end - 1 : end + 1;
    return compute_slice(call, x, axis, (size_t)start, (size_t)((last - start) / step + 1), step);
}

static const cgr_tensor *slice(const translation *self)
{
    const cgr_tensor *x = self->inputs[0];
    integers starts, ends, axes, steps;
    bool marked[CGR_MAX_RANK];
    if (read_integers(self, 1, "starts", &starts) || read_integers(self, 2, "ends", &ends) ||
        read_integers(self, 3, "axes", &axes) || read_integers(self, 4, "steps", &steps) ||
        read_axes(self, axes, tensor_rank(x), marked))
        return NULL;
    if (!starts.given || ends.count != starts.count || (axes.given && axes.count != starts.count) ||
        (steps.given && steps.count != starts.count))
        return CGR_REFUSE(
            self->call,
            "needs \"starts\" and \"ends\", and any \"axes\" and \"steps\", of one length");
    for (size_t i = 0; x && i < starts.count; i++) {
        size_t axis;
        if (read_axis(self, axes.given ? axes.items[i] : (int64_t)i, tensor_rank(x), &axis))
            return NULL;
        x = slice_axis(self->call, x, axis, starts.items[i], ends.items[i],
                       steps.given ? steps.items[i] : 1);
    }
    return x;
}

static const cgr_tensor *gather(const translation *self)
{
    cgr_call *call = self->call;
    size_t axis;
    if (input_axis(self, &axis))
        return NULL;
    return cgr_emit(call, self->node->translator->op, CGR_INPUTS(self->inputs[0], self->inputs[1]),
                    CGR_ATTRIBUTES((double)axis, true));
}

/* Ones become the second of `values`, and zeros the first. */
static const cgr_tensor *with_values(cgr_call *call, const cgr_tensor *hot,
                                     const cgr_tensor *values)
{
    if (tensor_rank(values) != 1 || cgr_tensor_shape(values)->dims[0] != 2)
        return CGR_REFUSE(call, "needs two \"values\", but got %s",
                          cgr_shape_label(cgr_tensor_shape(values)).text);
    const cgr_tensor *known = cgr_evaluate(call, values);
    if (!known)
        return NULL;
    if (cgr_tensor_number(known, 0) == 0 && cgr_tensor_number(known, 1) == 1)
        return cgr_cast(call, hot, tensor_dtype(values));
    return compute_where(call, cgr_cast(call, hot, CGR_BOOL),
                         compute_slice(call, values, 0, 1, 1, 1),
                         compute_slice(call, values, 0, 0, 1, 1));
}

static const cgr_tensor *one_hot(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *ids = cgr_cast(call, self->inputs[0], CGR_INT64);
    const cgr_tensor *given = cgr_evaluate(call, cgr_cast(call, self->inputs[1], CGR_INT64));
    size_t rank = tensor_rank(self->inputs[0]) + 1, axis;
    if (!ids || !given || read_axis(self, attribute_integer(self, "axis", -1), rank, &axis))
        return NULL;
    if (!cgr_tensor_data(given) || cgr_shape_count(cgr_tensor_shape(given)) != 1)
        return CGR_REFUSE(call, "\"depth\" must be one constant: no shape may depend on data");
    if (self->opset >= 11) {
        const cgr_tensor *depth = cgr_reshape(call, given, &(cgr_shape){0});
        const cgr_tensor *negative =
            compute_binary(call, "less", ids, constant_integer(call, 0, CGR_INT64));
        ids = compute_where(call, negative, compute_binary(call, "add", ids, depth), ids);
    }
    const cgr_tensor *hot =
        cgr_emit(call, "one_hot", CGR_INPUTS(ids), CGR_ATTRIBUTES(cgr_tensor_number(given, 0)));
    if (!hot)
        return NULL;
    return with_values(call, compute_move_axis(call, hot, rank - 1, axis), self->inputs[2]);
}

const translator index_translators[] = {
    TRANSLATOR("Concat", concat, 1, ANY_NUMBER, TAKES(INTEGER("axis", .required = true))),
    TRANSLATOR("Gather", gather, 2, 2, TAKES(INTEGER("axis")), .op = "gather"),
    TRANSLATOR("GatherElements", gather, 2, 2, TAKES(INTEGER("axis")), .op = "gather_elements"),
    TRANSLATOR("OneHot", one_hot, 3, 3, TAKES(INTEGER("axis"))),
    TRANSLATOR("Slice", slice, 1, 5, TAKES(INTEGERS("starts"), INTEGERS("ends"), INTEGERS("axes"))),
    TRANSLATOR("Split", split, 1, 2,
               TAKES(INTEGER("axis"), INTEGERS("split"), INTEGER("num_outputs")),
               .further_outputs = ANY_NUMBER),
    {0},
};
