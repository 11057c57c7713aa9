/* Operators that are made of counting: elements, steps, and the rows and columns of a matrix. */
#include "../compute.h"
#include "../translator.h"

#include <math.h>

static const cgr_tensor *size_of(const translation *self)
{
    size_t count = cgr_shape_count(cgr_tensor_shape(self->inputs[0]));
    return constant_integer(self->call, (int64_t)count, CGR_INT64);
}

enum {
    START,
    LIMIT,
    DELTA
};

/* In unsigned arithmetic, where the distance between any two int64 fits. */
static double whole_steps(int64_t start, int64_t limit, int64_t delta)
{
    if (delta > 0 ? limit <= start : limit >= start)
        return 0;
    uint64_t distance = (uint64_t)limit - (uint64_t)start, step = (uint64_t)delta;
    uint64_t further = delta > 0 ? (distance - 1) / step : (0 - distance - 1) / (0 - step);
    return (double)further + 1;
}

/* In int64 or float64, and with its data. */
static const cgr_tensor *read_bound(const translation *self, size_t input, cgr_dtype wide)
{
    const char *name = CGR_NAMES("start", "limit", "delta")[input];
    const cgr_tensor *given = read_scalar(self, input, name, tensor_dtype(self->inputs[START]));
    if (given && !tensor_is_constant(given))
        return CGR_REFUSE(self->call, "\"%s\" must be a constant: no shape may depend on data",
                          name);
    return cgr_evaluate(self->call, cgr_cast(self->call, given, wide));
}

static const cgr_tensor *range(const translation *self)
{
    cgr_call *call = self->call;
    cgr_shape shape = {.dtype = tensor_dtype(self->inputs[START]), .rank = 1};
    bool real = cgr_dtype_is_float(shape.dtype);
    double reals[3];
    int64_t wholes[3];
    for (size_t i = START; i <= DELTA; i++) {
        const cgr_tensor *bound = read_bound(self, i, real ? CGR_FLOAT64 : CGR_INT64);
        if (!bound)
            return NULL;
        reals[i] = cgr_tensor_number(bound, 0);
        wholes[i] = real ? 0 : *(const int64_t *)cgr_tensor_data(bound);
    }
    if (reals[DELTA] == 0 || !isfinite(reals[START] + reals[LIMIT] + reals[DELTA]))
        return CGR_REFUSE(call, "needs finite numbers, and a \"delta\" other than 0");
    double distance = reals[LIMIT] - reals[START];
    distance = shape.dtype == CGR_FLOAT32 ? (double)(float)distance : distance;
    double count = real ? fmax(ceil(distance / reals[DELTA]), 0)
                        : whole_steps(wholes[START], wholes[LIMIT], wholes[DELTA]);
    cgr_dtype dtype = shape.dtype;
    shape.dtype = real ? CGR_FLOAT64 : CGR_INT64;
    if (set_size(self, &shape, 0, count) || check_room(self, &shape))
        return NULL;
    const cgr_tensor *result = cgr_tensor_new(call->arena, &shape, NULL, call->error);
    void *numbers = cgr_tensor_data(result);
    for (size_t i = 0; result && i < shape.dims[0]; i++) {
        if (real)
            ((double *)numbers)[i] = reals[START] + (double)i * reals[DELTA];
        else
            ((uint64_t *)numbers)[i] = (uint64_t)wholes[START] + i * (uint64_t)wholes[DELTA];
    }
    return cgr_cast(call, result, dtype);
}

static const cgr_tensor *trilu(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *x = self->inputs[0];
    const cgr_shape *shape = cgr_tensor_shape(x);
    if (shape->rank < 2)
        return CGR_REFUSE(call, "needs matrices, but got %s", cgr_shape_label(shape).text);
    const cgr_tensor *k = self->inputs[1] ? read_scalar(self, 1, "k", CGR_INT64)
                                          : constant_integer(call, 0, CGR_INT64);
    const cgr_tensor *dropped =
        compute_triangle(call, shape->dims[shape->rank - 2], cgr_shape_last(shape), k,
                         attribute_integer(self, "upper", 1) ? BELOW_DIAGONAL : ABOVE_DIAGONAL);
    return compute_where(call, dropped, constant_integer(call, 0, shape->dtype), x);
}

static const cgr_tensor *eye_like(const translation *self)
{
    cgr_call *call = self->call;
    cgr_shape shape = *cgr_tensor_shape(self->inputs[0]);
    if (shape.rank != 2)
        return CGR_REFUSE(call, "needs a matrix, but got %s", cgr_shape_label(&shape).text);
    if (attribute_dtype(self, &shape.dtype))
        return NULL;
    const cgr_tensor *k = constant_integer(call, attribute_integer(self, "k", 0), CGR_INT64);
    return cgr_cast(call, compute_triangle(call, shape.dims[0], shape.dims[1], k, ON_DIAGONAL),
                    shape.dtype);
}

const translator counting_translators[] = {
    TRANSLATOR("EyeLike", eye_like, 1, 1, TAKES(INTEGER("dtype"), INTEGER("k"))),
    TRANSLATOR("Range", range, 3, 3, NULL),
    TRANSLATOR("Size", size_of, 1, 1, NULL),
    TRANSLATOR("Trilu", trilu, 1, 2, TAKES(INTEGER("upper"))),
    {0},
};
