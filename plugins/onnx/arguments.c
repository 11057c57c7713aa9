/* What translators read from a node: attributes, axes and the constants that decide shapes. */
#include "compute.h"
#include "translator.h"

#include <cgraph/option.h>

#include <inttypes.h>
#include <math.h>
#include <string.h>

int64_t attribute_integer(const translation *self, const char *name, int64_t fallback)
{
    const Onnx__Attribute *found = attribute_find(self->node, name);
    return found ? found->integer : fallback;
}

double attribute_real(const translation *self, const char *name, double fallback)
{
    const Onnx__Attribute *found = attribute_find(self->node, name);
    return found ? (double)found->real : fallback;
}

cgr_status attribute_choice(const translation *self, const char *name, const char *const *choices,
                            size_t *choice)
{
    const Onnx__Attribute *found = attribute_find(self->node, name);
    const char *text = found ? found->text : choices[0];
    for (*choice = 0; choices[*choice]; ++*choice)
        if (strcmp(choices[*choice], text) == 0)
            return CGR_OK;
    return UNSUPPORTED(self->call->error, "%s \"%.80s\" is not supported", name, text);
}

integers attribute_integers(const translation *self, const char *name)
{
    const Onnx__Attribute *found = attribute_find(self->node, name);
    return found ? (integers){true, found->n_integers, found->integers} : (integers){0};
}

cgr_status read_integers(const translation *self, size_t input, const char *name, integers *list)
{
    cgr_call *call = self->call;
    const cgr_tensor *given = self->inputs[input];
    *list = attribute_integers(self, name);
    if (!given)
        return CGR_OK;
    if (list->given)
        return DAMAGED(call->error, "has \"%s\" both as an attribute and as an input", name);
    if (!cgr_dtype_is_integer(tensor_dtype(given)) || tensor_rank(given) > 1)
        return DAMAGED(call->error, "needs a list of integers for \"%s\", but got %s", name,
                       cgr_shape_label(cgr_tensor_shape(given)).text);
    const cgr_tensor *wide = cgr_evaluate(call, cgr_cast(call, given, CGR_INT64));
    if (!wide)
        return call->error->status;
    if (!cgr_tensor_data(wide))
        return UNSUPPORTED(call->error, "\"%s\" must be a constant: no shape may depend on data",
                           name);
    *list = (integers){true, cgr_shape_count(cgr_tensor_shape(given)), cgr_tensor_data(wide)};
    return CGR_OK;
}

cgr_status attribute_dtype(const translation *self, cgr_dtype *dtype)
{
    const Onnx__Attribute *given = attribute_find(self->node, "dtype");
    return given ? dtype_read(given->integer, dtype, self->call->error) : CGR_OK;
}

cgr_status read_number(const translation *self, size_t input, double *number)
{
    const cgr_tensor *given = self->inputs[input];
    if (!given)
        return CGR_OK;
    *number = (double)NAN;
    if (tensor_dtype(given) != CGR_FLOAT32 || cgr_shape_count(cgr_tensor_shape(given)) != 1)
        return CGR_OK;
    given = cgr_evaluate(self->call, given);
    *number = cgr_tensor_number(given, 0);
    return given ? CGR_OK : self->call->error->status;
}

cgr_status read_sizes(const translation *self, integers list, cgr_dtype dtype, cgr_shape *shape)
{
    cgr_error *error = self->call->error;
    *shape = (cgr_shape){.dtype = dtype};
    for (size_t axis = 0; axis < list.count; axis++) {
        if ((uint64_t)list.items[axis] > PTRDIFF_MAX)
            return DAMAGED(error, "%" PRId64 " is not a size", list.items[axis]);
        if (cgr_shape_insert(shape, axis, (size_t)list.items[axis], error))
            return error->status;
    }
    return check_room(self, shape);
}

const cgr_tensor *read_scalar(const translation *self, size_t input, const char *name,
                              cgr_dtype dtype)
{
    const cgr_shape *shape = cgr_tensor_shape(self->inputs[input]);
    if (shape->dtype != dtype || cgr_shape_count(shape) != 1)
        return CGR_REFUSE(self->call, "needs one %s for \"%s\", but got %s", cgr_dtype_name(dtype),
                          name, cgr_shape_label(shape).text);
    return cgr_reshape(self->call, self->inputs[input], &(cgr_shape){0});
}

cgr_status set_size(const translation *self, cgr_shape *shape, size_t axis, double size)
{
    if (!(size >= 0))
        return DAMAGED(self->call->error, "axis %zu of its result would have a size of %.0f", axis,
                       size);
    if (size > CGR_MAX_SIZE)
        return CGR_FAIL(self->call->error, CGR_ERROR_LIMIT,
                        "axis %zu of its result would have %.15g elements, past the limit of %d",
                        axis, size, CGR_MAX_SIZE);
    shape->dims[axis] = (size_t)size;
    return CGR_OK;
}

/* An empty axis counts as 1, since the steps along the others may come first. */
cgr_status check_room(const translation *self, const cgr_shape *shape)
{
    cgr_error *error = self->call->error;
    return cgr_tensor_wrap(self->call->arena, shape, NULL, error) ? CGR_OK : error->status;
}

cgr_status read_axis(const translation *self, int64_t given, size_t rank, size_t *axis)
{
    if (given < -(int64_t)rank || given >= (int64_t)rank)
        return DAMAGED(self->call->error, "axis %" PRId64 " is out of range for rank %zu", given,
                       rank);
    *axis = (size_t)(given < 0 ? given + (int64_t)rank : given);
    return CGR_OK;
}

cgr_status read_axes(const translation *self, integers list, size_t rank, bool marked[CGR_MAX_RANK])
{
    memset(marked, 0, CGR_MAX_RANK * sizeof *marked);
    for (size_t i = 0; i < list.count; i++) {
        size_t axis;
        if (read_axis(self, list.items[i], rank, &axis))
            return self->call->error->status;
        if (marked[axis])
            return DAMAGED(self->call->error, "axis %zu is named twice", axis);
        marked[axis] = true;
    }
    return CGR_OK;
}

bool wants_output(const translation *self, size_t output)
{
    const node *owner = self->node;
    return output < owner->message->n_outputs && owner->outputs[output] &&
           owner->outputs[output]->needed;
}
