/* Operators that make a tensor from attributes, from a shape or at random. */
#include "../compute.h"
#include "../translator.h"

#include <inttypes.h>
#include <string.h>

static const value *listed(cgr_call *call, cgr_dtype dtype, size_t rank, size_t count,
                           const void *items)
{
    const cgr_shape shape = {.dtype = dtype, .rank = rank, .dims = {rank ? count : 0}};
    return value_of(call, cgr_tensor_new(call->arena, &shape, items, call->error));
}

static const value *constant(const translation *self)
{
    cgr_call *call = self->call;
    const Onnx__Node *message = self->node->message;
    if (message->n_attributes != 1)
        return CGR_REFUSE(call, "needs one attribute for its value, but has %zu",
                          message->n_attributes);
    const Onnx__Attribute *given = message->attributes[0];
    if (self->node->constant)
        return value_of(call, self->node->constant);
    if (strcmp(given->name, "value_float") == 0)
        return listed(call, CGR_FLOAT32, 0, 1, &given->real);
    if (strcmp(given->name, "value_floats") == 0)
        return listed(call, CGR_FLOAT32, 1, given->n_reals, given->reals);
    if (strcmp(given->name, "value_int") == 0)
        return listed(call, CGR_INT64, 0, 1, &given->integer);
    return listed(call, CGR_INT64, 1, given->n_integers, given->integers);
}

static const value *constant_of_shape(const translation *self)
{
    cgr_call *call = self->call;
    integers sizes;
    cgr_shape shape;
    if (read_integers(self, 0, "shape", &sizes) || read_sizes(self, sizes, &shape))
        return NULL;
    const value *fill =
        self->node->constant ? value_of(call, self->node->constant) : value_real(call, 0);
    return compute_expand(call, value_reshape(call, fill, &(cgr_shape){0}), &shape);
}

static size_t clamped_axis(int64_t axis, size_t rank)
{
    if (axis < 0)
        return axis < -(int64_t)rank ? 0 : (size_t)(axis + (int64_t)rank);
    return axis > (int64_t)rank ? rank : (size_t)axis;
}

static const value *shape_of(const translation *self)
{
    const cgr_shape *shape = &self->inputs[0]->shape;
    size_t end = clamped_axis(attribute_integer(self, "end", INT64_MAX), shape->rank);
    int64_t sizes[CGR_MAX_RANK];
    size_t count = 0;
    for (size_t axis = clamped_axis(attribute_integer(self, "start", 0), shape->rank); axis < end;
         axis++)
        sizes[count++] = (int64_t)shape->dims[axis];
    return listed(self->call, CGR_INT64, 1, count, sizes);
}

/* `dtype` comes with the default. */
static cgr_status read_dtype(const translation *self, cgr_dtype *dtype)
{
    const Onnx__Attribute *given = attribute_find(self->node, "dtype");
    return given ? dtype_read(given->integer, dtype, self->call->error) : CGR_OK;
}

static const cgr_tensor *own_seed(const translation *self)
{
    const Onnx__Attribute *given = attribute_find(self->node, "seed");
    return given ? cgr_scalar(self->call, given->real) : cgr_none();
}

static const value *normal_like(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_shape *shape = &self->inputs[0]->shape;
    cgr_dtype dtype = shape->dtype;
    if (read_dtype(self, &dtype))
        return NULL;
    if (dtype != CGR_FLOAT32)
        return CGR_REFUSE(call, "draws float32, not %s", cgr_dtype_name(dtype));
    double sizes[CGR_MAX_RANK];
    for (size_t axis = 0; axis < shape->rank; axis++)
        sizes[axis] = (double)shape->dims[axis];
    const cgr_tensor *draws =
        cgr_emit(call, "normal", CGR_INPUTS(own_seed(self)), (cgr_attributes){shape->rank, sizes});
    return compute_affine(call, value_of(call, draws), attribute_real(self, "scale", 1),
                          attribute_real(self, "mean", 0));
}

static const value *multinomial(const translation *self)
{
    cgr_call *call = self->call;
    const value *logits = self->inputs[0];
    int64_t count = attribute_integer(self, "sample_size", 1);
    cgr_dtype dtype = CGR_INT32;
    if (read_dtype(self, &dtype))
        return NULL;
    if (dtype != CGR_INT32 && dtype != CGR_INT64)
        return CGR_REFUSE(call, "draws int32 or int64, not %s", cgr_dtype_name(dtype));
    if (logits->shape.rank != 2 || count < 1)
        return CGR_REFUSE(call,
                          "needs a matrix and a positive sample_size, but got %s and %" PRId64,
                          cgr_shape_label(&logits->shape).text, count);
    const cgr_tensor *draws =
        cgr_emit(call, "categorical", CGR_INPUTS(value_tensor(call, logits), own_seed(self)),
                 CGR_ATTRIBUTES((double)count));
    return value_cast(call, value_of(call, draws), dtype);
}

const translator constant_translators[] = {
    TRANSLATOR("Constant", constant, 0, 0,
               CGR_NAMES("value", "value_float", "value_floats", "value_int", "value_ints")),
    TRANSLATOR("ConstantOfShape", constant_of_shape, 1, 1, CGR_NAMES("value")),
    TRANSLATOR("Multinomial", multinomial, 1, 1, CGR_NAMES("dtype", "sample_size", "seed")),
    TRANSLATOR("RandomNormalLike", normal_like, 1, 1, CGR_NAMES("dtype", "mean", "scale", "seed"),
               .shape_only = true),
    TRANSLATOR("Shape", shape_of, 1, 1, CGR_NAMES("start", "end"), .shape_only = true),
    {0},
};
