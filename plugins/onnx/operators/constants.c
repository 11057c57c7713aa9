/* Operators that make a tensor from attributes or from a shape. */
#include "../compute.h"
#include "../dtypes.h"

static cgr_status load_value(cgr_load *load, onnx_file *file, node *self)
{
    const Onnx__Attribute *given = attribute_find(self, "value");
    self->loaded = given ? tensor_read(load, file, given->tensor) : NULL;
    return given && !self->loaded ? load->error->status : CGR_OK;
}

static cgr_status load_constant(cgr_load *load, onnx_file *file, node *self)
{
    if (self->message->n_attributes != 1)
        return DAMAGED(load->error, "needs one attribute for its value, but has %zu",
                       self->message->n_attributes);
    const Onnx__Attribute *given = self->message->attributes[0];
    cgr_shape shape = {.dtype = CGR_INT64};
    const void *data = &given->integer;
    switch (given->kind) {
    case ATTRIBUTE_TENSOR:
        return load_value(load, file, self);
    case ATTRIBUTE_REAL:
        shape.dtype = CGR_FLOAT32;
        data = &given->real;
        break;
    case ATTRIBUTE_REALS:
        shape = CGR_SHAPE(given->n_reals);
        data = given->reals;
        break;
    case ATTRIBUTE_INTEGERS:
        shape.dims[shape.rank++] = given->n_integers;
        data = given->integers;
        break;
    default:
        break;
    }
    self->loaded = cgr_tensor_new(load->arena, &shape, data, load->error);
    return self->loaded ? CGR_OK : load->error->status;
}

static const cgr_tensor *constant(const translation *self)
{
    const wire *result = self->node->outputs[0];
    return dtype_widen(self->call, constant_of(self->call, result->name, self->node->loaded),
                       result->dtype);
}

static const cgr_tensor *constant_of_shape(const translation *self)
{
    cgr_call *call = self->call;
    integers sizes;
    cgr_shape shape;
    const cgr_tensor *fill = self->node->loaded ? self->node->loaded : cgr_scalar(call, 0);
    fill = dtype_widen(call, fill, self->node->outputs[0]->dtype);
    if (!fill || read_integers(self, 0, "shape", &sizes) ||
        read_sizes(self, sizes, tensor_dtype(fill), &shape))
        return NULL;
    return compute_expand(call, cgr_reshape(call, fill, &(cgr_shape){0}), &shape);
}

static size_t clamped_axis(int64_t axis, size_t rank)
{
    if (axis < 0)
        return axis < -(int64_t)rank ? 0 : (size_t)(axis + (int64_t)rank);
    return axis > (int64_t)rank ? rank : (size_t)axis;
}

static const cgr_tensor *shape_of(const translation *self)
{
    const cgr_shape *shape = cgr_tensor_shape(self->inputs[0]);
    size_t end = clamped_axis(attribute_integer(self, "end", INT64_MAX), shape->rank);
    int64_t sizes[CGR_MAX_RANK];
    size_t count = 0;
    for (size_t axis = clamped_axis(attribute_integer(self, "start", 0), shape->rank); axis < end;
         axis++)
        sizes[count++] = (int64_t)shape->dims[axis];
    return constant_list(self->call, count, sizes);
}

const translator constant_translators[] = {
    TRANSLATOR("Constant", constant, 0, 0,
               TAKES(TENSOR("value"), REAL("value_float"), REALS("value_floats"),
                     INTEGER("value_int"), INTEGERS("value_ints")),
               .load = load_constant),
    TRANSLATOR("ConstantOfShape", constant_of_shape, 1, 1, TAKES(TENSOR("value")),
               .load = load_value),
    TRANSLATOR("Shape", shape_of, 1, 1, TAKES(INTEGER("start"), INTEGER("end"))),
    {0},
};
