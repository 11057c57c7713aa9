/* MatMul and Gemm. */
#include "../compute.h"
#include "../fuse.h"

#include <math.h>

/* If `rows` is an image that was flattened from some axis after its first, and lies with the axes
 * before that in place, gives that axis. Otherwise 0. */
static size_t flattened_from(const value *rows)
{
    const value *image = rows->unflattened;
    size_t rank = image->shape.rank, first = rank - 1;
    while (first && cgr_shape_span(&image->shape, first, rank) != cgr_shape_last(&rows->shape))
        first--;
    order wanted = order_plain();
    for (size_t i = 0, next = first; i < rank; i++)
        if (image->order.axes[i] >= first)
            wanted.axes[next++] = image->order.axes[i];
    return value_lies_in(image, wanted) ? first : 0;
}

/* The kernel [K,U] with its rows in the order that the image's elements have in memory. It is split
 * along whichever axis leaves it in place, so that it is copied once. */
static const cgr_tensor *reordered(cgr_call *call, const value *kernel, const value *image,
                                   size_t first)
{
    bool flipped = !value_lies_in(kernel, order_plain());
    cgr_shape split = {.rank = image->shape.rank - first + 1};
    order axes = order_plain();
    size_t count = 0, units = flipped ? 0 : split.rank - 1;
    for (size_t i = 0; i < image->shape.rank; i++) {
        size_t axis = image->order.axes[i];
        if (axis < first)
            continue;
        split.dims[axis - first + flipped] = image->shape.dims[axis];
        axes.axes[count++] = (uint8_t)(axis - first + flipped);
    }
    split.dims[units] = kernel->shape.dims[1];
    axes.axes[count] = (uint8_t)units;
    const value *source = flipped ? value_transpose(call, kernel, ORDER(1, 0)) : kernel;
    return cgr_reshape(call, value_arrange(call, value_reshape(call, source, &split), axes),
                       &kernel->shape);
}

/* As the ops dense and matmul take it: flipped, if that is how it lies. */
static const cgr_tensor *operand(cgr_call *call, const value *x, bool *flipped)
{
    order flip = order_plain();
    flip.axes[x->shape.rank - 2]++;
    flip.axes[x->shape.rank - 1]--;
    *flipped = !value_lies_in(x, order_plain()) && value_lies_in(x, flip);
    return value_arrange(call, x, *flipped ? flip : order_plain());
}

static const value *dense(cgr_call *call, const value *x, const value *kernel)
{
    open_step step = {.op = "dense", .bias = cgr_none(), .activates = true, .attribute_count = 3};
    const value *image = value_is_constant(kernel) ? x->unflattened : NULL;
    size_t first = image ? flattened_from(x) : 0;
    if (first) {
        step.x = cgr_reshape(call, image->stored, &x->shape);
        step.weights = reordered(call, kernel, image, first);
    } else {
        step.x = value_tensor(call, x);
        step.weights = operand(call, kernel, &step.flipped);
        step.attributes[2] = step.flipped;
    }
    return fuse_begin(call, &step, order_plain());
}

static const value *batched(cgr_call *call, const value *a, const value *b)
{
    size_t rank = a->shape.rank > b->shape.rank ? a->shape.rank : b->shape.rank;
    a = value_widen(call, a, rank);
    b = value_widen(call, b, rank);
    if (!a || !b)
        return NULL;
    if (cgr_dtype_is_integer(a->shape.dtype)) {
        bool marked[CGR_MAX_RANK] = {0};
        marked[rank - 1] = true;
        const value *terms = compute_binary(call, "multiply", value_unsqueeze(call, a, rank),
                                            value_unsqueeze(call, b, rank - 2));
        return value_squeeze(call, compute_reduce(call, terms, CGR_SUM, marked), rank - 1);
    }
    bool flip_a, flip_b;
    const cgr_tensor *left = operand(call, a, &flip_a), *right = operand(call, b, &flip_b);
    return value_of(
        call, cgr_emit(call, "matmul", CGR_INPUTS(left, right), CGR_ATTRIBUTES(flip_a, flip_b)));
}

const value *compute_product(cgr_call *call, const value *a, const value *b)
{
    if (!a || !b)
        return NULL;
    size_t rank = b->shape.rank;
    if (!a->shape.rank || !rank ||
        cgr_shape_last(&a->shape) != b->shape.dims[rank > 1 ? rank - 2 : 0])
        return CGR_REFUSE(call, "cannot multiply %s by %s", cgr_shape_label(&a->shape).text,
                          cgr_shape_label(&b->shape).text);
    if (rank == 1)
        return value_squeeze(call, compute_product(call, a, value_unsqueeze(call, b, 1)),
                             a->shape.rank - 1);
    if (rank == 2 && a->shape.dtype == CGR_FLOAT32)
        return dense(call, a, b);
    const value *result = batched(call, a, b);
    return a->shape.rank == 1 ? value_squeeze(call, result, rank - 2) : result;
}

static const value *matmul(const translation *self)
{
    return compute_product(self->call, self->inputs[0], self->inputs[1]);
}

static const value *scaled(const translation *self, const value *x, const char *name)
{
    double factor = attribute_real(self, name, 1);
    if (!x || factor == 1 || !cgr_dtype_is_integer(x->shape.dtype))
        return compute_affine(self->call, x, factor, 0);
    if (factor != trunc(factor))
        return CGR_REFUSE(self->call, "on integers, \"%s\" must be whole", name);
    return compute_binary(self->call, "multiply", x,
                          value_cast(self->call, value_real(self->call, factor), x->shape.dtype));
}

static const value *gemm(const translation *self)
{
    cgr_call *call = self->call;
    const value *a = self->inputs[0], *b = self->inputs[1], *c = self->inputs[2];
    if (a->shape.rank != 2 || b->shape.rank != 2)
        return CGR_REFUSE(call, "needs two matrices, but got %s and %s",
                          cgr_shape_label(&a->shape).text, cgr_shape_label(&b->shape).text);
    if (attribute_integer(self, "transA", 0))
        a = value_transpose(call, a, ORDER(1, 0));
    if (attribute_integer(self, "transB", 0))
        b = value_transpose(call, b, ORDER(1, 0));
    const value *product = scaled(self, compute_product(call, a, b), "alpha");
    if (!product || !c || attribute_real(self, "beta", 1) == 0)
        return product;
    const value *sum = fuse_add(call, product, scaled(self, c, "beta"));
    if (sum && !cgr_shape_equal(&sum->shape, &product->shape))
        return CGR_REFUSE(call, "cannot add %s to %s", cgr_shape_label(&c->shape).text,
                          cgr_shape_label(&product->shape).text);
    return sum;
}

const translator product_translators[] = {
    TRANSLATOR("Gemm", gemm, 2, 3, CGR_NAMES("alpha", "beta", "transA", "transB")),
    TRANSLATOR("MatMul", matmul, 2, 2, NULL),
    {0},
};
