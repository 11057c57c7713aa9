/* MatMul and Gemm. */
#include "../compute.h"
#include "../translator.h"

#include <math.h>

static const cgr_tensor *matmul(const translation *self)
{
    return compute_product(self->call, self->inputs[0], self->inputs[1]);
}

static const cgr_tensor *scaled(const translation *self, const cgr_tensor *x, const char *name)
{
    double factor = attribute_real(self, name, 1);
    if (!x || factor == 1 || !cgr_dtype_is_integer(tensor_dtype(x)))
        return compute_affine(self->call, x, factor, 0);
    if (factor != trunc(factor))
        return CGR_REFUSE(self->call, "on integers, \"%s\" must be whole", name);
    return compute_binary(
        self->call, "multiply", x,
        cgr_cast(self->call, cgr_scalar(self->call, (float)factor), tensor_dtype(x)));
}

static bool is_bias(const cgr_tensor *c, size_t units)
{
    const cgr_shape *shape = cgr_tensor_shape(c);
    return shape->rank <= 2 && cgr_shape_last(shape) == units &&
           (shape->rank < 2 || shape->dims[0] == 1);
}

static const cgr_tensor *gemm(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *a = self->inputs[0], *b = self->inputs[1], *c = self->inputs[2];
    if (tensor_rank(a) != 2 || tensor_rank(b) != 2)
        return CGR_REFUSE(call, "needs two matrices, but got %s and %s",
                          cgr_shape_label(cgr_tensor_shape(a)).text,
                          cgr_shape_label(cgr_tensor_shape(b)).text);
    bool flip_a = attribute_integer(self, "transA", 0),
         flip_b = attribute_integer(self, "transB", 0);
    const cgr_shape *left = cgr_tensor_shape(a), *right = cgr_tensor_shape(b);
    if (left->dims[!flip_a] != right->dims[flip_b])
        return CGR_REFUSE(call, "cannot multiply %s%s by %s%s", cgr_shape_label(left).text,
                          flip_a ? " transposed" : "", cgr_shape_label(right).text,
                          flip_b ? " transposed" : "");
    bool adds = c && attribute_real(self, "beta", 1) != 0, real = left->dtype == CGR_FLOAT32;
    a = flip_a ? compute_transpose(call, a, ORDER(1, 0)) : a;
    if (real && adds && attribute_real(self, "alpha", 1) == 1 && is_bias(c, right->dims[!flip_b]))
        return compute_dense(call, a, b, compute_flatten(call, scaled(self, c, "beta"), 0), flip_b);
    const cgr_tensor *product =
        real ? compute_dense(call, a, b, cgr_none(), flip_b)
             : compute_product(call, a, flip_b ? compute_transpose(call, b, ORDER(1, 0)) : b);
    product = scaled(self, product, "alpha");
    if (!product || !adds)
        return product;
    const cgr_tensor *sum = compute_binary(call, "add", product, scaled(self, c, "beta"));
    if (sum && !cgr_shape_equal(cgr_tensor_shape(sum), cgr_tensor_shape(product)))
        return CGR_REFUSE(call, "cannot add %s to %s", cgr_shape_label(cgr_tensor_shape(c)).text,
                          cgr_shape_label(cgr_tensor_shape(product)).text);
    return sum;
}

const translator product_translators[] = {
    TRANSLATOR("Gemm", gemm, 2, 3,
               TAKES(REAL("alpha"), REAL("beta"), INTEGER("transA"), INTEGER("transB"))),
    TRANSLATOR("MatMul", matmul, 2, 2, NULL),
    {0},
};
